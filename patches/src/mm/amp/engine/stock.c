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
#include "stock.h"
#include "tag.h"

/* MGLRU's last tier, which it always protects. */
#define PROTECTED_USES	5
#define GENERATIONS	4

static bool is_active(const struct amp_sample *sample)
{
	return sample->flags & AMP_SAMPLE_ACTIVE;
}

static struct amp_queue *list_of(struct amp_stock *stock, const struct amp_sample *sample)
{
	return is_active(sample) ? &stock->active : &stock->inactive;
}

static void put_on(struct amp_stock *stock, struct amp_samples *samples, struct amp_sample *sample,
		   bool active)
{
	sample->flags = (sample->flags & ~AMP_SAMPLE_ACTIVE) | (active ? AMP_SAMPLE_ACTIVE : 0);
	stock->age += active;
	amp_queue_push(samples, AMP_LANE_MODEL, list_of(stock, sample), sample);
}

static void take_off(struct amp_stock *stock, struct amp_samples *samples,
		     struct amp_sample *sample)
{
	amp_queue_unlink(samples, AMP_LANE_MODEL, list_of(stock, sample), sample);
}

static void move_to(struct amp_stock *stock, struct amp_samples *samples, struct amp_sample *sample,
		    bool active)
{
	take_off(stock, samples, sample);
	put_on(stock, samples, sample, active);
}

static unsigned int tier_of(const struct amp_sample *sample)
{
	return clamp_t(unsigned int, sample->uses, 1, AMP_NR_TIERS) - 1;
}

/* Returns whether the page goes straight to the active list. */
static bool refault(struct amp_stock *stock, const struct amp_sample *sample)
{
	if (stock->kind == AMP_RECLAIM_MGLRU)
		stock->tiers[tier_of(sample)].refaulted++;
	if (stock->kind != AMP_RECLAIM_CLASSIC ||
	    stock->age - sample->evicted_at > stock->active.length)
		return false;
	stock->to_deactivate = 1;
	return true;
}

void amp_stock_add(struct amp_stock *stock, struct amp_samples *samples, struct amp_sample *sample)
{
	put_on(stock, samples, sample, sample->evicted_at && refault(stock, sample));
	sample->flags |= AMP_SAMPLE_MODELLED;
	sample->uses = 0;
}

void amp_stock_hit(struct amp_stock *stock, struct amp_samples *samples, struct amp_sample *sample)
{
	/* MGLRU makes a page young for any use through a mapping. */
	if (stock->kind == AMP_RECLAIM_PLAIN ||
	    (stock->kind == AMP_RECLAIM_MGLRU && (sample->used & AMP_TAG_MAPPED))) {
		move_to(stock, samples, sample, false);
	} else if (stock->kind == AMP_RECLAIM_CLASSIC && sample->uses && !is_active(sample)) {
		move_to(stock, samples, sample, true);
		sample->uses = 0;
	} else if (sample->uses < PROTECTED_USES) {
		sample->uses++;
	}
}

void amp_stock_demote(struct amp_stock *stock, struct amp_samples *samples,
		      struct amp_sample *sample)
{
	move_to(stock, samples, sample, false);
	stock->inactive.oldest = sample - samples->table;
	sample->uses = 0;
}

/* Classic LRU deactivates a page at a time, and MGLRU ages a whole generation. */
static void age(struct amp_stock *stock)
{
	u64 inactive = stock->inactive.length;

	if (stock->kind != AMP_RECLAIM_MGLRU) {
		stock->to_deactivate = inactive * stock->inactive_ratio < stock->active.length;
	} else if (inactive * GENERATIONS < amp_stock_size(stock)) {
		stock->to_deactivate = stock->active.length;
		for (unsigned int tier = 0; tier < AMP_NR_TIERS; tier++) {
			stock->tiers[tier].reached /= 2;
			stock->tiers[tier].refaulted /= 2;
		}
	}
}

/* A tier is protected if it, or a lower one, refaults twice as often as the first. */
static bool is_protected(const struct amp_stock *stock, const struct amp_sample *sample)
{
	const struct amp_tier *first = stock->tiers;

	for (const struct amp_tier *tier = first + tier_of(sample); tier > first; tier--)
		if (tier->refaulted > 1 && (u64)tier->refaulted * (first->reached + 1) >
		    2ULL * first->refaulted * tier->reached)
			return true;
	return sample->uses == PROTECTED_USES;
}

/* Returns NULL if it has to be asked again. The model must not be empty. */
struct amp_sample *amp_stock_victim(struct amp_stock *stock, struct amp_samples *samples)
{
	for (unsigned int step = 0; step < AMP_FEW_SAMPLES; step++) {
		struct amp_sample *oldest;

		if (!stock->to_deactivate)
			age(stock);
		if (stock->to_deactivate && stock->active.length) {
			stock->to_deactivate--;
			move_to(stock, samples, amp_queue_oldest(samples, &stock->active), false);
			continue;
		}
		stock->to_deactivate = 0;

		oldest = amp_queue_oldest(samples, &stock->inactive);
		/* Its hits are unseen, but reclaim sees them, and has kept it so far. */
		if ((oldest->used & AMP_TAG_MAPPED) &&
		    (oldest->flags & (AMP_SAMPLE_CACHED | AMP_SAMPLE_DEMOTED)) ==
			    AMP_SAMPLE_CACHED) {
			move_to(stock, samples, oldest, true);
			continue;
		}
		if (stock->kind != AMP_RECLAIM_MGLRU || !is_protected(stock, oldest))
			return oldest;
		stock->tiers[tier_of(oldest)].reached++;
		oldest->uses = 0;
		move_to(stock, samples, oldest, true);
	}
	return NULL;
}

void amp_stock_evict(struct amp_stock *stock, struct amp_samples *samples,
		     struct amp_sample *sample)
{
	take_off(stock, samples, sample);
	sample->flags &= ~AMP_SAMPLE_MODELLED;
	stock->tiers[tier_of(sample)].reached++;
	sample->evicted_at = ++stock->age;
}
