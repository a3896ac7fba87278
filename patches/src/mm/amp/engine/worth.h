/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a partition's pages are worth: what a miss costs, and how often idle ones are hit. */
#ifndef _MM_AMP_WORTH_H
#define _MM_AMP_WORTH_H

#include "saving.h"

/* Counts are in samples, times in ticks of the cache's clock. */
struct amp_worth {
	u32 idle;		/* resident, though plain LRU would have let them go */
	u32 hits;		/* on such samples, */
	u32 since;		/* from this time on */
	u16 request_parts;	/* mean share of a fetched page in its request */
	u8 requests;		/* that were seen; saturates */
};

void amp_worth_requested(struct amp_worth *worth, u32 pages);
void amp_worth_idle_hit(struct amp_worth *worth, u32 now, u32 period);
bool amp_worth_exceeds(const struct amp_worth *worth, u32 cost, u32 now, u32 rival_cost,
		       u32 rival_period);

static inline u32 amp_worth_cost(const struct amp_worth *worth)
{
	return amp_page_cost(worth->request_parts);
}

#endif /* _MM_AMP_WORTH_H */
