/* SPDX-License-Identifier: GPL-2.0 */
/* The evidence that typical code leaves behind. */
#ifndef _MM_AMP_TESTS_ENGINE_EVIDENCE_H
#define _MM_AMP_TESTS_ENGINE_EVIDENCE_H

#include "engine_model.h"

/* Pages come back in the order in which they were fetched, each after @period. */
static inline void add_reuses(struct amp_evidence *evidence, u32 count, u32 period, bool near)
{
	while (count--) {
		u32 stamp = evidence->last_stamp + 1;

		amp_evidence_reused(evidence, stamp, stamp + period, near, CACHE);
		amp_evidence_fetched(evidence, true, CACHE);
	}
}

static inline void add_fetches(struct amp_evidence *evidence, u32 count, bool seen_before)
{
	while (count--)
		amp_evidence_fetched(evidence, seen_before, CACHE);
}

static inline struct amp_evidence of_a_loop(u32 returns, u32 period)
{
	struct amp_evidence evidence = {};

	add_reuses(&evidence, returns, period, false);
	return evidence;
}

static inline struct amp_evidence of_a_scan(u32 fetches)
{
	struct amp_evidence evidence = {};

	add_fetches(&evidence, fetches, false);
	return evidence;
}

static inline struct amp_evidence of_data_that_fits(void)
{
	struct amp_evidence evidence = {};

	add_reuses(&evidence, 200, 10, true);
	return evidence;
}

static inline struct amp_evidence of_returns_in_reverse(void)
{
	struct amp_evidence evidence = {};

	for (u32 i = 0; i < 16; i++)
		amp_evidence_reused(&evidence, 100 - i, 500 + i, false, CACHE);
	return evidence;
}

#endif
