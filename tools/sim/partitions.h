/* SPDX-License-Identifier: BSD-3-Clause */
/* AMP's cache management, apart from where its verdicts come from. */
#ifndef AMP_SIM_PARTITIONS_H
#define AMP_SIM_PARTITIONS_H

#include "amp/engine/policy.h"
#include "sim/policy.h"

/* From this access on, a context has this pattern. Until its first verdict it is default. */
struct verdict {
	uint64_t position;
	uint32_t context;
	enum amp_pattern pattern;
	uint64_t loop_pages;
};

/* In order of position. Verdicts do not depend on the cache, so all sizes share them. */
struct verdicts {
	struct verdict *list;
	size_t count, capacity;
};

void verdicts_add(struct verdicts *verdicts, struct verdict verdict);
void verdicts_free(void *verdicts);

/* The members of a policy whose prepare() returns a struct verdicts. */
void *partitions_create(const struct sim_setup *setup);
void partitions_destroy(void *state);
bool partitions_access(void *state, const struct sim_access *access);

#endif
