// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * How large the cache is, and what in it is idle.
 *
 * The cache is as large as the number of sampled pages that are resident: its
 * limit also pays for anonymous and kernel memory, which come and go.
 */
#include "../portable.h"
#include "cache.h"

/* Times that the cache is read through before we stop expecting swap to help. */
#define SWAP_PATIENCE		8
/* Sampling error, readahead and metadata: unseen pages that are not idle. */
#define UNSEEN_MARGIN		8
/* More room than reclaim leaves under a limit, and more evictions than chance explains. */
#define SQUEEZE_SHARE		16
#define MIN_SQUEEZE		8
#define MIN_REUSED_SHARE	16
#define RECENT_SHARE		4
/* The share of the cache that may wait for writeback before it can leave. */
#define UNFLUSHED_SHARE		16
#define MIN_FLUSH		4

/*
 * Demand rises with each use of a cold page, and falls by one with each tick. A page
 * that a scan pushes out costs a refault however slowly it comes back, so a trickle counts.
 */
#define DEMAND_STEP		64
#define HIGH_DEMAND		DEMAND_STEP
#define MAX_DEMAND		(3 * DEMAND_STEP)
#define COLD_SHARE		4

/* Reclaim lags once it has lost this share of the cache, and is then led for some turnovers. */
#define LAG_SHARE		32
#define LAG_TURNOVERS		4
/* Where the two are equally good, the score is to stay near 0. */
#define WIN_WEIGHT		4
/* Releasing has its own errors, so one loss in this many misses is forgiven. */
#define FORGIVEN_SHARE		8

void amp_cache_tick(struct amp_cache *cache)
{
	cache->clock++;
	if (cache->demand)
		cache->demand--;
	if (cache->lag && cache->clock % FORGIVEN_SHARE == 0)
		cache->lag--;
}

/* What stock reclaim could give to the files that are in use. */
u32 amp_cache_capacity(const struct amp_cache *cache)
{
	bool swap_helps = cache->swap_wait / SWAP_PATIENCE <= cache->resident;

	return amp_cache_size(cache) + cache->unseen + (swap_helps ? cache->swappable : 0);
}

void amp_cache_set_contents(struct amp_cache *cache, const struct amp_contents *contents)
{
	u32 explained = amp_cache_size(cache) + contents->unmapped_file / UNSEEN_MARGIN;
	u32 mark = cache->swappable_mark;

	cache->unseen = contents->unmapped_file - min(explained, contents->unmapped_file);
	cache->unseen_worth.idle = cache->unseen;
	/* Pages that have only just come to light, as when they are unmapped, are not yet idle. */
	if (cache->unseen / 2 > cache->unseen_mark)
		cache->unseen_granted = cache->clock;
	if (cache->unseen / 2 > cache->unseen_mark || cache->unseen < cache->unseen_mark)
		cache->unseen_mark = cache->unseen;
	cache->swappable = contents->swappable;
	if (contents->swappable < mark - mark / 8 || contents->swappable / 2 > mark) {
		cache->swappable_mark = contents->swappable;
		cache->swap_wait = 0;
	}
}

/* Of classic LRU's active list to its inactive one; see inactive_is_low() in mm/vmscan.c. */
static u32 inactive_ratio(const struct amp_cache *cache)
{
	u32 gib = ((u64)amp_cache_size(cache) << (cache->shift + PAGE_SHIFT)) / SZ_1G;

	return gib ? int_sqrt(10 * gib) : 1;
}

void amp_cache_set_load(struct amp_cache *cache, const struct amp_load *load)
{
	cache->model.kind = load->reclaim;
	cache->model.inactive_ratio = inactive_ratio(cache);
	cache->free = load->free;
	cache->below_limit = load->below_limit;
	cache->shared = load->shared;
	if (load->binds) {
		cache->squeezed = 0;
		WRITE_ONCE(cache->yielded, false);
	}
	if (!load->shared)
		amp_cache_set_contents(cache, &load->contents);
}

/* Pages that keep leaving well below a limit show that a larger one is what binds. */
static void note_squeeze(struct amp_cache *cache)
{
	u32 many = cache->resident / SQUEEZE_SHARE + MIN_SQUEEZE;

	if (cache->index && cache->below_limit > many && ++cache->squeezed > many)
		WRITE_ONCE(cache->yielded, true);
}

void amp_cache_note_eviction(struct amp_cache *cache, const struct amp_samples *samples,
			     const struct amp_sample *victim)
{
	if ((victim->flags & AMP_SAMPLE_REUSED) && (victim->flags & AMP_SAMPLE_IN_LRU) &&
	    victim->stamp - amp_queue_oldest(samples, &cache->lru)->stamp >
	    cache->resident / RECENT_SHARE)
		cache->last_hot_eviction = cache->clock;
	cache->last_eviction = cache->clock;
	note_squeeze(cache);
	if (cache->swap_wait < U32_MAX)
		cache->swap_wait++;
}

static struct amp_queue *queue_of(struct amp_cache *cache, u16 flags)
{
	lockdep_assert_held(&cache->lock);

	if (flags & AMP_SAMPLE_IN_LRU)
		return &cache->lru;
	if (flags & AMP_SAMPLE_RESIDENT)
		return &cache->kept;
	return flags & AMP_SAMPLE_IN_STOCK ? &cache->lost : NULL;
}

/* The hand goes from the idlest sample to the newest, and round again. */
struct amp_sample *amp_cache_hand(struct amp_cache *cache, struct amp_samples *samples)
{
	if (!cache->hand)
		cache->hand = cache->kept.oldest ?: cache->lru.oldest;
	return &samples->table[cache->hand];
}

void amp_cache_advance_hand(struct amp_cache *cache, struct amp_samples *samples)
{
	const struct amp_sample *sample = &samples->table[cache->hand];

	cache->hand = sample->links[AMP_LANE_CACHE].newer;
	if (!cache->hand && !(sample->flags & AMP_SAMPLE_IN_LRU))
		cache->hand = cache->lru.oldest;
}

static void count(struct amp_cache *cache, u16 flags, int sign)
{
	u16 flushed = AMP_SAMPLE_WRITTEN | AMP_SAMPLE_FLUSHED;

	if (flags & AMP_SAMPLE_IN_STOCK)
		cache->in_stock += sign;
	if (!(flags & AMP_SAMPLE_RESIDENT))
		return;
	cache->resident += sign;
	if (flags & AMP_SAMPLE_REUSED)
		cache->reused += sign;
	if ((flags & (flushed | AMP_SAMPLE_DIRTY)) == flushed)
		cache->flushed += sign;
}

/* For a sample that is in some order. Its flags choose its queue. */
void amp_cache_link(struct amp_cache *cache, struct amp_samples *samples,
		    struct amp_sample *sample)
{
	amp_queue_push(samples, AMP_LANE_CACHE, queue_of(cache, sample->flags), sample);
	count(cache, sample->flags, 1);
}

void amp_cache_unlink(struct amp_cache *cache, struct amp_samples *samples,
		      struct amp_sample *sample)
{
	if (cache->hand == sample - samples->table)
		amp_cache_advance_hand(cache, samples);
	amp_queue_unlink(samples, AMP_LANE_CACHE, queue_of(cache, sample->flags), sample);
	count(cache, sample->flags, -1);
}

/* For a sample that loses flags. Its place changes only with its queue. */
void amp_cache_reflag(struct amp_cache *cache, struct amp_samples *samples,
		      struct amp_sample *sample, u16 flags)
{
	u32 hand = cache->hand;

	if (queue_of(cache, flags) == queue_of(cache, sample->flags)) {
		count(cache, sample->flags, -1);
		sample->flags = flags;
		count(cache, flags, 1);
		return;
	}
	amp_cache_unlink(cache, samples, sample);
	sample->flags = flags;
	if (flags & AMP_SAMPLE_ANYWHERE)
		amp_cache_link(cache, samples, sample);
	/* The end of one queue is the start of the other. */
	if (flags & AMP_SAMPLE_RESIDENT)
		cache->hand = hand;
}

struct amp_sample *amp_cache_any_sample(const struct amp_cache *cache,
					const struct amp_samples *samples)
{
	return amp_queue_oldest(samples, &cache->lost) ?: amp_queue_oldest(samples, &cache->kept) ?:
	       amp_queue_oldest(samples, &cache->lru);
}

/*
 * Readies an empty cache for another cgroup. With @inherit that is the successor of
 * the last one, and what was learned about its contexts and guesses still holds.
 */
void amp_cache_renew(struct amp_cache *cache, bool inherit)
{
	size_t kept = offsetof(struct amp_cache, lru);
	struct amp_guard guard = cache->guard;

	lockdep_assert_held(&cache->lock);

	memset((char *)cache + kept, 0, sizeof(*cache) - kept);
	if (inherit)
		cache->guard = guard;
	else
		WRITE_ONCE(cache->generation, cache->generation + 1);
}

/*
 * Brings a partition or cgroup under @cache's lock; *@owner is the index of the cache
 * that covers it. Fails rather than wait for that cache, so locks need no order.
 */
bool amp_cache_take_over(struct amp_cache *cache, u16 *owner)
{
	u16 index = READ_ONCE(*owner);
	struct amp_cache *other = cache - cache->index + index;
	bool taken;

	lockdep_assert_held(&cache->lock);

	if (other == cache)
		return true;
	if (!spin_trylock(&other->lock))
		return false;
	taken = READ_ONCE(*owner) == index;
	if (taken)
		WRITE_ONCE(*owner, cache->index);
	spin_unlock(&other->lock);
	return taken;
}

/* For an access on which stock reclaim, left to itself, and plain LRU differ. */
void amp_cache_score_reclaim(struct amp_cache *cache, bool won)
{
	u32 capacity = amp_cache_capacity(cache);

	/* Room that only swap could give makes plain LRU larger, not better. */
	if (cache->lru.length > amp_cache_size(cache) + cache->unseen + capacity / LAG_SHARE)
		return;
	if (won) {
		cache->lag -= min_t(u32, cache->lag, WIN_WEIGHT);
	} else if (++cache->lag >= max_t(u32, capacity / LAG_SHARE, AMP_ENOUGH_SAMPLES)) {
		cache->lag /= 2;
		cache->lag_ends = cache->clock + (u64)capacity * LAG_TURNOVERS;
	}
}

bool amp_cache_reclaim_lags(const struct amp_cache *cache)
{
	return cache->clock < cache->lag_ends;
}

/* Whether the cache may hold other pages than it would under stock reclaim. */
bool amp_cache_differs(const struct amp_cache *cache)
{
	return amp_guard_answerable(&cache->guard, cache->clock) ||
	       (cache->lag_ends && cache->clock < cache->lag_ends + cache->resident);
}

/* Whether little of the cache has turned over since @time; 0 is never. */
bool amp_cache_lately(const struct amp_cache *cache, u64 time)
{
	return time && cache->clock - time <= cache->resident / RECENT_SHARE;
}

/* Whether @sample, which plain LRU holds, is among the next that it would let go. */
bool amp_cache_is_cold(const struct amp_cache *cache, const struct amp_samples *samples,
		       const struct amp_sample *sample)
{
	u32 oldest = amp_queue_oldest(samples, &cache->lru)->stamp;

	return sample->stamp - oldest <= ((u32)cache->clock - oldest) / COLD_SHARE;
}

void amp_cache_note_demand(struct amp_cache *cache)
{
	cache->demand = min_t(u32, cache->demand + DEMAND_STEP, MAX_DEMAND);
}

/* Whether the latest reuse came after @time, and the use before it did not. */
bool amp_cache_reuse_spans(const struct amp_cache *cache, u32 time)
{
	return cache->last_reuse - time - 1 < cache->last_reuse_age;
}

bool amp_cache_in_demand(const struct amp_cache *cache)
{
	return cache->demand > HIGH_DEMAND;
}

/*
 * A guess of "one-shot" costs the next pass of a new loop as much as it protects.
 * So a scan of @run samples may first have all but the reused pages and a margin.
 */
bool amp_cache_worth_protecting(const struct amp_cache *cache, u32 run)
{
	/* Somebody is giving up pages to keep others, which are yet to prove themselves. */
	if (amp_cache_lately(cache, cache->last_demotion))
		return true;
	return cache->reused > cache->resident / MIN_REUSED_SHARE &&
	       (u64)run + cache->reused + cache->reused / 3 >=
	       (u64)amp_cache_capacity(cache) + cache->free;
}

u32 amp_cache_flush_size(const struct amp_cache *cache)
{
	return max_t(u32, cache->resident / UNFLUSHED_SHARE, MIN_FLUSH);
}

void amp_cache_idle_hit(const struct amp_cache *cache, struct amp_worth *worth)
{
	amp_worth_idle_hit(worth, cache->clock, max(cache->loop_period, amp_cache_capacity(cache)));
}

/* Pages that were never used under our eyes are idle, but nobody knows since when. */
bool amp_cache_take_unseen_room(struct amp_cache *cache, u64 stale_age)
{
	if (cache->clock - cache->unseen_granted > stale_age) {
		cache->unseen_granted = cache->clock;
		cache->unseen_credit = cache->unseen;
	}
	cache->unseen_credit = min(cache->unseen_credit, cache->unseen);
	if (!cache->unseen_credit)
		return false;
	cache->unseen_credit--;
	/* A shared cache is counted only now and then. */
	cache->unseen--;
	return true;
}

/* Returns NULL unless the cache holds something that plain LRU would have let go. */
struct amp_sample *amp_cache_idlest(struct amp_cache *cache, struct amp_samples *samples)
{
	return cache->lru.length ? amp_queue_oldest(samples, &cache->kept) : NULL;
}

/*
 * For the idlest sample, once its room has been given away. Reclaim may well drop
 * some other page, and this one must not be counted again within a period.
 */
void amp_cache_start_over(struct amp_cache *cache, struct amp_samples *samples,
			  struct amp_sample *idlest)
{
	amp_cache_unlink(cache, samples, idlest);
	amp_cache_link(cache, samples, idlest);
	idlest->stamp = amp_queue_oldest(samples, &cache->lru)->stamp;
	idlest->flags &= ~AMP_SAMPLE_PENDING;
}
