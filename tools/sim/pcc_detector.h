/* SPDX-License-Identifier: BSD-3-Clause */
/* PCC's detector (Gniady, Butt and Hu, 2004): two counters and a period per context. */
#ifndef AMP_SIM_PCC_DETECTOR_H
#define AMP_SIM_PCC_DETECTOR_H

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
void pcc_observe(struct pcc_detector *detector, const struct sim_access *access);
enum pcc_pattern pcc_pattern(const struct pcc_detector *detector, uint32_t context);

#endif
