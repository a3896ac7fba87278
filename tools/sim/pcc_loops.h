/* SPDX-License-Identifier: BSD-3-Clause */
/* PCC's loops that hold pages, and which of them has the longest period. */
#ifndef AMP_SIM_PCC_LOOPS_H
#define AMP_SIM_PCC_LOOPS_H

#include "sim/id_set.h"
#include "sim/pcc_detector.h"

struct pcc_loops {
	struct id_set held; /* by context; of two equals, the earlier here wins */

	/* Private. */
	const struct pcc_detector *detector;
	struct id_set changed; /* since the last search */
	struct pcc_match *matches;
	size_t leaves;
};

void pcc_loops_init(struct pcc_loops *loops, const struct pcc_detector *detector,
		    uint32_t contexts);
void pcc_loops_destroy(struct pcc_loops *loops);

void pcc_loops_add(struct pcc_loops *loops, uint32_t context);
void pcc_loops_remove(struct pcc_loops *loops, uint32_t context);
/* To be called when the detector has changed the period or the last use of any context. */
void pcc_loops_note(struct pcc_loops *loops, uint32_t context);
/* There must be one. */
uint32_t pcc_loops_slowest(struct pcc_loops *loops);

#endif
