// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Stock reclaim is no plain LRU. Classic LRU keeps what was read twice through any
 * scan, and neither it nor MGLRU moves a page for its first hit after a write. To be
 * no worse than that, we have to know what it would have kept.
 *
 * The model has reclaim's rules for file pages that are used through descriptors. It
 * leaves out anonymous memory, writeback, and that each memcg has its own lists.
 */
#include "../portable.h"
#include "model.h"

/* MGLRU's last tier, which it always protects. */
#define PROTECTED_USES	5
#define GENERATIONS	4

static bool is_active(const struct amp_sample *sample)
{
	return sample->flags & AMP_SAMPLE_ACTIVE;
}

static struct amp_queue *list_of(struct amp_model *model, const struct amp_sample *sample)
{
	return is_active(sample) ? &model->active : &model->inactive;
}

static void put_on(struct amp_model *model, struct amp_samples *samples, struct amp_sample *sample,
		   bool active)
{
	sample->flags = (sample->flags & ~AMP_SAMPLE_ACTIVE) | (active ? AMP_SAMPLE_ACTIVE : 0);
	model->age += active;
	amp_queue_push(samples, AMP_LANE_MODEL, list_of(model, sample), sample);
}

static void take_off(struct amp_model *model, struct amp_samples *samples,
		     struct amp_sample *sample)
{
	amp_queue_unlink(samples, AMP_LANE_MODEL, list_of(model, sample), sample);
}

static void move_to(struct amp_model *model, struct amp_samples *samples, struct amp_sample *sample,
		    bool active)
{
	take_off(model, samples, sample);
	put_on(model, samples, sample, active);
}

static unsigned int tier_of(const struct amp_sample *sample)
{
	return clamp_t(unsigned int, sample->uses, 1, AMP_NR_TIERS) - 1;
}

/* Returns whether the page goes straight to the active list. */
static bool refault(struct amp_model *model, const struct amp_sample *sample)
{
	if (model->kind == AMP_RECLAIM_MGLRU)
		model->tiers[tier_of(sample)].refaulted++;
	if (model->kind != AMP_RECLAIM_CLASSIC ||
	    model->age - sample->evicted_at > model->active.length)
		return false;
	model->to_deactivate = 1;
	return true;
}

void amp_model_add(struct amp_model *model, struct amp_samples *samples, struct amp_sample *sample,
		   bool written)
{
	put_on(model, samples, sample, !written && sample->evicted_at && refault(model, sample));
	sample->uses = !written;
}

void amp_model_hit(struct amp_model *model, struct amp_samples *samples, struct amp_sample *sample)
{
	/* MGLRU makes a page young for any use through a mapping. */
	if (model->kind == AMP_RECLAIM_PLAIN ||
	    (model->kind == AMP_RECLAIM_MGLRU && (sample->flags & AMP_SAMPLE_MAPPED))) {
		move_to(model, samples, sample, false);
	} else if (model->kind == AMP_RECLAIM_CLASSIC && sample->uses && !is_active(sample)) {
		move_to(model, samples, sample, true);
		sample->uses = 0;
	} else if (sample->uses < PROTECTED_USES) {
		sample->uses++;
	}
}

void amp_model_demote(struct amp_model *model, struct amp_samples *samples,
		      struct amp_sample *sample)
{
	take_off(model, samples, sample);
	sample->flags &= ~AMP_SAMPLE_ACTIVE;
	sample->uses = 0;
	amp_queue_push_oldest(samples, AMP_LANE_MODEL, &model->inactive, sample);
}

/* Classic LRU deactivates a page at a time, and MGLRU ages a whole generation. */
static void age(struct amp_model *model)
{
	u64 inactive = model->inactive.length;

	if (model->kind != AMP_RECLAIM_MGLRU) {
		model->to_deactivate = inactive * model->inactive_ratio < model->active.length;
	} else if (inactive * GENERATIONS < amp_model_size(model)) {
		model->to_deactivate = model->active.length;
		for (unsigned int tier = 0; tier < AMP_NR_TIERS; tier++) {
			model->tiers[tier].reached /= 2;
			model->tiers[tier].refaulted /= 2;
		}
	}
}

/* A tier is protected if it, or a lower one, refaults twice as often as the first. */
static bool is_protected(const struct amp_model *model, const struct amp_sample *sample)
{
	const struct amp_tier *first = model->tiers;

	for (const struct amp_tier *tier = first + tier_of(sample); tier > first; tier--)
		if (tier->refaulted > 1 && (u64)tier->refaulted * (first->reached + 1) >
		    2ULL * first->refaulted * tier->reached)
			return true;
	return sample->uses == PROTECTED_USES;
}

/* Returns NULL if it has to be asked again. The model must not be empty. */
struct amp_sample *amp_model_victim(struct amp_model *model, struct amp_samples *samples)
{
	for (unsigned int step = 0; step < AMP_MAX_STEPS; step++) {
		struct amp_sample *oldest;

		if (!model->to_deactivate)
			age(model);
		if (model->to_deactivate && model->active.length) {
			model->to_deactivate--;
			move_to(model, samples, amp_queue_oldest(samples, &model->active), false);
			continue;
		}
		model->to_deactivate = 0;

		oldest = amp_queue_oldest(samples, &model->inactive);
		if (model->kind != AMP_RECLAIM_MGLRU || !is_protected(model, oldest))
			return oldest;
		model->tiers[tier_of(oldest)].reached++;
		oldest->uses = 0;
		move_to(model, samples, oldest, true);
	}
	return NULL;
}

void amp_model_evict(struct amp_model *model, struct amp_samples *samples,
		     struct amp_sample *sample)
{
	take_off(model, samples, sample);
	model->tiers[tier_of(sample)].reached++;
	sample->evicted_at = ++model->age;
}
