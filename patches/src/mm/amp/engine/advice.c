// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Whether a partition's next pages leave early, and which older pages make room.
 *
 * A loop that evicts only its own newest pages would keep its size for ever, and
 * everything else would stay with it, dead or not. So sizes follow marginal gain.
 * A page of a loop earns one hit each period, and the loop takes the room of any
 * page that has been idle for longer. A miss on a page that was used more lately
 * shows one that earns more, and the loop gives up room for it.
 *
 * The page that makes room is a sample that plain LRU would have let go, mostly
 * the idlest. If we are why it is still there, it is released with its peers,
 * since stock reclaim may by now take it for hot. Otherwise stock reclaim chooses,
 * unless the cache is shared: there it would take from every cgroup alike.
 */
#include "../portable.h"
#include "advice.h"

/* A file speaks for itself from this share of the cache on. */
#define LARGE_FILE_SHARE	4
/* A partition's pages are ours to release once we demoted this share of its fetches. */
#define MANAGED_SHARE		8
/* A scan that is costing hits gives way after this share of the cache. */
#define SHORT_RUN_SHARE		12
#define MIN_SHORT_RUN		16
/* A mapped page that looks idle is believed one time in so many. */
#define MAPPED_DOUBT		8
/* The share of the cache that may wait for writeback before it can leave. */
#define UNFLUSHED_SHARE		16
#define MIN_FLUSH		4

/*
 * While the oldest pages of a full cache are being asked for, each new page costs
 * a hit, and a scan gets less time to show that it earns any. Once it gives way,
 * that demand is out of sight, so it goes on until its own pages are reused.
 */
static bool scan_costs_hits(const struct amp_fetch *fetch, const struct amp_evidence *evidence)
{
	const struct amp_cache *cache = fetch->cache;
	u32 run = max_t(u32, amp_cache_capacity(cache) / SHORT_RUN_SHARE, MIN_SHORT_RUN);

	if (cache->free > run || evidence->unanswered <= run + amp_evidence_patience(evidence) ||
	    !amp_evidence_bears_out(evidence, AMP_PATTERN_ONESHOT))
		return false;
	return (amp_cache_in_demand(cache) && evidence->dry_run > run) ||
	       (fetch->partition->demoting && evidence == &fetch->partition->evidence);
}

/* The pattern to act on now, which may be less than the one that is expected. */
static enum amp_pattern pattern_in_force(const struct amp_fetch *fetch,
					 const struct amp_evidence *evidence)
{
	enum amp_pattern pattern = fetch->partition->rule;

	if (pattern != AMP_PATTERN_AUTO)
		return amp_evidence_bears_out(evidence, pattern) ? pattern : AMP_PATTERN_DEFAULT;

	/* A wrong guess about written pages would cost a write, as well as a read. */
	if (fetch->written && !amp_evidence_outlives_cache(&fetch->partition->evidence))
		return AMP_PATTERN_DEFAULT;

	pattern = amp_evidence_verdict(evidence, amp_cache_capacity(fetch->cache));
	if (pattern != AMP_PATTERN_LOOP && scan_costs_hits(fetch, evidence))
		return AMP_PATTERN_ONESHOT;
	if (pattern == AMP_PATTERN_ONESHOT &&
	    !amp_cache_worth_protecting(fetch->cache, evidence->unanswered))
		return AMP_PATTERN_DEFAULT;
	return pattern;
}

/*
 * A file outweighs its context when it fits where the context does not, or when
 * it is a loop or a scan of its own in a context that is otherwise left alone.
 */
static bool file_overrides(const struct amp_fetch *fetch)
{
	const struct amp_evidence *evidence = &fetch->file->evidence;

	if (amp_evidence_fits_lru(evidence))
		return true;
	return evidence->fetches > amp_cache_capacity(fetch->cache) / LARGE_FILE_SHARE &&
	       pattern_in_force(fetch, &fetch->partition->evidence) == AMP_PATTERN_DEFAULT;
}

static struct amp_partition *owner_of(const struct amp_fetch *fetch,
				      const struct amp_sample *sample)
{
	return amp_sample_partition(fetch->engine, fetch->cache, sample);
}

static bool is_managed(const struct amp_fetch *fetch, const struct amp_sample *sample)
{
	const struct amp_partition *owner = owner_of(fetch, sample);

	return owner && owner->counts.demoted > owner->counts.fetched / MANAGED_SHARE;
}

/* Fetched by one-shot code before we knew it for that. */
static bool is_spent(const struct amp_fetch *fetch, const struct amp_sample *sample)
{
	const struct amp_partition *owner = owner_of(fetch, sample);

	return owner && owner->verdict == AMP_PATTERN_ONESHOT && owner->demoting &&
	       (sample->flags & AMP_SAMPLE_PENDING);
}

/* By memory.min or memory.low, against the cgroup that is fetching. */
static bool is_protected(const struct amp_fetch *fetch, const struct amp_sample *sample)
{
	const struct amp_cgroup *cgroup = amp_sample_cgroup(fetch->engine, fetch->cache, sample);

	return cgroup && cgroup != fetch->cgroup && READ_ONCE(cgroup->is_protected);
}

/* When observing, the model is the cache that we act on. */
static void demote_in_model(struct amp_fetch *fetch, struct amp_sample *sample)
{
	if (fetch->cache->observing)
		amp_model_demote(&fetch->cache->model, &fetch->engine->samples, sample);
}

static void release(struct amp_fetch *fetch, struct amp_sample *sample)
{
	if ((sample->flags & AMP_SAMPLE_PINNED) || is_protected(fetch, sample))
		return;
	demote_in_model(fetch, sample);
	fetch->outcome.release = true;
	fetch->outcome.check = amp_sample_check(&fetch->engine->samples, sample);
	fetch->outcome.place = amp_sample_place(sample);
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

static u32 flush_size(const struct amp_cache *cache)
{
	return max_t(u32, cache->resident / UNFLUSHED_SHARE, MIN_FLUSH);
}

/* Whether a loop may grow by one sample's worth of pages. */
static bool take_room(struct amp_fetch *fetch, const struct amp_evidence *evidence)
{
	struct amp_cache *cache = fetch->cache;
	struct amp_sample *idlest = amp_cache_idlest(cache, &fetch->engine->samples);
	u32 stale_age = amp_evidence_stale_age(evidence);

	cache->loop_period = amp_evidence_period(evidence);
	if (idlest && is_spent(fetch, idlest))
		return give_up(fetch, idlest);
	if (idlest && amp_cache_is_stale(cache, idlest, stale_age)) {
		amp_cache_mark_stale(cache, idlest);
		return give_up(fetch, idlest);
	}

	/* Discarded pages are next to go, but a writer needs some between two flushes. */
	return cache->spare > flush_size(cache) || amp_cache_take_unseen_room(cache, stale_age);
}

static bool may_act(const struct amp_fetch *fetch)
{
	return !amp_guard_backing_off(&fetch->cache->guard, fetch->cache->clock) &&
	       !amp_guard_backing_off(&fetch->cgroup->guard, fetch->cache->clock);
}

static bool should_demote(struct amp_fetch *fetch, const struct amp_evidence *evidence)
{
	enum amp_pattern pattern = pattern_in_force(fetch, evidence);
	struct amp_cache *cache = fetch->cache;

	if (pattern == AMP_PATTERN_DEFAULT || !may_act(fetch))
		return false;

	fetch->outcome.looping = pattern == AMP_PATTERN_LOOP;
	if (pattern == AMP_PATTERN_LOOP && take_room(fetch, evidence))
		return false;

	if (pattern == AMP_PATTERN_ONESHOT)
		amp_cache_reflag(cache, fetch->sample, fetch->sample->flags | AMP_SAMPLE_DISCARDED);
	if (fetch->written)
		fetch->sample->flags |= AMP_SAMPLE_FLUSHED;
	demote_in_model(fetch, fetch->sample);
	cache->last_demotion = cache->clock;
	fetch->cgroup->last_demotion = cache->clock;
	amp_guard_acted(&cache->guard, cache->clock, amp_evidence_period(evidence),
			amp_cache_capacity(cache));
	return true;
}

static bool update_partition(struct amp_fetch *fetch)
{
	struct amp_partition *partition = fetch->partition;
	struct amp_file *file = fetch->file;
	bool overrides = file && file_overrides(fetch);
	bool demote;

	if (partition->rule == AMP_PATTERN_AUTO)
		partition->verdict = amp_evidence_verdict(&partition->evidence,
							  amp_cache_capacity(fetch->cache));
	demote = should_demote(fetch, overrides ? &file->evidence : &partition->evidence);
	partition->counts.demoted += demote;
	if (file) {
		WRITE_ONCE(file->demoting, demote);
		WRITE_ONCE(file->overrides, overrides);
	}
	if (!overrides)
		WRITE_ONCE(partition->demoting, demote);
	else if (!amp_evidence_fits_lru(&file->evidence))
		WRITE_ONCE(partition->demoting, false);
	return demote;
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
	return fetch->partition && fetch->partition->rule == AMP_PATTERN_AUTO && may_act(fetch) &&
	       !(idlest->flags & AMP_SAMPLE_MAPPED) && !awaits_second_pass(fetch, idlest);
}

/* Until a scan is known for one, it is to cost the pages that have been idle longest. */
static bool scan_takes_wrong_pages(const struct amp_fetch *fetch)
{
	return !fetch->lost && amp_evidence_may_be_scan(&fetch->partition->evidence) &&
	       amp_cache_lately(fetch->cache, fetch->cache->last_hot_eviction);
}

static bool is_loop(const struct amp_partition *partition)
{
	return partition && partition->verdict == AMP_PATTERN_LOOP;
}

/*
 * A page that is back within about a loop's period earns as much as one of the loop's.
 * Its room comes from the loop, or it would only push out another of its own kind.
 */
static void take_from_loop(struct amp_fetch *fetch)
{
	struct amp_cache *cache = fetch->cache;
	struct amp_sample *victim = amp_queue_newest(&fetch->engine->samples, &cache->kept);

	if (fetch->absence < cache->loop_period + cache->loop_period / 4 && may_act(fetch) &&
	    !is_loop(fetch->partition) && is_loop(owner_of(fetch, victim)) &&
	    is_managed(fetch, victim))
		release(fetch, victim);
}

static void make_room(struct amp_fetch *fetch)
{
	struct amp_cache *cache = fetch->cache;
	struct amp_sample *idlest = amp_cache_idlest(cache, &fetch->engine->samples);

	if (!idlest || fetch->outcome.release)
		return;

	if (may_choose_victim(fetch, idlest) && scan_takes_wrong_pages(fetch)) {
		amp_guard_acted(&cache->guard, cache->clock, 0, amp_cache_capacity(cache));
		release(fetch, idlest);
		give_up(fetch, idlest);
	} else if (amp_guard_answerable(&cache->guard, cache->clock)) {
		if (is_spent(fetch, idlest) || (fetch->lost && is_managed(fetch, idlest)))
			give_up(fetch, idlest);
		else
			take_from_loop(fetch);
	} else if (may_choose_victim(fetch, idlest) && amp_cache_reclaim_lags(cache)) {
		release(fetch, idlest);
		give_up(fetch, idlest);
	}
}

/* Only under pressure: otherwise a file may yet be overwritten or deleted in memory. */
static bool flush_is_due(struct amp_cache *cache)
{
	if (++cache->unflushed < flush_size(cache) ||
	    !amp_cache_lately(cache, cache->last_eviction))
		return false;
	cache->unflushed = 0;
	return true;
}

void amp_advice_update(struct amp_fetch *fetch)
{
	struct amp_cache *cache = fetch->cache;
	bool demote = fetch->partition && update_partition(fetch);

	/* A written page cannot leave before it is clean, and needs room until then. */
	if (!demote || fetch->written)
		make_room(fetch);
	fetch->outcome.flush = demote && fetch->written && flush_is_due(cache);
	fetch->outcome.demoting = demote;
	fetch->outcome.acting = amp_cache_lately(cache, fetch->cgroup->last_demotion);
}
