/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A model of stock reclaim, over the samples of one cache. */
#ifndef _MM_AMP_STOCK_H
#define _MM_AMP_STOCK_H

#include "samples.h"

#define AMP_NR_TIERS	4

enum amp_reclaim {
	AMP_RECLAIM_PLAIN,	/* the simulator's */
	AMP_RECLAIM_CLASSIC,
	AMP_RECLAIM_MGLRU,
};

/**
 * struct amp_stock - starts zeroed
 * @inactive: Or MGLRU's oldest generation.
 * @active: Or its others.
 * @kind: Whose rules apply.
 * @inactive_ratio: Classic LRU's, for a cache of this size.
 * @age: Evictions and activations, as in mm/workingset.c.
 * @to_deactivate: Samples that are yet to be aged.
 * @tiers: MGLRU's feedback.
 */
struct amp_stock {
	struct amp_queue inactive;
	struct amp_queue active;
	enum amp_reclaim kind;
	u32 inactive_ratio;
	u32 age;
	u32 to_deactivate;
	struct amp_tier {
		u32 reached;
		u32 refaulted;
	} tiers[AMP_NR_TIERS];
};

static inline u32 amp_stock_size(const struct amp_stock *stock)
{
	return stock->inactive.length + stock->active.length;
}

void amp_stock_add(struct amp_stock *stock, struct amp_samples *samples, struct amp_sample *sample);
void amp_stock_hit(struct amp_stock *stock, struct amp_samples *samples, struct amp_sample *sample);
void amp_stock_demote(struct amp_stock *stock, struct amp_samples *samples,
		      struct amp_sample *sample);
struct amp_sample *amp_stock_victim(struct amp_stock *stock, struct amp_samples *samples);
void amp_stock_evict(struct amp_stock *stock, struct amp_samples *samples,
		     struct amp_sample *sample);

#endif /* _MM_AMP_STOCK_H */
