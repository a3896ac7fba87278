/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Linux's reclaim in outline, over the samples of one cache. */
#ifndef _MM_AMP_MODEL_H
#define _MM_AMP_MODEL_H

#include "samples.h"

enum amp_reclaim {
	AMP_RECLAIM_PLAIN,	/* the simulator's */
	AMP_RECLAIM_CLASSIC,
	AMP_RECLAIM_MGLRU,
};

/* MGLRU's tiers of pages that were used once, twice and more, but for the last. */
#define AMP_NR_TIERS	3

struct amp_tier {
	u32 reached;	/* the end of the oldest generation */
	u32 refaulted;
};

struct amp_model {
	struct amp_queue inactive;	/* MGLRU's oldest generation */
	struct amp_queue active;	/* and what it has protected */
	struct amp_tier tiers[AMP_NR_TIERS];
	u32 to_deactivate;
	u32 age;			/* evictions and activations, as in mm/workingset.c */
	u32 inactive_ratio;
	u8 kind;			/* enum amp_reclaim */
};

void amp_model_add(struct amp_model *model, struct amp_samples *samples, struct amp_sample *sample,
		   bool written);
void amp_model_hit(struct amp_model *model, struct amp_samples *samples, struct amp_sample *sample);
void amp_model_demote(struct amp_model *model, struct amp_samples *samples,
		      struct amp_sample *sample);
struct amp_sample *amp_model_victim(struct amp_model *model, struct amp_samples *samples);
void amp_model_evict(struct amp_model *model, struct amp_samples *samples,
		     struct amp_sample *sample);

static inline u32 amp_model_size(const struct amp_model *model)
{
	return model->inactive.length + model->active.length;
}

#endif /* _MM_AMP_MODEL_H */
