// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Compares what became of a sample with what plain LRU would have made of it. That gives
 * the detector its evidence (evidence.c) and the guard its score (guard.c).
 */
#include "../portable.h"
#include "score.h"

#define PREDICTION_ONE		1024

/* A sample, and those who answer for it; @partition and @cgroup may be NULL. */
struct lesson {
	const struct amp_sample *sample;
	struct amp_cache *cache;
	struct amp_partition *partition;
	struct amp_cgroup *cgroup;
};

static void add_saving(const struct lesson *lesson, int samples)
{
	lesson->cache->saved += samples;
	if (lesson->cgroup)
		lesson->cgroup->saved += samples;
	if (lesson->partition)
		lesson->partition->counts.saved += samples;
}

static void score_win(const struct lesson *lesson)
{
	u32 capacity = amp_cache_capacity(lesson->cache);

	add_saving(lesson, 1);
	amp_guard_won(&lesson->cache->guard, capacity);
	if (lesson->cgroup)
		amp_guard_won(&lesson->cgroup->guard, capacity);
}

static bool score_loss(const struct lesson *lesson)
{
	struct amp_cache *cache = lesson->cache;
	u32 capacity = amp_cache_capacity(cache);
	bool backoff = amp_guard_lost(&cache->guard, cache->clock, capacity);

	add_saving(lesson, -1);
	if (lesson->cgroup)
		backoff |= amp_guard_lost(&lesson->cgroup->guard, cache->clock, capacity);
	cache->backoffs += backoff;
	return backoff;
}

static bool keep_score(const struct lesson *lesson)
{
	bool hit = lesson->sample->flags & AMP_SAMPLE_RESIDENT;
	bool lru_hit = lesson->sample->flags & AMP_SAMPLE_IN_LRU;
	struct amp_cache *cache = lesson->cache;

	if (hit == lru_hit)
		return false;
	if (!amp_guard_answerable(&cache->guard, cache->clock))
		amp_cache_score_reclaim(cache, hit);
	else if (hit)
		score_win(lesson);
	else
		return score_loss(lesson);
	return false;
}

/* A loop that kept its pages would hit as often as the cache goes into its length. */
static void predict_saving(const struct lesson *lesson)
{
	struct amp_cache *cache = lesson->cache;
	u32 age = (u32)cache->clock - lesson->sample->stamp;
	u32 length = max_t(u32, max(age, cache->resident), 1);

	cache->predicted += (u64)PREDICTION_ONE * cache->resident / length;
	if (cache->predicted >= PREDICTION_ONE) {
		cache->predicted -= PREDICTION_ONE;
		add_saving(lesson, 1);
	}
}

static void add_reuse(const struct lesson *lesson, struct amp_evidence *evidence)
{
	amp_evidence_reused(evidence, lesson->sample->stamp, lesson->cache->clock,
			    lesson->sample->flags & AMP_SAMPLE_IN_LRU,
			    amp_cache_capacity(lesson->cache));
}

static void note_first_reuse(const struct lesson *lesson, struct amp_partition *fetcher,
			     bool observing)
{
	struct amp_file *file = amp_file_by_id(&lesson->cache->files, lesson->sample->file);
	struct amp_partition *partition = lesson->partition;
	u16 flags = lesson->sample->flags;

	add_reuse(lesson, &partition->evidence);
	if (file)
		add_reuse(lesson, &file->evidence);
	/* The same code is making the next pass from another cgroup. */
	if (fetcher && fetcher != partition && fetcher->context == partition->context)
		add_reuse(lesson, &fetcher->evidence);

	if (flags & AMP_SAMPLE_IN_LRU)
		partition->counts.near++;
	else
		partition->counts.returned++;

	if (observing && partition->verdict == AMP_PATTERN_LOOP &&
	    !(flags & (AMP_SAMPLE_IN_LRU | AMP_SAMPLE_RESIDENT)))
		predict_saving(lesson);
}

/* Whether the access shows that the oldest pages in the cache will be needed. */
static bool shows_demand(const struct lesson *lesson, const struct amp_samples *samples)
{
	const struct amp_partition *partition = lesson->partition;
	const struct amp_sample *sample = lesson->sample;

	if (sample->flags & AMP_SAMPLE_IN_LRU)
		return amp_cache_is_cold(lesson->cache, samples, sample);

	/* Other code is going over what a finished scan read, and will come to what is left. */
	return (sample->flags & AMP_SAMPLE_PENDING) && partition && !partition->demoting &&
	       amp_evidence_in_order(&partition->evidence);
}

/* @fetcher is the partition that has refaulted it, if any. Returns true if a back-off starts. */
bool amp_score_access(struct amp_engine *engine, struct amp_cache *cache,
		      const struct amp_sample *sample, struct amp_partition *fetcher)
{
	const struct lesson lesson = {
		.sample = sample,
		.cache = cache,
		.partition = amp_sample_partition(engine, cache, sample),
		.cgroup = amp_sample_cgroup(engine, cache, sample),
	};
	bool backoff = keep_score(&lesson);

	if (lesson.partition && (sample->flags & AMP_SAMPLE_PENDING))
		note_first_reuse(&lesson, fetcher, engine->policy->observe);
	if (sample->flags & AMP_SAMPLE_STALE)
		amp_cache_note_stale_reuse(cache, sample);
	if (shows_demand(&lesson, &engine->samples))
		amp_cache_note_demand(cache);
	return backoff;
}

/* Plain LRU would have evicted @sample by now. */
void amp_score_lru_eviction(struct amp_engine *engine, struct amp_cache *cache,
			    const struct amp_sample *sample)
{
	struct amp_partition *partition;
	struct amp_file *file;

	if (!(sample->flags & AMP_SAMPLE_PENDING))
		return;
	partition = amp_sample_partition(engine, cache, sample);
	if (!partition)
		return;

	partition->counts.far++;
	amp_evidence_left_lru(&partition->evidence);
	file = amp_file_by_id(&cache->files, sample->file);
	if (file)
		amp_evidence_left_lru(&file->evidence);
}
