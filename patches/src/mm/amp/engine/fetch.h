/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A sampled fetch, while it is being decided on. */
#ifndef _MM_AMP_FETCH_H
#define _MM_AMP_FETCH_H

#include "tables.h"

/* What follows from a sampled fetch. */
struct amp_outcome {
	bool acting;	/* some partition of this cgroup is being demoted */
	bool demoting;	/* this one is */
	bool backoff;	/* the guard has just stopped us */
	bool flush;	/* written pages should now be cleaned, so that they can leave */
	bool looping;	/* it is a loop that earns more than pages never seen in use */
	bool release;	/* this sample, and the pages that it stands for, should go: */
	u32 check;	/* its amp_key_check() */
	u64 place;
};

struct amp_fetch {
	struct amp_engine *engine;
	struct amp_cache *cache;
	struct amp_cgroup *cgroup;
	struct amp_sample *sample;
	struct amp_partition *partition;	/* NULL if it is left alone */
	struct amp_file *file;			/* NULL if the file has no evidence */
	u32 absence;				/* ticks since its last access, or U32_MAX */
	bool lost;				/* plain LRU would have hit */
	bool written;
	struct amp_outcome outcome;
};

static inline bool amp_fetch_may_act(const struct amp_fetch *fetch)
{
	return !amp_guard_backing_off(&fetch->cache->guard, fetch->cache->clock) &&
	       !amp_guard_backing_off(&fetch->cgroup->guard, fetch->cache->clock);
}

/* When observing, the model is the cache that we act on. */
static inline void amp_fetch_demote(struct amp_fetch *fetch, struct amp_sample *sample)
{
	sample->flags |= AMP_SAMPLE_DEMOTED;
	if (fetch->cache->observing)
		amp_model_demote(&fetch->cache->model, &fetch->engine->samples, sample);
}

/* The partition has given up pages, so that others stay; that may show for @period. */
static inline void amp_fetch_gave_way(struct amp_fetch *fetch, u32 period)
{
	struct amp_cache *cache = fetch->cache;

	cache->last_demotion = cache->clock;
	cache->last_demoter = fetch->partition->id;
	fetch->cgroup->last_demotion = cache->clock;
	amp_guard_acted(&cache->guard, cache->clock, period, amp_cache_capacity(cache));
}

#endif /* _MM_AMP_FETCH_H */
