/* SPDX-License-Identifier: BSD-3-Clause */
/* PCC's detector (Gniady, Butt and Hu, 2004): two counters and a period per context. */
#ifndef AMP_SIM_PCC_DETECTOR_H
#define AMP_SIM_PCC_DETECTOR_H

#include "lib/kernel_compat.h"
#include "sim/workload.h"

#define PCC_SEQUENTIAL_THRESHOLD 100

enum pcc_pattern { PCC_OTHER, PCC_SEQUENTIAL, PCC_LOOP };

struct pcc_context {
	uint64_t sequential; /* its accesses to pages that have not been used since */
	uint64_t looping; /* its other accesses */
	double period; /* the averaged time until those were */
	uint64_t last_use;
	uint32_t last_page; /* plus 1 */
};

struct pcc_detector {
	struct pcc_context *contexts;
	struct pcc_history *pages;
	uint64_t now; /* counts accesses, without immediate returns to a page */
};

void pcc_detector_init(struct pcc_detector *detector, const struct workload *workload);
void pcc_detector_destroy(struct pcc_detector *detector);
/* Returns the context whose period it may have changed. */
uint32_t pcc_observe(struct pcc_detector *detector, const struct sim_access *access);
enum pcc_pattern pcc_pattern(const struct pcc_detector *detector, uint32_t context);

static inline double pcc_silence(const struct pcc_detector *detector, uint32_t context)
{
	return (double)(detector->now - detector->contexts[context].last_use);
}

/* A loop that has stopped has a period of at least its silence. */
static inline double pcc_period(const struct pcc_detector *detector, uint32_t context)
{
	return max(detector->contexts[context].period, pcc_silence(detector, context));
}

#endif
