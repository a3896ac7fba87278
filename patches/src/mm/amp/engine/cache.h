/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A cache: the file pages that compete for one limit, as their samples show them. */
#ifndef _MM_AMP_CACHE_H
#define _MM_AMP_CACHE_H

#include "files.h"
#include "guard.h"
#include "model.h"
#include "worth.h"

/* What is charged against a limit, in samples. */
struct amp_contents {
	u32 unmapped_file;
	u32 swappable;
};

/* The state of a cache's limit at a fetch, in samples. */
struct amp_load {
	u32 free;		/* what the cache can still take without reclaim */
	u32 below_limit;	/* the same, if no other limit were in the way */
	bool binds;		/* its own limit is the next to be reached */
	bool shared;		/* several LRU lists hold its pages */
	enum amp_reclaim reclaim;
	struct amp_contents contents;	/* unless it is shared */
};

/*
 * @lock covers the cache and its files, and the samples, partitions and cgroups that
 * name it. It is a leaf, taken inside the i_pages lock. The fields before @lru
 * outlast the cache, for whichever has its slot next.
 */
struct amp_cache {
	spinlock_t lock;
	u16 index;
	u16 generation;		/* of the slot */
	bool observing;
	u8 shift;		/* one page in 1 << shift is sampled */
	struct amp_files files;
	u32 fetches;
	struct amp_saving saved;
	u64 backoffs;
	u64 clock;		/* ticks at each access that plain LRU would miss */

	struct amp_queue lru;	/* what plain LRU would hold, by last access */
	struct amp_queue kept;	/* resident, though LRU would have let it go */
	struct amp_queue lost;	/* held by stock reclaim alone */
	struct amp_model model;	/* of the order that is not in force; see orders.c */
	u32 in_stock;
	u32 resident;
	u32 reused;		/* of those, used more than once */
	u32 flushed;		/* or written back early, and ready to leave */
	u32 hand;		/* in @kept or @lru, where the search for spent pages stands */

	u32 unseen;		/* cached, but never used under our eyes */
	u32 unseen_credit;	/* how much of it loops may still displace */
	u32 unseen_mark;	/* how much of it there has been since @unseen_granted */
	u64 unseen_granted;
	struct amp_worth unseen_worth;

	bool shared;
	bool yielded;		/* its limit does not bind: the cache above has its pages */
	u32 squeezed;		/* evictions that its limit does not explain */
	u32 below_limit;
	u32 free;
	u32 swappable;
	u32 swappable_mark;
	u32 swap_wait;		/* evictions since swapping last made room */

	u64 last_eviction;
	u64 last_hot_eviction;	/* of reclaim: a reused page went, and much older ones stayed */
	u64 last_demotion;
	u32 last_reuse;		/* of any sample, */
	u32 last_reuse_age;	/* and how long that had been unused */
	u64 lag_ends;		/* until when reclaim counts as worse than plain LRU */
	u32 lag;		/* its recent losses against that LRU, less its wins */
	u32 demand;		/* for the pages that plain LRU is about to evict */
	u32 loop_period;	/* of the loop that fetched last */
	u16 last_demoter;	/* a partition's id, or none if it had no pattern */
	u32 unflushed;		/* written pages that wait to be demoted */
	s64 trial_debt;		/* demotions without a pattern that no saving has paid for */

	struct amp_guard guard;
} ____cacheline_aligned_in_smp;

/* The flag of the order that is in force, and that of the one which the model follows. */
static inline u16 amp_cache_real(const struct amp_cache *cache)
{
	return cache->observing ? AMP_SAMPLE_IN_STOCK : AMP_SAMPLE_RESIDENT;
}

static inline u16 amp_cache_modelled(const struct amp_cache *cache)
{
	return cache->observing ? AMP_SAMPLE_RESIDENT : AMP_SAMPLE_IN_STOCK;
}

static inline bool amp_is_idle(u16 flags)
{
	return (flags & (AMP_SAMPLE_RESIDENT | AMP_SAMPLE_IN_LRU)) == AMP_SAMPLE_RESIDENT;
}

/* The samples that are really there. Without the lock, an estimate. */
static inline u32 amp_cache_size(const struct amp_cache *cache)
{
	return cache->observing ? READ_ONCE(cache->in_stock) : READ_ONCE(cache->resident);
}

void amp_cache_tick(struct amp_cache *cache);
u32 amp_cache_capacity(const struct amp_cache *cache);
void amp_cache_set_contents(struct amp_cache *cache, const struct amp_contents *contents);
void amp_cache_set_load(struct amp_cache *cache, const struct amp_load *load);
void amp_cache_note_eviction(struct amp_cache *cache, const struct amp_samples *samples,
			     const struct amp_sample *victim);

void amp_cache_link(struct amp_cache *cache, struct amp_samples *samples,
		    struct amp_sample *sample);
void amp_cache_unlink(struct amp_cache *cache, struct amp_samples *samples,
		      struct amp_sample *sample);
void amp_cache_reflag(struct amp_cache *cache, struct amp_samples *samples,
		      struct amp_sample *sample, u16 flags);
struct amp_sample *amp_cache_any_sample(const struct amp_cache *cache,
					const struct amp_samples *samples);
void amp_cache_renew(struct amp_cache *cache, bool inherit);
bool amp_cache_take_over(struct amp_cache *cache, u16 *owner);

void amp_cache_score_reclaim(struct amp_cache *cache, bool won);
bool amp_cache_reclaim_lags(const struct amp_cache *cache);
bool amp_cache_differs(const struct amp_cache *cache);

bool amp_cache_lately(const struct amp_cache *cache, u64 time);
bool amp_cache_is_cold(const struct amp_cache *cache, const struct amp_samples *samples,
		       const struct amp_sample *sample);
void amp_cache_note_demand(struct amp_cache *cache);
bool amp_cache_reuse_spans(const struct amp_cache *cache, u32 time);
bool amp_cache_in_demand(const struct amp_cache *cache);
bool amp_cache_worth_protecting(const struct amp_cache *cache, u32 run);
u32 amp_cache_flush_size(const struct amp_cache *cache);
void amp_cache_idle_hit(const struct amp_cache *cache, struct amp_worth *worth);
bool amp_cache_take_unseen_room(struct amp_cache *cache, u64 stale_age);
struct amp_sample *amp_cache_hand(struct amp_cache *cache, struct amp_samples *samples);
void amp_cache_advance_hand(struct amp_cache *cache, struct amp_samples *samples);
struct amp_sample *amp_cache_idlest(struct amp_cache *cache, struct amp_samples *samples);
void amp_cache_start_over(struct amp_cache *cache, struct amp_samples *samples,
			  struct amp_sample *idlest);

#endif /* _MM_AMP_CACHE_H */
