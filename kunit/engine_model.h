/* SPDX-License-Identifier: GPL-2.0 */
/* The engine over a small cache in which every page is a sample. */
#ifndef _MM_AMP_TESTS_ENGINE_MODEL_H
#define _MM_AMP_TESTS_ENGINE_MODEL_H

#include <kunit/test.h>
#include <linux/prandom.h>
#include <linux/slab.h>

#include "../engine/engine.h"

#define CACHE		256
#define FILE_PAGES	2048
#define NR_FILES	2
#define CGROUP		1
#define SCAN		0x5ca9
#define LOOKUP		0x100c
#define OTHER		0x07e4

struct model {
	struct amp_policy policy;
	struct amp_engine *engine;
	struct amp_cache *cache;
	u64 cgroup;		/* of the next access */
	u32 request_pages;	/* likewise */
	bool writing;
	bool mapped;
	bool unseen;
	bool shared;
	enum amp_reclaim reclaim;	/* that the engine is told of; ours is plain */
	struct list_head pages[NR_FILES * FILE_PAGES];
	struct list_head lru;	/* the next victim first */
	unsigned int resident;
	unsigned int misses;
	unsigned int releases;
	unsigned int flushes;
	struct rnd_state random;
};

/* Cgroups from this one on have been removed by the time that another asks. */
#define FIRST_JOB	100

static inline bool is_gone(u32 handle, u64 id)
{
	return id >= FIRST_JOB;
}

static inline int model_init(struct kunit *test)
{
	struct model *model = kvzalloc(sizeof(*model), GFP_KERNEL);
	void *memory = kvzalloc(amp_engine_bytes(0), GFP_KERNEL);

	if (!model || !memory) {
		kvfree(model);
		kvfree(memory);
		return -ENOMEM;
	}
	model->policy.mode = AMP_MODE_AUTO;
	model->policy.unlisted = AMP_PATTERN_AUTO;
	model->engine = amp_engine_init(memory, 0, &model->policy, is_gone);
	model->cache = model->engine->caches;
	model->cgroup = CGROUP;
	INIT_LIST_HEAD(&model->lru);
	for (unsigned int page = 0; page < ARRAY_SIZE(model->pages); page++)
		INIT_LIST_HEAD(&model->pages[page]);
	prandom_seed_state(&model->random, 1);
	test->priv = model;
	return 0;
}

static inline void model_exit(struct kunit *test)
{
	struct model *model = test->priv;

	if (model)
		kvfree(model->engine);
	kvfree(model);
}

static inline u64 key_of(unsigned int page)
{
	return amp_sample_key(page / FILE_PAGES, page % FILE_PAGES);
}

static inline void evict(struct model *model, unsigned int page)
{
	amp_engine_remove(model->engine, key_of(page), true);
	list_del_init(&model->pages[page]);
	model->resident--;
}

static inline void touch(struct model *model, u64 context, unsigned int page)
{
	struct amp_user user = {
		.context = context,
		.cgroup = model->cgroup,
		.file = page / FILE_PAGES,
		.request_pages = model->request_pages,
		.mapped = model->mapped,
		.unseen = model->unseen,
		.writing = model->writing,
	};
	struct amp_load load = {
		.free = CACHE - model->resident,
		.shared = model->shared,
		.reclaim = model->reclaim,
	};
	bool cached = !list_empty(&model->pages[page]);
	struct amp_outcome outcome;
	struct amp_advice advice;

	if (cached) {
		list_move_tail(&model->pages[page], &model->lru);
	} else {
		model->misses++;
		if (model->resident == CACHE)
			evict(model, model->lru.next - model->pages);
		model->resident++;
		amp_engine_advise(model->engine, &user, &advice);
		list_add(&model->pages[page], advice.demote ? &model->lru : model->lru.prev);
	}
	if (amp_engine_hit(model->engine, key_of(page), model->mapped))
		return;

	outcome = amp_engine_fetch(model->engine, model->cache, key_of(page), page, &user, &load);
	model->flushes += outcome.flush;
	if (outcome.release) {
		list_move(&model->pages[outcome.place], &model->lru);
		model->releases++;
	}
}

/* Returns the misses. */
static inline unsigned int loop(struct model *model, u64 context, unsigned int first,
				unsigned int pages, unsigned int passes)
{
	unsigned int before = model->misses;

	for (unsigned int i = 0; i < pages * passes; i++)
		touch(model, context, first + i % pages);
	return model->misses - before;
}

static inline unsigned int pick(struct model *model, unsigned int below)
{
	return prandom_u32_state(&model->random) % below;
}

/* Returns the misses. */
static inline unsigned int look_up(struct model *model, unsigned int pages, unsigned int count)
{
	unsigned int before = model->misses;

	while (count--)
		touch(model, LOOKUP, FILE_PAGES + pick(model, pages));
	return model->misses - before;
}

static inline struct amp_partition *partition_of(struct model *model, u64 context)
{
	return amp_partition_find(&model->engine->partitions, context, model->cgroup);
}

/* Before the first access. */
static inline void observe(struct model *model)
{
	model->policy.observe = true;
	amp_engine_init(model->engine, 0, &model->policy, is_gone);
}

static inline void pin(struct model *model, u64 context, enum amp_pattern pattern)
{
	model->policy.mode = AMP_MODE_POLICY;
	model->policy.unlisted = AMP_PATTERN_DEFAULT;
	model->policy.rules[0] = (struct amp_context_rule){
		.context = context,
		.pattern = pattern,
	};
	model->policy.nr_rules = 1;
}

#endif
