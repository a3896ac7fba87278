/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What became of the sampled pages that some code fetched, and what that means. */
#ifndef _MM_AMP_EVIDENCE_H
#define _MM_AMP_EVIDENCE_H

#include "policy.h"

/* Counts are in samples, times in ticks of the cache's clock. */
struct amp_evidence {
	u32 fetches;
	u32 unanswered;	/* fetches, less a multiple of the reuses */
	u32 dry_run;	/* fetches since the last reuse */
	u32 last_stamp;	/* when the page that was last reused had been fetched */
	u32 period;	/* mean time to the first reuse, in fixed point */
	u32 deviation;	/* mean distance from it, likewise */
	u16 near_share;	/* of outcomes: reused while plain LRU held the page */
	u16 back_share;	/* of reuses: older than the one before */
	u8 outlived;	/* pages in a row that aged out unused; saturates */
	u8 reuses;	/* saturates */
	u8 returns;	/* reuses that plain LRU would miss; saturates */
	u8 repeats;	/* fetches of pages seen before, less a multiple of the others */
};

/* @capacity is the size of the cache, in samples. */
void amp_evidence_fetched(struct amp_evidence *evidence, bool seen_before, u32 capacity);
void amp_evidence_reused(struct amp_evidence *evidence, u32 stamp, u32 now, bool near,
			 u32 capacity);
void amp_evidence_aged_out(struct amp_evidence *evidence);
void amp_evidence_deleted(struct amp_evidence *evidence);

enum amp_pattern amp_evidence_verdict(const struct amp_evidence *evidence, u32 capacity);
bool amp_evidence_bears_out(const struct amp_evidence *evidence, enum amp_pattern claim);
bool amp_evidence_outlives_cache(const struct amp_evidence *evidence);
bool amp_evidence_returns_late(const struct amp_evidence *evidence);
bool amp_evidence_may_be_scan(const struct amp_evidence *evidence);
bool amp_evidence_in_order(const struct amp_evidence *evidence);
bool amp_evidence_fits_lru(const struct amp_evidence *evidence);
u32 amp_evidence_period(const struct amp_evidence *evidence);
u32 amp_evidence_spread(const struct amp_evidence *evidence);

#endif /* _MM_AMP_EVIDENCE_H */
