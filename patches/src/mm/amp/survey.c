// SPDX-License-Identifier: GPL-2.0
/* Visits each memcg under a limit, now and then, from a work item. */
#include <linux/sched.h>
#include <linux/swap.h>

#include "reclaim.h"
#include "survey.h"

/* A survey is due when this share of the cache has turned over, and no sooner than its cost. */
#define SURVEY_SHARE		64
#define MIN_SURVEY_FETCHES	16

struct survey {
	struct amp_state *state;
	struct amp_cache *cache;
	struct mem_cgroup *root;
	struct amp_memcg_pages sum;
	u32 visited;
};

/*
 * While a loop recycles its own pages, reclaim does not run, and would never find
 * those of an idle container. So they become ours to count, until it reads again.
 */
static void yield_if_unused(const struct survey *survey, struct mem_cgroup *memcg)
{
	struct amp_limit *below = amp_limit_find(&survey->state->limits, memcg);
	u64 now = READ_ONCE(survey->cache->clock);
	u32 fetches;

	if (!below || memcg == survey->root ||
	    !amp_limit_covers(&survey->state->limits, survey->root, parent_mem_cgroup(memcg)))
		return;

	fetches = READ_ONCE(below->cache->fetches);
	if (fetches != READ_ONCE(below->quiet_fetches)) {
		WRITE_ONCE(below->quiet_fetches, fetches);
		WRITE_ONCE(below->quiet_since, now);
	}
	if (amp_memcg_limit(memcg) == ULONG_MAX ||
	    now - READ_ONCE(below->quiet_since) > READ_ONCE(survey->cache->resident))
		WRITE_ONCE(below->cache->yielded, true);
}

static void visit(struct survey *survey, struct mem_cgroup *memcg)
{
	struct amp_engine *engine = survey->state->engine;
	bool protected = memcg && amp_is_protected(survey->root, memcg);
	struct amp_memcg_pages pages;
	struct amp_cgroup *cgroup;

	guard(rcu)();
	survey->visited++;
	yield_if_unused(survey, memcg);
	if (!amp_limit_covers(&survey->state->limits, survey->root, memcg))
		return;

	amp_memcg_count(memcg, &pages);
	cgroup = amp_cgroup_find(&engine->cgroups, amp_memcg_id(memcg));
	if (cgroup)
		WRITE_ONCE(cgroup->is_protected, protected);
	if (protected) {
		/* What it has beyond its samples is no room for anybody else. */
		unsigned long samples = cgroup ? READ_ONCE(cgroup->resident) : 0;

		pages.unmapped_file = min(pages.unmapped_file, samples << engine->shift);
		pages.swappable = 0;
	}
	survey->sum.unmapped_file += pages.unmapped_file;
	survey->sum.swappable += pages.swappable;
}

static void postpone(struct amp_limit *limit, u32 visited)
{
	const struct amp_cache *cache = limit->cache;
	u32 wait = max3(READ_ONCE(cache->resident) / SURVEY_SHARE, visited, MIN_SURVEY_FETCHES);

	WRITE_ONCE(limit->next_survey, READ_ONCE(cache->fetches) + wait);
}

/* The caller holds a reference to @root, which is @limit's memcg. */
void amp_survey(struct amp_state *state, struct amp_limit *limit, struct mem_cgroup *root)
{
	struct survey survey = { .state = state, .cache = limit->cache, .root = root };
	struct mem_cgroup *memcg = mem_cgroup_iter(root, NULL, NULL);
	unsigned int shift = state->engine->shift;
	struct amp_contents contents;

	/* Other CPUs need not start one meanwhile. */
	postpone(limit, S32_MAX);
	do {
		visit(&survey, memcg);
		cond_resched();
	} while (memcg && (memcg = mem_cgroup_iter(root, memcg, NULL)));

	contents.unmapped_file = survey.sum.unmapped_file >> shift;
	contents.swappable = min_t(unsigned long, survey.sum.swappable,
				   max(get_nr_swap_pages(), 0L)) >> shift;
	scoped_guard(spinlock_irqsave, &limit->cache->lock)
		amp_cache_set_contents(limit->cache, &contents);
	WRITE_ONCE(limit->nothing_idle, false);
	postpone(limit, survey.visited);
}
