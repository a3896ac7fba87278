// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Follows sampled pages through the cache, and turns what happens to them into
 * advice for the pages that are not sampled.
 *
 * Each cache replays its samples through a plain LRU of its own size. Comparing
 * that with what is really resident gives the detector its evidence (evidence.c),
 * the guard its score (guard.c) and loops their size (advice.c). After each
 * sampled fetch, the partition's advice is worked out anew and holds until the next.
 */
#include "../portable.h"
#include "advice.h"

#define MIN_SHIFT		5
#define BASE_SAMPLES		(1 << 15)
#define PAGES_PER_SAMPLE	24
#define MAX_SAMPLES		(1 << 26)
/* The longest loop that the table must be able to see, in times the memory. */
#define LONGEST_LOOP		5

#define CACHE_WAYS		8
/* Bound the work that is done under the caller's lock. */
#define MAX_SAMPLES_DISPLACED	256
#define MAX_TRIMMED		16

/* Accesses this close together are one visit, such as small reads of a page. */
#define SAME_VISIT_TICKS	2
#define PREDICTION_ONE		1024

static u32 table_size(u64 memory_pages)
{
	return min_t(u64, BASE_SAMPLES + memory_pages / PAGES_PER_SAMPLE, MAX_SAMPLES);
}

size_t amp_engine_bytes(u64 memory_pages)
{
	return sizeof(struct amp_engine) + amp_samples_bytes(table_size(memory_pages));
}

/* @zeroed has amp_engine_bytes(); @policy must outlive the engine. */
struct amp_engine *amp_engine_init(void *zeroed, u64 memory_pages,
				   const struct amp_policy *policy)
{
	struct amp_engine *engine = zeroed;
	u64 size = table_size(memory_pages);

	amp_samples_init(&engine->samples, engine + 1, size);
	engine->policy = policy;
	engine->shift = MIN_SHIFT;
	while (size << engine->shift < LONGEST_LOOP * memory_pages)
		engine->shift++;
	return engine;
}

static struct amp_cache *cache_set(struct amp_engine *engine, u64 cgroup)
{
	return &engine->caches[(amp_mix(cgroup, 0) >> 48) % (AMP_NR_CACHES / CACHE_WAYS) *
				CACHE_WAYS];
}

struct amp_cache *amp_engine_cache(struct amp_engine *engine, u64 cgroup)
{
	struct amp_cache *set = cache_set(engine, cgroup);

	for (unsigned int way = 0; way < CACHE_WAYS; way++)
		if (set[way].cgroup == cgroup)
			return &set[way];
	return NULL;
}

static u32 cache_weight(const struct amp_cache *cache)
{
	return !!cache->cgroup + cache->lru.length + cache->kept.length;
}

/* Returns NULL when busy cgroups fill the set; this one then stays stock. */
static struct amp_cache *get_cache(struct amp_engine *engine, u64 cgroup)
{
	struct amp_cache *cache = amp_engine_cache(engine, cgroup);
	struct amp_cache *set;

	if (cache)
		return cache;

	set = cache_set(engine, cgroup);
	cache = set;
	for (unsigned int way = 1; way < CACHE_WAYS; way++)
		if (cache_weight(&set[way]) < cache_weight(cache))
			cache = &set[way];
	if (cache_weight(cache) > MAX_SAMPLES_DISPLACED)
		return NULL;

	amp_cache_empty(cache, &engine->samples);
	*cache = (struct amp_cache){ .cgroup = cgroup, .clock = cache->clock };
	return cache;
}

static struct amp_partition *owner_of(struct amp_engine *engine, const struct amp_sample *sample)
{
	return amp_partition_by_id(&engine->partitions, sample->partition);
}

static void add_saving(struct amp_engine *engine, struct amp_cache *cache,
		       struct amp_partition *partition, int samples)
{
	engine->saved += samples;
	cache->saved += samples;
	if (partition)
		partition->counts.saved += samples;
}

/* Scores an access against what plain LRU would have made of it. */
static void keep_score(struct amp_engine *engine, struct amp_cache *cache,
		       const struct amp_sample *sample)
{
	bool hit = sample->flags & AMP_SAMPLE_RESIDENT;
	bool lru_hit = sample->flags & AMP_SAMPLE_IN_LRU;
	u32 capacity;

	if (hit == lru_hit)
		return;
	if (!amp_guard_answerable(&cache->guard, cache->clock)) {
		amp_cache_score_reclaim(cache, hit);
		return;
	}

	add_saving(engine, cache, owner_of(engine, sample), hit ? 1 : -1);
	capacity = amp_cache_capacity(cache);
	if (hit)
		amp_guard_won(&cache->guard, capacity);
	else
		engine->backoffs += amp_guard_lost(&cache->guard, cache->clock, capacity);
}

/* A loop that kept its pages would hit as often as the cache goes into its length. */
static void predict_saving(struct amp_engine *engine, struct amp_cache *cache,
			   struct amp_partition *partition, u32 age)
{
	u32 length = max_t(u32, max(age, cache->resident), 1);

	engine->predicted += (u64)PREDICTION_ONE * cache->resident / length;
	if (engine->predicted >= PREDICTION_ONE) {
		engine->predicted -= PREDICTION_ONE;
		add_saving(engine, cache, partition, 1);
	}
}

static void note_first_reuse(struct amp_engine *engine, struct amp_cache *cache,
			     const struct amp_sample *sample)
{
	struct amp_file *file = amp_file_by_id(&engine->partitions, sample->file);
	struct amp_partition *partition = owner_of(engine, sample);
	bool near = sample->flags & AMP_SAMPLE_IN_LRU;
	u32 capacity = amp_cache_capacity(cache);
	u32 now = cache->clock;

	if (!partition || partition->cgroup != cache->cgroup)
		return;

	amp_evidence_reused(&partition->evidence, sample->stamp, now, near, capacity);
	if (file)
		amp_evidence_reused(&file->evidence, sample->stamp, now, near, capacity);
	if (near)
		partition->counts.near++;
	else
		partition->counts.returned++;

	if (engine->policy->observe && partition->verdict == AMP_PATTERN_LOOP &&
	    !(sample->flags & (AMP_SAMPLE_IN_LRU | AMP_SAMPLE_RESIDENT)))
		predict_saving(engine, cache, partition, now - sample->stamp);
}

/* Whether an access to @sample shows that the oldest pages in the cache will be needed. */
static bool shows_demand(struct amp_engine *engine, struct amp_cache *cache,
			 const struct amp_sample *sample)
{
	const struct amp_partition *partition = owner_of(engine, sample);

	if (sample->flags & AMP_SAMPLE_IN_LRU)
		return amp_cache_is_cold(cache, &engine->samples, sample);

	/* Other code is going over what a finished scan read, and will come to what is left. */
	return (sample->flags & AMP_SAMPLE_PENDING) && partition && !partition->demoting &&
	       amp_evidence_in_order(&partition->evidence);
}

/* Draws the lessons from an access to a known sample, and unlinks it. */
static void revisit(struct amp_engine *engine, struct amp_sample *sample)
{
	struct amp_cache *cache = &engine->caches[sample->cache];

	keep_score(engine, cache, sample);
	if (sample->flags & AMP_SAMPLE_PENDING)
		note_first_reuse(engine, cache, sample);
	if (sample->flags & AMP_SAMPLE_STALE)
		amp_cache_note_stale_reuse(cache, sample);
	if (shows_demand(engine, cache, sample))
		amp_cache_note_demand(cache);
	amp_cache_unlink(cache, &engine->samples, sample);
	sample->flags = (sample->flags & AMP_SAMPLE_IN_LRU) | AMP_SAMPLE_REUSED;
}

/* Lets go of what plain LRU would have evicted by now. */
static void trim_lru(struct amp_engine *engine, struct amp_cache *cache)
{
	for (unsigned int trimmed = 0; trimmed < MAX_TRIMMED; trimmed++) {
		struct amp_sample *sample;
		struct amp_partition *partition;
		struct amp_file *file;

		if (cache->lru.length <= amp_cache_capacity(cache))
			return;

		sample = amp_queue_oldest(&engine->samples, &cache->lru);
		amp_cache_unlink(cache, &engine->samples, sample);
		sample->flags &= ~AMP_SAMPLE_IN_LRU;
		amp_cache_link(cache, &engine->samples, sample);

		partition = owner_of(engine, sample);
		if (!partition || !(sample->flags & AMP_SAMPLE_PENDING))
			continue;
		partition->counts.far++;
		amp_evidence_left_lru(&partition->evidence);
		file = amp_file_by_id(&engine->partitions, sample->file);
		if (file)
			amp_evidence_left_lru(&file->evidence);
	}
}

static void make_newest(struct amp_engine *engine, struct amp_cache *cache,
			struct amp_sample *sample, bool mapped)
{
	if (!(sample->flags & AMP_SAMPLE_IN_LRU))
		amp_cache_tick(cache);
	sample->stamp = cache->clock;
	sample->cache = cache - engine->caches;
	sample->flags |= AMP_SAMPLE_RESIDENT | AMP_SAMPLE_IN_LRU;
	if (mapped)
		sample->flags |= AMP_SAMPLE_MAPPED;
	amp_cache_link(cache, &engine->samples, sample);
	trim_lru(engine, cache);
}

/**
 * amp_engine_hit() - Report an access to a sampled page.
 * @engine: The engine.
 * @key: The page's amp_sample_key().
 * @mapped: Whether the access was a page fault.
 *
 * Return: false if the page was not known to be resident. The caller then finds
 * out who is using it, which is dearer, and calls amp_engine_fetch().
 */
bool amp_engine_hit(struct amp_engine *engine, u32 key, bool mapped)
{
	struct amp_sample *sample = amp_samples_find(&engine->samples, key);
	struct amp_cache *cache;

	if (!sample || !(sample->flags & AMP_SAMPLE_RESIDENT))
		return false;

	cache = &engine->caches[sample->cache];
	if ((u32)cache->clock - sample->stamp <= SAME_VISIT_TICKS)
		return true;

	revisit(engine, sample);
	make_newest(engine, cache, sample, mapped);
	return true;
}

/* Returns NULL for a context that is to be left alone. */
static struct amp_partition *get_partition(struct amp_engine *engine, const struct amp_user *user)
{
	struct amp_partition *partition = amp_partition_find(&engine->partitions, user->context, user->cgroup);
	const struct amp_policy *policy = engine->policy;
	const struct amp_context_rule *rule;

	if (partition || !user->context)
		return partition;

	rule = amp_policy_find(policy, user->context);
	if (rule)
		engine->rule_matched[rule - policy->rules] = true;
	else if (policy->unlisted == AMP_PATTERN_DEFAULT)
		return NULL;

	partition = amp_partition_add(&engine->partitions, user->context, user->cgroup,
				rule ? rule->pattern : policy->unlisted);
	if (user->comm)
		memcpy(partition->comm, user->comm, AMP_COMM_SIZE - 1);
	return partition;
}

/* Gives a context that the policy names its partition, ahead of any sample. */
void amp_engine_enrol(struct amp_engine *engine, const struct amp_user *user)
{
	get_partition(engine, user);
}

static void charge_fetch(struct amp_fetch *fetch, const struct amp_user *user, bool seen_before)
{
	struct amp_sample *sample = fetch->sample;
	struct amp_engine *engine = fetch->engine;
	struct amp_partition *partition = get_partition(engine, user);
	u32 capacity = amp_cache_capacity(fetch->cache);

	sample->flags |= AMP_SAMPLE_PENDING;
	sample->partition = partition ? partition->id : AMP_NO_PARTITION;
	if (!partition)
		return;

	fetch->partition = partition;
	fetch->file = amp_file_get(&engine->partitions, partition, user->file);
	sample->file = amp_file_id(fetch->file);
	partition->last_fetch = engine->partitions.clock;
	partition->counts.fetched++;
	amp_evidence_fetched(&partition->evidence, seen_before, capacity);
	amp_evidence_fetched(&fetch->file->evidence, seen_before, capacity);
	if (seen_before && !fetch->lost) {
		amp_evidence_refetched(&partition->evidence);
		amp_evidence_refetched(&fetch->file->evidence);
	}
}

/* With the tables full, no guard would be watching. */
static struct amp_outcome stop_demoting(struct amp_engine *engine, const struct amp_user *user)
{
	struct amp_partition *partition = amp_partition_find(&engine->partitions, user->context, user->cgroup);
	struct amp_file *file = partition ? amp_file_find(&engine->partitions, partition, user->file) : NULL;

	if (partition)
		WRITE_ONCE(partition->demoting, false);
	if (file)
		WRITE_ONCE(file->demoting, false);
	return (struct amp_outcome){ .acting = false };
}

/**
 * amp_engine_fetch() - Report the first use of a sampled page since it came in.
 * @engine: The engine.
 * @key: The page's amp_sample_key().
 * @place: Any number by which the caller can find the page again.
 * @user: Who is using it.
 * @load: What the page's cgroup holds.
 *
 * Return: what the caller should do about it.
 */
struct amp_outcome amp_engine_fetch(struct amp_engine *engine, u32 key, u32 place,
				    const struct amp_user *user, const struct amp_load *load)
{
	struct amp_cache *cache = get_cache(engine, user->cgroup);
	struct amp_fetch fetch = { .engine = engine, .cache = cache, .written = user->writing };
	struct amp_sample *sample = amp_samples_find(&engine->samples, key);

	if (!cache)
		return stop_demoting(engine, user);
	/* Another CPU may have reported it since our amp_engine_hit(). */
	if (sample && (sample->flags & AMP_SAMPLE_RESIDENT))
		return (struct amp_outcome){ .acting = true };

	fetch.absence = sample ? (u32)cache->clock - sample->stamp : U32_MAX;
	if (sample) {
		u64 backoffs = engine->backoffs;

		revisit(engine, sample);
		fetch.outcome.backoff = engine->backoffs != backoffs;
		if (cache != &engine->caches[sample->cache])
			sample->flags &= ~AMP_SAMPLE_IN_LRU;
		fetch.lost = sample->flags & AMP_SAMPLE_IN_LRU;
	} else {
		sample = amp_samples_add(&engine->samples, key);
		if (!sample)
			return stop_demoting(engine, user);
	}

	sample->place = place;
	WRITE_ONCE(engine->partitions.clock, engine->partitions.clock + 1);
	amp_cache_set_load(cache, load);
	make_newest(engine, cache, sample, user->mapped);
	fetch.sample = sample;
	charge_fetch(&fetch, user, sample->flags & AMP_SAMPLE_REUSED);
	amp_advice_update(&fetch);
	return fetch.outcome;
}

/* Reports that a sampled page has been written back. */
void amp_engine_clean(struct amp_engine *engine, u32 key)
{
	struct amp_sample *sample = amp_samples_find(&engine->samples, key);

	if (sample)
		amp_cache_reflag(&engine->caches[sample->cache], sample,
				  sample->flags & ~AMP_SAMPLE_DIRTY);
}

/* Reports a sampled page's new place. */
void amp_engine_move(struct amp_engine *engine, u32 key, u32 place)
{
	struct amp_sample *sample = amp_samples_find(&engine->samples, key);

	if (sample)
		sample->place = place;
}

/**
 * amp_engine_remove() - Report that a sampled page has left the cache.
 * @engine: The engine.
 * @key: The page's amp_sample_key().
 * @reclaimed: False if it was truncated or dropped, which any policy would suffer.
 */
void amp_engine_remove(struct amp_engine *engine, u32 key, bool reclaimed)
{
	struct amp_sample *sample = amp_samples_find(&engine->samples, key);
	struct amp_cache *cache;

	if (!sample || !(sample->flags & AMP_SAMPLE_RESIDENT))
		return;

	cache = &engine->caches[sample->cache];
	if (reclaimed)
		amp_cache_note_eviction(cache, &engine->samples, sample);

	if (reclaimed && (sample->flags & AMP_SAMPLE_IN_LRU)) {
		/* It keeps its place in the LRU that we compare with. */
		amp_cache_reflag(cache, sample, sample->flags & ~AMP_SAMPLE_RESIDENT);
	} else {
		amp_cache_unlink(cache, &engine->samples, sample);
		sample->flags &= ~AMP_SAMPLE_RESIDENT;
		if (reclaimed)
			amp_cache_link(cache, &engine->samples, sample);
		else
			amp_samples_remove(&engine->samples, sample);
	}
	trim_lru(engine, cache);
}

/**
 * amp_engine_advise() - Say where a page belongs at its first use.
 * @engine: The engine.
 * @user: Who is using it.
 * @advice: The answer.
 *
 * Context: Needs no serialization. A race costs one page the wrong advice.
 * Return: false if the caller should call amp_engine_enrol() and ask again.
 */
bool amp_engine_advise(struct amp_engine *engine, const struct amp_user *user,
		       struct amp_advice *advice)
{
	struct amp_partition *partition = amp_partition_find(&engine->partitions, user->context, user->cgroup);
	const struct amp_file *file;

	if (!partition) {
		*advice = (struct amp_advice){ .partition = AMP_NO_PARTITION };
		return !user->context || !amp_policy_find(engine->policy, user->context);
	}

	file = amp_file_find(&engine->partitions, partition, user->file);
	advice->partition = READ_ONCE(partition->id);
	advice->demote = file && READ_ONCE(file->overrides) ? READ_ONCE(file->demoting) :
							      READ_ONCE(partition->demoting);
	return true;
}
