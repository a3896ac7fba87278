// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * A cache follows its samples through three orders of eviction: ours, stock reclaim's,
 * and plain LRU. One of the first two is real, and model.c plays the other. So when we
 * act, the model shows what stock would have done. When we only observe, the same
 * decisions are carried out in the model, which then shows what acting would save.
 *
 * While the two cannot differ, the model follows the real evictions. It thus starts from
 * the truth, and its errors grow only while we act.
 */
#include "../portable.h"
#include "orders.h"
#include "score.h"

/* For a sample that gets (1) or loses (-1) these flags. */
static void count_idle(struct amp_engine *engine, struct amp_cache *cache,
		       const struct amp_sample *sample, u16 flags, int sign)
{
	struct amp_partition *owner;

	if (!amp_is_idle(flags))
		return;
	/* The count starts again when the partition does. */
	owner = amp_sample_partition(engine, cache, sample);
	if (owner && (sign > 0 || owner->worth.idle))
		owner->worth.idle += sign;
}

/* For a sample that is on none of the cache's own queues. */
void amp_orders_use(struct amp_engine *engine, struct amp_cache *cache, struct amp_sample *sample)
{
	count_idle(engine, cache, sample, sample->flags, -1);
	if (sample->flags & amp_cache_modelled(cache))
		amp_model_hit(&cache->model, &engine->samples, sample);
	else
		amp_model_add(&cache->model, &engine->samples, sample,
			      sample->flags & AMP_SAMPLE_WRITTEN);
	if (!(sample->flags & AMP_SAMPLE_IN_LRU))
		amp_cache_tick(cache);
	sample->stamp = cache->clock;
	sample->flags |= AMP_SAMPLE_ANYWHERE;
	amp_cache_link(cache, &engine->samples, sample);
}

static void count_out(struct amp_engine *engine, struct amp_cache *cache, struct amp_sample *sample,
		      u16 orders)
{
	count_idle(engine, cache, sample, sample->flags, -1);
	if (orders & AMP_SAMPLE_RESIDENT) {
		struct amp_cgroup *cgroup = amp_sample_cgroup(engine, cache, sample);

		/* The count starts again when the cgroup changes caches. */
		if (cgroup && cgroup->resident)
			cgroup->resident--;
	}
	if (orders & amp_cache_modelled(cache))
		amp_model_evict(&cache->model, &engine->samples, sample);
}

static void leave(struct amp_engine *engine, struct amp_cache *cache, struct amp_sample *sample,
		  u16 orders)
{
	u16 before = sample->flags, after = before & ~orders;

	count_out(engine, cache, sample, before & orders);
	count_idle(engine, cache, sample, after, 1);
	if (amp_is_near(before) && !amp_is_near(after))
		amp_score_aged_out(engine, cache, sample);

	amp_cache_reflag(cache, &engine->samples, sample, after);
	if (!(after & AMP_SAMPLE_ANYWHERE))
		amp_sample_make_shadow(sample);
}

/* Reclaim has really taken it. */
void amp_orders_evict(struct amp_engine *engine, struct amp_cache *cache, struct amp_sample *sample)
{
	amp_cache_note_eviction(cache, &engine->samples, sample);
	leave(engine, cache, sample, amp_cache_differs(cache) ? amp_cache_real(cache) :
				     AMP_SAMPLE_RESIDENT | AMP_SAMPLE_IN_STOCK);
}

void amp_orders_forget(struct amp_engine *engine, struct amp_cache *cache,
		       struct amp_sample *sample)
{
	count_out(engine, cache, sample, sample->flags);
	amp_cache_unlink(cache, &engine->samples, sample);
	amp_samples_remove(&engine->samples, sample);
}

/* Stock reclaim might swap to make room, but our order is never the cause of that. */
static u32 model_capacity(const struct amp_cache *cache)
{
	return cache->observing ? amp_cache_size(cache) + cache->unseen : amp_cache_capacity(cache);
}

/* Lets go of what the two orders that are not real would have evicted by now. */
void amp_orders_trim(struct amp_engine *engine, struct amp_cache *cache)
{
	struct amp_samples *samples = &engine->samples;
	u32 capacity = amp_cache_capacity(cache);

	for (int i = 0; i < AMP_MAX_STEPS && cache->lru.length > capacity; i++)
		leave(engine, cache, amp_queue_oldest(samples, &cache->lru), AMP_SAMPLE_IN_LRU);

	capacity = model_capacity(cache);
	for (int i = 0; i < AMP_MAX_STEPS && amp_model_size(&cache->model) > capacity; i++) {
		struct amp_sample *victim = amp_model_victim(&cache->model, samples);

		if (victim)
			leave(engine, cache, victim, amp_cache_modelled(cache));
	}
}
