// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Compares what became of a sample in the three orders. Plain LRU gives the detector its
 * evidence (evidence.c), and stock reclaim gives the guard its score (guard.c).
 */
#include "../portable.h"
#include "score.h"
#include "trial.h"

/* A sample, and those who answer for it; @partition and @cgroup may be NULL. */
struct lesson {
	const struct amp_sample *sample;
	struct amp_cache *cache;
	struct amp_partition *partition;
	struct amp_cgroup *cgroup;
};

static void add_saving(const struct lesson *lesson, const struct amp_saving *saving)
{
	amp_saving_add(&lesson->cache->saved, saving);
	if (lesson->cgroup)
		amp_saving_add(&lesson->cgroup->saved, saving);
	if (!lesson->partition)
		return;
	amp_saving_add(&lesson->partition->counts.saved, saving);
	amp_trial_saved(lesson->cache, lesson->partition, saving->reads);
}

static void score_win(const struct lesson *lesson, u32 cost)
{
	u32 capacity = amp_cache_capacity(lesson->cache);

	amp_guard_won(&lesson->cache->guard, cost, capacity);
	if (lesson->cgroup)
		amp_guard_won(&lesson->cgroup->guard, cost, capacity);
}

static bool score_loss(const struct lesson *lesson, u32 cost)
{
	struct amp_cache *cache = lesson->cache;
	u32 capacity = amp_cache_capacity(cache);
	bool backoff = amp_guard_lost(&cache->guard, cost, cache->clock, capacity);

	if (lesson->cgroup)
		backoff |= amp_guard_lost(&lesson->cgroup->guard, cost, cache->clock, capacity);
	cache->backoffs += backoff;
	return backoff;
}

static u32 request_parts(const struct amp_partition *partition)
{
	return partition ? partition->worth.request_parts : 0;
}

/* A hit has no context, so it is priced as the page's last fetch. */
static bool score_read(const struct lesson *lesson, const struct amp_partition *fetcher)
{
	bool hit = lesson->sample->flags & AMP_SAMPLE_RESIDENT;
	s64 parts = request_parts(fetcher ?: lesson->partition);

	if (hit == !!(lesson->sample->flags & AMP_SAMPLE_IN_STOCK))
		return false;
	if (!hit) {
		add_saving(lesson, &(struct amp_saving){ .reads = -1, .request_parts = -parts });
		return score_loss(lesson, amp_page_cost(parts));
	}
	add_saving(lesson, &(struct amp_saving){ .reads = 1, .request_parts = parts });
	score_win(lesson, amp_page_cost(parts));
	return false;
}

static void score_reclaim(const struct lesson *lesson)
{
	bool hit = lesson->sample->flags & AMP_SAMPLE_RESIDENT;
	struct amp_cache *cache = lesson->cache;

	if (hit != !!(lesson->sample->flags & AMP_SAMPLE_IN_LRU) &&
	    !amp_guard_answerable(&cache->guard, cache->clock))
		amp_cache_score_reclaim(cache, hit);
}

static void add_reuse(const struct lesson *lesson, struct amp_evidence *evidence)
{
	amp_evidence_reused(evidence, lesson->sample->stamp, lesson->cache->clock,
			    amp_is_near(lesson->sample->flags),
			    amp_cache_capacity(lesson->cache));
}

static void note_first_reuse(const struct lesson *lesson, struct amp_partition *fetcher)
{
	struct amp_file *file = amp_file_by_id(&lesson->cache->files, lesson->sample->file);
	struct amp_partition *partition = lesson->partition;

	add_reuse(lesson, &partition->evidence);
	if (file)
		add_reuse(lesson, &file->evidence);
	/* The same code is making the next pass from another cgroup. */
	if (fetcher && fetcher != partition && fetcher->context == partition->context)
		add_reuse(lesson, &fetcher->evidence);

	if (amp_is_near(lesson->sample->flags))
		partition->counts.near++;
	else
		partition->counts.returned++;
}

/* Whether the access shows that the oldest pages in the cache will be needed. */
static bool shows_demand(const struct lesson *lesson, const struct amp_samples *samples)
{
	const struct amp_partition *partition = lesson->partition;
	const struct amp_sample *sample = lesson->sample;

	if (sample->flags & AMP_SAMPLE_IN_LRU)
		return amp_cache_is_cold(lesson->cache, samples, sample);

	/* Other code is going over what a finished scan read, and will come to what is left. */
	return (sample->flags & AMP_SAMPLE_PENDING) && partition && !partition->gives_way &&
	       amp_evidence_in_order(&partition->evidence);
}

static struct lesson lesson_of(struct amp_engine *engine, struct amp_cache *cache,
			       const struct amp_sample *sample)
{
	return (struct lesson){
		.sample = sample,
		.cache = cache,
		.partition = amp_sample_partition(engine, cache, sample),
		.cgroup = amp_sample_cgroup(engine, cache, sample),
	};
}

/* @fetcher is the partition that has refaulted it, if any. Returns true if a back-off starts. */
bool amp_score_access(struct amp_engine *engine, struct amp_cache *cache,
		      const struct amp_sample *sample, struct amp_partition *fetcher)
{
	const struct lesson lesson = lesson_of(engine, cache, sample);
	bool backoff = amp_cache_differs(cache) && score_read(&lesson, fetcher);

	score_reclaim(&lesson);
	cache->last_reuse = cache->clock;
	cache->last_reuse_age = cache->last_reuse - sample->stamp;
	if (lesson.partition && (sample->flags & AMP_SAMPLE_PENDING))
		note_first_reuse(&lesson, fetcher);
	if (lesson.partition && amp_is_idle(sample->flags))
		amp_cache_idle_hit(cache, &lesson.partition->worth);
	if (shows_demand(&lesson, &engine->samples))
		amp_cache_note_demand(cache);
	return backoff;
}

/* A reuse of @sample would no longer be near. */
void amp_score_aged_out(struct amp_engine *engine, struct amp_cache *cache,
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
	amp_evidence_aged_out(&partition->evidence);
	file = amp_file_by_id(&cache->files, sample->file);
	if (file)
		amp_evidence_aged_out(&file->evidence);
}

/* A page that is deleted while it is dirty is never written. */
void amp_score_deletion(struct amp_engine *engine, struct amp_cache *cache,
			const struct amp_sample *sample)
{
	const struct lesson lesson = lesson_of(engine, cache, sample);
	bool dirty = sample->flags & AMP_SAMPLE_DIRTY;
	u16 both = AMP_SAMPLE_FLUSHED | AMP_SAMPLE_IN_STOCK;

	if (lesson.partition && amp_is_near(sample->flags))
		amp_evidence_deleted(&lesson.partition->evidence);

	if ((sample->flags & both) == both && dirty == cache->observing) {
		add_saving(&lesson, &(struct amp_saving){ .writes = -1 });
		score_loss(&lesson, amp_page_cost(request_parts(lesson.partition)));
	} else if (dirty && !(sample->flags & AMP_SAMPLE_IN_STOCK) && amp_cache_differs(cache)) {
		add_saving(&lesson, &(struct amp_saving){ .writes = 1 });
	}
}
