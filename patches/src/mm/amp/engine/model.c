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
/* Bounds the work for one eviction. */
#define MAX_MOVED	8

static struct amp_queue *list_of(struct amp_model *model, const struct amp_sample *sample)
{
	return sample->active ? &model->active : &model->inactive;
}

static void put_on(struct amp_model *model, struct amp_samples *samples, struct amp_sample *sample,
		   bool active)
{
	sample->active = active;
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

void amp_model_add(struct amp_model *model, struct amp_samples *samples, struct amp_sample *sample,
		   bool written)
{
	bool workingset = model->kind == AMP_RECLAIM_CLASSIC && !written && sample->evicted_at &&
			  model->age - sample->evicted_at <= model->active.length;

	model->refaulted |= workingset;
	sample->uses = !written;
	put_on(model, samples, sample, workingset);
}

void amp_model_hit(struct amp_model *model, struct amp_samples *samples, struct amp_sample *sample)
{
	if (model->kind == AMP_RECLAIM_PLAIN) {
		move_to(model, samples, sample, false);
	} else if (model->kind == AMP_RECLAIM_CLASSIC && sample->uses && !sample->active) {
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
	sample->active = false;
	sample->uses = 0;
	amp_queue_push_oldest(samples, AMP_LANE_MODEL, &model->inactive, sample);
}

static bool inactive_is_low(const struct amp_model *model)
{
	return (u64)model->inactive.length * model->inactive_ratio < model->active.length;
}

/* The model must not be empty. */
struct amp_sample *amp_model_victim(struct amp_model *model, struct amp_samples *samples)
{
	struct amp_sample *oldest;

	for (unsigned int moved = 0; moved < MAX_MOVED && model->active.length &&
	     (model->refaulted || inactive_is_low(model)); moved++) {
		move_to(model, samples, amp_queue_oldest(samples, &model->active), false);
		model->refaulted = false;
	}

	oldest = amp_queue_oldest(samples, &model->inactive);
	for (unsigned int moved = 0; moved < MAX_MOVED && model->kind == AMP_RECLAIM_MGLRU &&
	     oldest->uses == PROTECTED_USES; moved++) {
		oldest->uses = 0;
		move_to(model, samples, oldest, false);
		oldest = amp_queue_oldest(samples, &model->inactive);
	}
	return oldest;
}

void amp_model_evict(struct amp_model *model, struct amp_samples *samples,
		     struct amp_sample *sample)
{
	take_off(model, samples, sample);
	sample->evicted_at = ++model->age;
}
