/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One fetch, stopped before anything is decided, so that a test can set one condition at a
 * time. SCAN is fetching into a full cache, whose only idle page is OTHER's, in another cgroup.
 */
#ifndef _MM_AMP_TESTS_ENGINE_STAGE_H
#define _MM_AMP_TESTS_ENGINE_STAGE_H

#include "engine_evidence.h"

struct stage {
	struct amp_fetch fetch;
	struct amp_cache *cache;
	struct amp_partition *fetcher;
	struct amp_sample *idle;
	struct amp_partition *owner;
	struct amp_cgroup *neighbour;
};

/* The engine asserts that its callers hold the cache's lock. */
#define with_lock(cache, call) ({				\
	spinlock_t *held = &(cache)->lock;			\
	unsigned long flags;					\
	bool result;						\
								\
	spin_lock_irqsave(held, flags);				\
	result = (call);					\
	spin_unlock_irqrestore(held, flags);			\
	result;							\
})

/* Any earlier stage of this test is gone. */
static inline struct stage new_stage(struct kunit *test)
{
	struct amp_engine *engine;
	struct stage stage = {};
	struct model *model;

	model_exit(test);
	test->priv = NULL;
	KUNIT_ASSERT_EQ(test, model_init(test), 0);
	model = test->priv;
	engine = model->engine;

	model->cgroup = CGROUP + 1;
	touch(model, OTHER, 0);
	list_del_init(&model->pages[0]);
	stage.idle = amp_samples_find(&engine->samples, key_of(0));
	stage.owner = partition_of(model, OTHER);
	stage.neighbour = amp_cgroup_find(&engine->cgroups, model->cgroup);

	model->cgroup = CGROUP;
	loop(model, 0, 1, 2 * CACHE + 2, 1);
	touch(model, SCAN, FILE_PAGES);
	stage.cache = model->cache;
	stage.cache->hand = 0;
	stage.fetcher = partition_of(model, SCAN);
	stage.fetch = (struct amp_fetch){
		.engine = engine,
		.cache = model->cache,
		.cgroup = amp_cgroup_find(&engine->cgroups, CGROUP),
		.sample = amp_samples_find(&engine->samples, key_of(FILE_PAGES)),
		.partition = stage.fetcher,
		.absence = U32_MAX,
	};
	return stage;
}

/* As after a demotion. */
static inline void make_answerable(struct stage *stage)
{
	amp_guard_acted(&stage->cache->guard, stage->cache->clock, 0, CACHE);
}

static inline void raise_demand(struct stage *stage)
{
	while (!amp_cache_in_demand(stage->cache))
		amp_cache_note_demand(stage->cache);
}

#endif
