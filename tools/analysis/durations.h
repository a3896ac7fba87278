/* SPDX-License-Identifier: BSD-3-Clause */
/* The distribution of some durations, in fixed memory. A zeroed one is empty. */
#ifndef AMP_DURATIONS_H
#define AMP_DURATIONS_H

#include <stdint.h>

#include "lib/json.h"

/* Under 10 us, under 100 us, and so on; the last has no upper bound. */
#define DURATION_DECADES 9
#define DURATION_STEPS 16

struct durations {
	uint64_t count, longest_ns;
	uint64_t decades[DURATION_DECADES];
	/* Private: DURATION_STEPS to each power of two. */
	uint64_t steps[64 * DURATION_STEPS];
};

void durations_add(struct durations *durations, uint64_t ns);
/* The duration that @share of them do not exceed, to about 3%. 0 if there are none. */
uint64_t durations_quantile(const struct durations *durations, double share);

void durations_to_json(const struct durations *durations, json_object *json, const char *key);
/* A section with quantiles and bars; nothing if there are none. */
void durations_print(const struct durations *durations, FILE *out, const char *title);

#endif
