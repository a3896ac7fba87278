// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Whether a partition's next pages leave early. */
#include "../portable.h"
#include "advice.h"
#include "room.h"
#include "trial.h"

/* A file speaks for itself from this share of the cache on. */
#define LARGE_FILE_SHARE	4
/* A scan that is costing hits gives way after this share of the cache. */
#define SHORT_RUN_SHARE		12

/*
 * While the oldest pages of a full cache are being asked for, each new page costs
 * a hit, and a scan gets less time to show that it earns any. Once it gives way,
 * that demand is out of sight, so it goes on until its own pages are reused.
 */
static bool scan_costs_hits(const struct amp_fetch *fetch, const struct amp_evidence *evidence)
{
	const struct amp_cache *cache = fetch->cache;
	u32 run = max_t(u32, amp_cache_capacity(cache) / SHORT_RUN_SHARE, AMP_ENOUGH_SAMPLES);

	if (cache->free > run || evidence->unanswered <= run ||
	    !amp_evidence_bears_out(evidence, AMP_PATTERN_ONESHOT))
		return false;
	if (fetch->partition->gives_way && evidence == &fetch->partition->evidence)
		return true;
	/* Unless pages from before the scan are still in use, the demand was earlier work's. */
	return amp_cache_in_demand(cache) && evidence->dry_run > run &&
	       amp_cache_reuse_spans(cache, fetch->partition->dry_since);
}

/*
 * Code that mixes loops, scans and skewed reads has no pattern. Yet if its pages mostly
 * come back too late, each should have to earn its stay. Not so while a loop or scan is giving
 * way, which may be why they are late; nor in a mapping, whose timely hits we do not see.
 */
static bool floods_itself(const struct amp_fetch *fetch, const struct amp_evidence *evidence)
{
	const struct amp_cache *cache = fetch->cache;

	return amp_evidence_returns_late(evidence) && !(fetch->sample->flags & AMP_SAMPLE_MAPPED) &&
	       amp_trial_goes_on(fetch, evidence) &&
	       (cache->last_demoter == fetch->partition->id ||
		cache->last_demoter == AMP_NO_PARTITION ||
		!amp_guard_answerable(&cache->guard, cache->clock));
}

/* By a scan, and by whatever has been fetching beside it, such as a second scan. */
static u32 room_taken(const struct amp_fetch *fetch, const struct amp_evidence *evidence)
{
	if (evidence != &fetch->partition->evidence)
		return evidence->unanswered;
	return max_t(u32, evidence->unanswered, fetch->cache->clock - fetch->partition->dry_since);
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
	if (pattern != AMP_PATTERN_LOOP &&
	    (floods_itself(fetch, evidence) || scan_costs_hits(fetch, evidence)))
		return AMP_PATTERN_ONESHOT;
	if (pattern == AMP_PATTERN_ONESHOT &&
	    !amp_cache_worth_protecting(fetch->cache, room_taken(fetch, evidence)))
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

static bool should_demote(struct amp_fetch *fetch, const struct amp_evidence *evidence,
			  enum amp_pattern pattern)
{
	if (pattern == AMP_PATTERN_DEFAULT)
		return false;

	if (pattern == AMP_PATTERN_LOOP ? amp_room_for_loop(fetch, evidence) :
					  amp_room_for_scan(fetch, evidence))
		return false;

	if (fetch->written)
		fetch->sample->flags |= AMP_SAMPLE_FLUSHED;
	amp_fetch_demote(fetch, fetch->sample);
	amp_fetch_gave_way(fetch, amp_evidence_period(evidence));
	return true;
}

static bool update_partition(struct amp_fetch *fetch)
{
	struct amp_partition *partition = fetch->partition;
	struct amp_file *file = fetch->file;
	bool overrides = file && file_overrides(fetch);
	const struct amp_evidence *evidence = overrides ? &file->evidence : &partition->evidence;
	enum amp_pattern pattern = AMP_PATTERN_DEFAULT;
	bool demote, on_trial;

	if (partition->rule == AMP_PATTERN_AUTO)
		partition->verdict = amp_evidence_verdict(&partition->evidence,
							  amp_cache_capacity(fetch->cache));
	if (amp_fetch_may_act(fetch))
		pattern = pattern_in_force(fetch, evidence);
	on_trial = pattern == AMP_PATTERN_ONESHOT && floods_itself(fetch, evidence);
	demote = should_demote(fetch, evidence, pattern);
	if (demote && on_trial)
		amp_trial_demoted(fetch);
	partition->counts.demoted += demote;
	if (file) {
		WRITE_ONCE(file->demoting, demote);
		WRITE_ONCE(file->overrides, overrides);
	}
	if (!overrides || !amp_evidence_fits_lru(evidence)) {
		partition->gives_way = !overrides && pattern != AMP_PATTERN_DEFAULT;
		WRITE_ONCE(partition->demoting, !overrides && demote);
	}
	return demote;
}

/* Only under pressure: otherwise a file may yet be overwritten or deleted in memory. */
static bool flush_is_due(struct amp_cache *cache)
{
	if (++cache->unflushed < amp_cache_flush_size(cache) ||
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
		amp_room_make(fetch);
	fetch->outcome.flush = demote && fetch->written && flush_is_due(cache);
	fetch->outcome.demoting = demote;
	fetch->outcome.acting = amp_cache_lately(cache, fetch->cgroup->last_demotion);
}
