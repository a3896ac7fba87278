// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * A loop that evicts only its own newest pages would keep its size for ever, and
 * everything else would stay with it, dead or not. So sizes follow marginal gain.
 * A page of a loop earns one hit each period, and the loop takes the room of any
 * page that earns less. A miss on a page that was used more lately shows one that
 * earns more, and the loop gives up room for it.
 *
 * The first to go are spent pages: those of a scan, which nobody has used again. Then
 * comes the idlest sample that plain LRU would have let go. If we are why it is still
 * there, it is released with its peers, since stock reclaim may by now take it for hot.
 * Otherwise stock reclaim chooses, unless the cache is shared: there it would take from
 * every cgroup alike.
 */
#include "../portable.h"
#include "room.h"

/* A partition's pages are ours to release once we demoted this share of its fetches. */
#define MANAGED_SHARE	8
/* A mapped page that looks idle is believed one time in so many. */
#define MAPPED_DOUBT	8
/*
 * Nobody knows how small the requests would be for pages that are only ever hit. Where
 * stock reclaim would keep them, a miss would be our doing, so we assume the worst.
 */
#define DEAREST		amp_page_cost(AMP_REQUEST_PARTS)

static struct amp_partition *owner_of(const struct amp_fetch *fetch,
				      const struct amp_sample *sample)
{
	return amp_sample_partition(fetch->engine, fetch->cache, sample);
}

static bool is_loop(const struct amp_partition *partition)
{
	return partition && partition->verdict == AMP_PATTERN_LOOP;
}

static bool is_managed(const struct amp_fetch *fetch, const struct amp_sample *sample)
{
	const struct amp_partition *owner = owner_of(fetch, sample);

	return owner && owner->counts.demoted > owner->counts.fetched / MANAGED_SHARE;
}

/* By memory.min or memory.low, against the cgroup that is fetching. */
static bool is_protected(const struct amp_fetch *fetch, const struct amp_sample *sample)
{
	const struct amp_cgroup *cgroup = amp_sample_cgroup(fetch->engine, fetch->cache, sample);

	return cgroup && cgroup != fetch->cgroup && READ_ONCE(cgroup->is_protected);
}

static void release(struct amp_fetch *fetch, struct amp_sample *sample)
{
	if ((sample->flags & AMP_SAMPLE_PINNED) || is_protected(fetch, sample))
		return;
	amp_fetch_demote(fetch, sample);
	fetch->outcome.release = true;
	fetch->outcome.check = amp_sample_check(&fetch->engine->samples, sample);
	fetch->outcome.place = amp_sample_place(sample);
}

/* Mapped and dirty pages would not leave at once, and demoted ones are spoken for. */
static bool is_spent(const struct amp_fetch *fetch, const struct amp_sample *sample)
{
	u16 wanted = AMP_SAMPLE_RESIDENT | AMP_SAMPLE_PENDING;
	u16 unwanted = AMP_SAMPLE_MAPPED | AMP_SAMPLE_DIRTY | AMP_SAMPLE_DEMOTED;
	const struct amp_partition *owner;

	if ((sample->flags & (wanted | unwanted)) != wanted)
		return false;
	owner = owner_of(fetch, sample);
	return owner && owner->verdict == AMP_PATTERN_ONESHOT && owner->gives_way &&
	       !is_protected(fetch, sample);
}

/*
 * Releases the oldest spent pages. A scan thus keeps its latest files, which may be
 * read again after all. Of one file it keeps the start, where a second pass would begin.
 */
static bool take_spent(struct amp_fetch *fetch)
{
	struct amp_samples *samples = &fetch->engine->samples;

	for (unsigned int step = 0; step < AMP_MAX_STEPS; step++) {
		struct amp_sample *sample = amp_cache_hand(fetch->cache, samples);

		if (is_spent(fetch, sample)) {
			if (sample->partition == fetch->sample->partition &&
			    sample->file == fetch->sample->file)
				return false;
			release(fetch, sample);
			return true;
		}
		amp_cache_advance_hand(fetch->cache, samples);
	}
	return false;
}

/* Returns whether the room of @idlest can be counted on. */
static bool give_up(struct amp_fetch *fetch, struct amp_sample *idlest)
{
	struct amp_cache *cache = fetch->cache;
	bool believed = !(idlest->flags & AMP_SAMPLE_MAPPED) || cache->clock % MAPPED_DOUBT == 0;

	if (believed && (cache->shared || is_managed(fetch, idlest)))
		release(fetch, idlest);
	amp_cache_start_over(cache, &fetch->engine->samples, idlest);
	return believed && !is_protected(fetch, idlest);
}

static bool earns_more(const struct amp_fetch *fetch, const struct amp_sample *idlest, u32 period)
{
	const struct amp_partition *owner = owner_of(fetch, idlest);
	u32 cost;

	if (!owner || owner == fetch->partition || is_loop(owner))
		return false;
	cost = idlest->flags & AMP_SAMPLE_IN_STOCK ? DEAREST : amp_worth_cost(&owner->worth);
	return amp_worth_exceeds(&owner->worth, cost, fetch->cache->clock,
				 amp_worth_cost(&fetch->partition->worth), period);
}

/* Periods vary, and a page that is a little late is still due. */
static u64 with_slack(u32 period)
{
	return period + period / 4ULL;
}

/* For a page that is due after @period, give or take @spread. */
static bool take_idlest(struct amp_fetch *fetch, u32 period, u64 spread)
{
	struct amp_cache *cache = fetch->cache;
	struct amp_sample *idlest = amp_cache_idlest(cache, &fetch->engine->samples);

	if (!idlest || (u32)cache->clock - idlest->stamp <= with_slack(period) + spread)
		return false;
	if (!earns_more(fetch, idlest, period))
		return give_up(fetch, idlest);
	amp_cache_start_over(cache, &fetch->engine->samples, idlest);
	return false;
}

/* Whether a loop may grow by one sample's worth of pages. */
bool amp_room_for_loop(struct amp_fetch *fetch, const struct amp_evidence *evidence)
{
	u32 period = amp_evidence_period(evidence), spread = amp_evidence_spread(evidence);
	struct amp_cache *cache = fetch->cache;

	cache->loop_period = period;
	fetch->outcome.looping = !amp_worth_exceeds(&cache->unseen_worth, DEAREST, cache->clock,
						    amp_worth_cost(&fetch->partition->worth),
						    period);
	if (take_spent(fetch) || take_idlest(fetch, period, spread))
		return true;
	/* Flushed pages are next to go, but their writer needs some between two flushes. */
	if (cache->flushed > amp_cache_flush_size(cache))
		return true;
	return fetch->outcome.looping &&
	       amp_cache_take_unseen_room(cache, with_slack(period) + spread);
}

/*
 * Whether the page may stay, though few of its context's are needed soon. It is judged
 * by its own past. One return says little, so it must have been far quicker than the idlest.
 */
bool amp_room_for_scan(struct amp_fetch *fetch, const struct amp_evidence *evidence)
{
	if (!fetch->written && !evidence->returns && take_spent(fetch)) {
		fetch->partition->counts.demoted++;
		amp_fetch_gave_way(fetch, 0);
		return true;
	}
	return fetch->absence != U32_MAX &&
	       take_idlest(fetch, fetch->absence, 2ULL * fetch->absence);
}

/* Left by an earlier scan, at a time when such pages are being asked for. */
static bool awaits_second_pass(const struct amp_fetch *fetch, const struct amp_sample *sample)
{
	const struct amp_partition *owner = owner_of(fetch, sample);

	return owner && owner != fetch->partition && owner->verdict == AMP_PATTERN_ONESHOT &&
	       (sample->flags & AMP_SAMPLE_PENDING) && amp_cache_in_demand(fetch->cache);
}

/* A mapped page may be in use unseen. */
static bool may_choose_victim(const struct amp_fetch *fetch, const struct amp_sample *idlest)
{
	return fetch->partition && fetch->partition->rule == AMP_PATTERN_AUTO &&
	       !(idlest->flags & AMP_SAMPLE_MAPPED) && !awaits_second_pass(fetch, idlest);
}

/* Until a scan is known for one, it is to cost the pages that have been idle longest. */
static bool scan_takes_wrong_pages(const struct amp_fetch *fetch)
{
	return !fetch->lost && amp_evidence_may_be_scan(&fetch->partition->evidence) &&
	       amp_cache_lately(fetch->cache, fetch->cache->last_hot_eviction);
}

/*
 * A page that is back within about a loop's period earns as much as one of the loop's.
 * Its room comes from the loop, or it would only push out another of its own kind.
 */
static void take_from_loop(struct amp_fetch *fetch)
{
	struct amp_cache *cache = fetch->cache;
	struct amp_sample *victim = amp_queue_newest(&fetch->engine->samples, &cache->kept);

	if (fetch->absence < with_slack(cache->loop_period) && !is_loop(fetch->partition) &&
	    is_loop(owner_of(fetch, victim)) && is_managed(fetch, victim))
		release(fetch, victim);
}

/*
 * Backing off is not enough: reclaim may take what we kept for hot, and go on sparing it.
 * So each miss that plain LRU would not have had gives back a page that only we kept.
 */
static void give_back(struct amp_fetch *fetch, struct amp_sample *idlest)
{
	if (!fetch->lost || !idlest)
		return;
	if (is_managed(fetch, idlest) && !(idlest->flags & AMP_SAMPLE_IN_STOCK))
		release(fetch, idlest);
	amp_cache_start_over(fetch->cache, &fetch->engine->samples, idlest);
}

/* For a page that stays anyway. If nothing is released, stock reclaim chooses. */
void amp_room_make(struct amp_fetch *fetch)
{
	struct amp_cache *cache = fetch->cache;
	struct amp_sample *idlest = amp_cache_idlest(cache, &fetch->engine->samples);
	bool answerable = amp_guard_answerable(&cache->guard, cache->clock);

	if (fetch->outcome.release)
		return;
	if (!amp_fetch_may_act(fetch)) {
		give_back(fetch, idlest);
		return;
	}
	if (answerable && !(fetch->partition && fetch->partition->gives_way) && take_spent(fetch))
		return;
	if (!idlest)
		return;

	if (may_choose_victim(fetch, idlest) && scan_takes_wrong_pages(fetch)) {
		amp_guard_acted(&cache->guard, cache->clock, 0, amp_cache_capacity(cache));
	} else if (answerable) {
		take_from_loop(fetch);
		return;
	} else if (!amp_cache_reclaim_lags(cache) || !may_choose_victim(fetch, idlest)) {
		return;
	}
	release(fetch, idlest);
	amp_cache_start_over(cache, &fetch->engine->samples, idlest);
}
