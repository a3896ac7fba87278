// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Follows sampled pages through the cache, and turns what happens to them into
 * advice for the pages that are not sampled.
 *
 * Each cache keeps its samples in three orders (orders.c), which are compared at
 * each access (score.c). After each sampled fetch, the
 * partition's advice is worked out anew (advice.c), and holds until the next.
 */
#include "../portable.h"
#include "engine.h"
#include "orders.h"
#include "score.h"

/* Bounds the work that is done under a lock. */
#define MAX_FORGOTTEN		256

/* Accesses this close together are one visit, such as small reads of a page. */
#define SAME_VISIT_TICKS	2

/* A sample whose cache is locked. */
struct held {
	struct amp_sample *sample;
	struct amp_cache *cache;
	unsigned long flags;
};

static struct amp_cache *holder_of(struct amp_engine *engine, const struct amp_sample *sample)
{
	u16 holder = sample ? READ_ONCE(sample->holder) : 0;

	return holder & AMP_SAMPLE_HELD ? &engine->caches[holder & ~AMP_SAMPLE_HELD] : NULL;
}

static inline void unlock_sample(struct held *held)
{
	spin_unlock_irqrestore(&held->cache->lock, held->flags);
}

/* Fails, with nothing locked, unless a cache holds the sample. Inline, for sparse to follow. */
static inline bool lock_sample(struct amp_engine *engine, u64 key, struct held *held)
{
	for (;;) {
		held->sample = amp_samples_find(&engine->samples, key);
		held->cache = holder_of(engine, held->sample);
		if (!held->cache)
			return false;

		spin_lock_irqsave(&held->cache->lock, held->flags);
		if (holder_of(engine, held->sample) == held->cache &&
		    amp_sample_check(&engine->samples, held->sample) == amp_key_check(key))
			return true;
		unlock_sample(held);
	}
}

/* Whether another limit has come to bind the sample's cgroup. */
static inline bool has_moved(struct amp_engine *engine, const struct amp_cache *cache,
			     const struct amp_sample *sample)
{
	const struct amp_cgroup *cgroup = amp_cgroup_by_name(&engine->cgroups,
							     READ_ONCE(sample->cgroup));

	return READ_ONCE(cache->yielded) || (cgroup && READ_ONCE(cgroup->cache) != cache->index);
}

static bool hit_locked(struct amp_engine *engine, struct amp_cache *cache,
		       struct amp_sample *sample, bool mapped)
{
	if (has_moved(engine, cache, sample)) {
		amp_orders_forget(engine, cache, sample);
		return false;
	}
	if (!(sample->flags & AMP_SAMPLE_RESIDENT))
		return false;

	amp_score_access(engine, cache, sample, NULL);
	amp_cache_unlink(cache, &engine->samples, sample);
	sample->flags &= AMP_SAMPLE_QUEUES | AMP_SAMPLE_PINNED | AMP_SAMPLE_DIRTY |
			 AMP_SAMPLE_FLUSHED;
	sample->flags |= AMP_SAMPLE_REUSED | (mapped ? AMP_SAMPLE_MAPPED : 0);
	amp_orders_use(engine, cache, sample);
	amp_orders_trim(engine, cache);
	return true;
}

static noinline bool revisit(struct amp_engine *engine, u64 key, bool mapped)
{
	struct held held;
	bool known;

	if (!lock_sample(engine, key, &held))
		return false;
	known = hit_locked(engine, held.cache, held.sample, mapped);
	unlock_sample(&held);
	return known;
}

/**
 * amp_engine_hit() - Report an access to a sampled page.
 * @engine: The engine.
 * @key: The page's amp_sample_key().
 * @mapped: Whether the access was a page fault.
 *
 * Until its cache misses again, another hit on a page takes no lock.
 *
 * Return: false if the page was not known to be resident. The caller then finds
 * out who is using it, which is dearer, and calls amp_engine_fetch().
 */
bool amp_engine_hit(struct amp_engine *engine, u64 key, bool mapped)
{
	const struct amp_sample *sample = amp_samples_find(&engine->samples, key);
	const struct amp_cache *cache = holder_of(engine, sample);

	if (!cache || !(READ_ONCE(sample->flags) & AMP_SAMPLE_RESIDENT))
		return false;
	/* A race loses or repeats one hit. */
	if (data_race((u32)cache->clock - sample->stamp) <= SAME_VISIT_TICKS &&
	    !has_moved(engine, cache, sample) && (READ_ONCE(sample->flags) & amp_cache_real(cache)))
		return true;
	return revisit(engine, key, mapped);
}

/* Draws the lessons from the refault of a sample that this cache had. */
static void refault(struct amp_fetch *fetch)
{
	struct amp_sample *sample = fetch->sample;
	struct amp_cache *cache = fetch->cache;

	fetch->absence = (u32)cache->clock - sample->stamp;
	fetch->lost = sample->flags & AMP_SAMPLE_IN_LRU;
	fetch->outcome.backoff = amp_score_access(fetch->engine, cache, sample, fetch->partition);
	if (sample->flags & AMP_SAMPLE_ANYWHERE)
		amp_cache_unlink(cache, &fetch->engine->samples, sample);
}

/* Sets @fetch->sample, which is then on no queue. Returns false if the table has no room. */
static bool take_sample(struct amp_fetch *fetch, struct amp_sample *known, u64 key)
{
	struct amp_samples *samples = &fetch->engine->samples;
	u16 index = fetch->cache->index;
	u16 holder = known ? READ_ONCE(known->holder) : 0;

	if (known && (holder == (index | AMP_SAMPLE_HELD) ||
		      amp_sample_hold(samples, known, key, index))) {
		fetch->sample = known;
		if ((holder & ~AMP_SAMPLE_HELD) == index)
			refault(fetch);
		else
			known->evicted_at = 0;
		known->flags &= AMP_SAMPLE_QUEUES | AMP_SAMPLE_FLUSHED;
		known->flags |= AMP_SAMPLE_REUSED;
		return true;
	}
	fetch->sample = amp_samples_add(samples, key, index);
	return fetch->sample;
}

static void add_fetch(const struct amp_fetch *fetch, struct amp_evidence *evidence)
{
	amp_evidence_fetched(evidence, fetch->sample->flags & AMP_SAMPLE_REUSED,
			     amp_cache_capacity(fetch->cache));
}

static void charge_fetch(struct amp_fetch *fetch, const struct amp_user *user)
{
	struct amp_partition *partition = fetch->partition;
	struct amp_sample *sample = fetch->sample;

	fetch->cgroup->resident++;
	WRITE_ONCE(sample->cgroup, fetch->cgroup->name);
	sample->flags |= AMP_SAMPLE_PENDING;
	sample->partition = partition ? partition->id : AMP_NO_PARTITION;
	if (!partition)
		return;

	if (partition->rule == AMP_PATTERN_DEFAULT)
		sample->flags |= AMP_SAMPLE_PINNED;
	amp_partition_fetched(&fetch->engine->partitions, fetch->cache, partition);
	add_fetch(fetch, &partition->evidence);
	fetch->file = amp_file_get(&fetch->cache->files, partition->id, user->file);
	sample->file = fetch->file ? amp_file_id(fetch->file) : 0;
	if (fetch->file)
		add_fetch(fetch, &fetch->file->evidence);
}

static struct amp_file *file_of(struct amp_engine *engine, const struct amp_partition *partition,
				const struct amp_user *user)
{
	return amp_file_find(&engine->caches[READ_ONCE(partition->cache)].files,
			     READ_ONCE(partition->id), user->file);
}

/* For a sampled fetch that some table has no room for. No guard would be watching it. */
void amp_engine_decline(struct amp_engine *engine, const struct amp_user *user)
{
	struct amp_partition *partition;
	struct amp_file *file;

	atomic_long_inc(&engine->unmanaged);
	partition = amp_partition_find(&engine->partitions, user->context, user->cgroup);
	if (!partition)
		return;
	WRITE_ONCE(partition->demoting, false);
	file = file_of(engine, partition, user);
	if (file)
		WRITE_ONCE(file->demoting, false);
}

/* To us it is a fetch, but stock reclaim has seen the page used before. */
static void note_unseen_hit(struct amp_fetch *fetch)
{
	struct amp_cache *cache = fetch->cache;

	amp_model_hit(&cache->model, &fetch->engine->samples, fetch->sample);
	if (!fetch->partition || fetch->partition->verdict != AMP_PATTERN_LOOP)
		amp_cache_idle_hit(cache, &cache->unseen_worth);
}

static void fetch_locked(struct amp_fetch *fetch, u64 key, u64 place, const struct amp_user *user,
			 const struct amp_load *load)
{
	struct amp_engine *engine = fetch->engine;
	struct amp_sample *known = amp_samples_find(&engine->samples, key);
	struct amp_cache *holder = holder_of(engine, known), *cache = fetch->cache;

	/* Another CPU has reported it since our amp_engine_hit(). */
	if (holder && (holder != cache || (known->flags & AMP_SAMPLE_RESIDENT))) {
		fetch->outcome.acting = true;
		return;
	}

	fetch->cgroup = amp_cgroup_get(&engine->cgroups, cache, user->cgroup, user->handle);
	fetch->partition = fetch->cgroup ? amp_engine_partition(engine, cache, user) : NULL;
	/* What we keep of a file splits the requests for the rest; stock would make them whole. */
	if (fetch->partition && user->request_pages && !(known && fetch->partition->counts.demoted))
		amp_worth_requested(&fetch->partition->worth, user->request_pages);
	if (!fetch->cgroup || !take_sample(fetch, known, key)) {
		amp_engine_decline(engine, user);
		return;
	}

	amp_sample_set_place(fetch->sample, place);
	amp_cache_set_load(cache, load);
	fetch->sample->flags |= (user->mapped ? AMP_SAMPLE_MAPPED : 0) |
				(user->writing ? AMP_SAMPLE_WRITTEN | AMP_SAMPLE_DIRTY : 0);
	amp_orders_use(engine, cache, fetch->sample);
	charge_fetch(fetch, user);
	if (user->unseen)
		note_unseen_hit(fetch);
	amp_orders_trim(engine, cache);
	if (!(fetch->sample->flags & AMP_SAMPLE_RESIDENT) || user->hole)
		return;
	amp_advice_update(fetch);
	if (cache->observing)
		fetch->outcome = (struct amp_outcome){};
}

/* A page that is now charged under another limit is no refault under the old one. */
static noinline void leave_old_cache(struct amp_engine *engine, u64 key)
{
	struct held held;

	if (!lock_sample(engine, key, &held))
		return;
	if (!(held.sample->flags & AMP_SAMPLE_RESIDENT))
		amp_orders_forget(engine, held.cache, held.sample);
	unlock_sample(&held);
}

/**
 * amp_engine_fetch() - Report the first use of a sampled page since it came in.
 * @engine: The engine.
 * @cache: That of the limit which binds the page's cgroup.
 * @key: The page's amp_sample_key().
 * @place: Any number of up to 40 bits by which the caller can find the page again.
 * @user: Who is using it.
 * @load: The state of that limit.
 *
 * Return: what the caller should do about it.
 */
struct amp_outcome amp_engine_fetch(struct amp_engine *engine, struct amp_cache *cache, u64 key,
				    u64 place, const struct amp_user *user,
				    const struct amp_load *load)
{
	struct amp_fetch fetch = {
		.engine = engine,
		.cache = cache,
		.absence = U32_MAX,
		.written = user->writing,
	};
	const struct amp_cache *holder = holder_of(engine, amp_samples_find(&engine->samples, key));
	unsigned long flags;

	if (unlikely(holder && holder != cache))
		leave_old_cache(engine, key);
	spin_lock_irqsave(&cache->lock, flags);
	fetch_locked(&fetch, key, place, user, load);
	spin_unlock_irqrestore(&cache->lock, flags);
	return fetch.outcome;
}

/* Reports that a sampled page has been written back. */
void amp_engine_clean(struct amp_engine *engine, u64 key)
{
	struct held held;

	if (!lock_sample(engine, key, &held))
		return;
	amp_cache_reflag(held.cache, &engine->samples, held.sample,
			 held.sample->flags & ~AMP_SAMPLE_DIRTY);
	unlock_sample(&held);
}

/* Reports a sampled page's new place. */
void amp_engine_move(struct amp_engine *engine, u64 key, u64 place)
{
	struct held held;

	if (!lock_sample(engine, key, &held))
		return;
	amp_sample_set_place(held.sample, place);
	unlock_sample(&held);
}

/**
 * amp_engine_remove() - Report that a sampled page has left the cache.
 * @engine: The engine.
 * @key: The page's amp_sample_key().
 * @reclaimed: False if it was truncated or dropped, which any policy would suffer.
 */
void amp_engine_remove(struct amp_engine *engine, u64 key, bool reclaimed)
{
	struct held held;

	if (!lock_sample(engine, key, &held))
		return;
	if (held.sample->flags & amp_cache_real(held.cache)) {
		if (reclaimed) {
			amp_orders_evict(engine, held.cache, held.sample);
		} else {
			amp_score_deletion(engine, held.cache, held.sample);
			amp_orders_forget(engine, held.cache, held.sample);
		}
		amp_orders_trim(engine, held.cache);
	}
	unlock_sample(&held);
}

/* Gives a context that the policy names its partition, ahead of any sample. */
void amp_engine_enrol(struct amp_engine *engine, struct amp_cache *cache,
		      const struct amp_user *user)
{
	unsigned long flags;

	spin_lock_irqsave(&cache->lock, flags);
	amp_engine_partition(engine, cache, user);
	spin_unlock_irqrestore(&cache->lock, flags);
}

/**
 * amp_engine_renew() - Take a step towards giving a cache to another limit.
 * @engine: The engine.
 * @cache: Any but the machine's.
 * @inherit: Whether the limit succeeds the one that had it; see amp_cache_renew().
 *
 * Return: false if it still holds samples, and the call has to be repeated.
 */
bool amp_engine_renew(struct amp_engine *engine, struct amp_cache *cache, bool inherit)
{
	struct amp_sample *sample;
	unsigned long flags;

	spin_lock_irqsave(&cache->lock, flags);
	WRITE_ONCE(cache->yielded, true);
	sample = amp_cache_any_sample(cache, &engine->samples);
	for (unsigned int forgotten = 0; sample && forgotten < MAX_FORGOTTEN; forgotten++) {
		amp_orders_forget(engine, cache, sample);
		sample = amp_cache_any_sample(cache, &engine->samples);
	}
	if (!sample)
		amp_cache_renew(cache, inherit);
	spin_unlock_irqrestore(&cache->lock, flags);
	return !sample;
}

/**
 * amp_engine_advise() - Say where a page belongs at its first use.
 * @engine: The engine.
 * @user: Who is using it.
 * @advice: The answer.
 *
 * Context: Takes no lock. A race costs one page the wrong advice.
 * Return: false if the caller should call amp_engine_enrol() and ask again.
 */
bool amp_engine_advise(struct amp_engine *engine, const struct amp_user *user,
		       struct amp_advice *advice)
{
	const struct amp_partition *partition;
	const struct amp_file *file;

	partition = amp_partition_find(&engine->partitions, user->context, user->cgroup);
	if (!partition) {
		*advice = (struct amp_advice){ .partition = AMP_NO_PARTITION };
		return !user->context || !amp_policy_find(engine->policy, user->context);
	}

	file = file_of(engine, partition, user);
	advice->partition = READ_ONCE(partition->id);
	advice->demote = file && READ_ONCE(file->overrides) ? READ_ONCE(file->demoting) :
							      READ_ONCE(partition->demoting);
	advice->demote &= !engine->policy->observe;
	return true;
}
