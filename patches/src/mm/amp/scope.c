// SPDX-License-Identifier: GPL-2.0
/* All that the partitions know about cgroups. */
#include <linux/cgroup.h>
#include <linux/swap.h>

#include "scope.h"

#ifdef CONFIG_MEMCG
static struct cgroup *get_cgroup(const char *path)
{
	struct cgroup *cgroup = cgroup_get_from_path(path);

	/* Without the memory controller it owns no page, and the rule would never apply. */
	if (!IS_ERR(cgroup) && !rcu_access_pointer(cgroup->subsys[memory_cgrp_id])) {
		cgroup_put(cgroup);
		return ERR_PTR(-EOPNOTSUPP);
	}
	return cgroup;
}

void amp_scope_destroy(struct amp_scope *scope)
{
	for (unsigned int i = 0; i < scope->nr_rules; i++)
		cgroup_put(scope->rules[i].cgroup);
}

/* The rule for the nearest ancestor decides. */
bool amp_scope_covers(const struct amp_scope *scope, struct mem_cgroup *memcg)
{
	bool covered = !scope->only_listed;
	int level = -1;

	for (unsigned int i = 0; memcg && i < scope->nr_rules; i++) {
		struct cgroup *cgroup = scope->rules[i].cgroup;

		if (cgroup->level > level && cgroup_is_descendant(memcg->css.cgroup, cgroup)) {
			level = cgroup->level;
			covered = !scope->rules[i].skip;
		}
	}
	return covered;
}

static unsigned long room_below_limits(struct mem_cgroup *memcg)
{
	unsigned long room = ULONG_MAX;

	for (; memcg; memcg = parent_mem_cgroup(memcg)) {
		struct page_counter *counter = &memcg->memory;
		unsigned long limit = min(READ_ONCE(counter->max), READ_ONCE(counter->high));
		unsigned long used = page_counter_read(counter);

		room = min(room, limit - min(limit, used));
	}
	return room;
}
#else
static struct cgroup *get_cgroup(const char *path)
{
	return ERR_PTR(-EOPNOTSUPP);
}

void amp_scope_destroy(struct amp_scope *scope)
{
}

bool amp_scope_covers(const struct amp_scope *scope, struct mem_cgroup *memcg)
{
	return true;
}

static unsigned long room_below_limits(struct mem_cgroup *memcg)
{
	return ULONG_MAX;
}
#endif

/* After a failure, call amp_scope_destroy() all the same. */
int amp_scope_init(struct amp_scope *scope, const struct amp_policy *policy,
		   struct amp_refusal *refusal)
{
	for (unsigned int i = 0; i < policy->nr_cgroups; i++) {
		const struct amp_cgroup_rule *rule = &policy->cgroups[i];
		struct cgroup *cgroup = get_cgroup(rule->path);

		if (IS_ERR(cgroup)) {
			refusal->line = rule->line;
			strscpy(refusal->cause, PTR_ERR(cgroup) == -EOPNOTSUPP ?
				"the memory controller is not enabled for this cgroup" :
				"no such cgroup (its path starts at the root of cgroup v2)");
			return -EINVAL;
		}
		scope->rules[i].cgroup = cgroup;
		scope->rules[i].skip = rule->skip;
		scope->only_listed |= !rule->skip;
		scope->nr_rules++;
	}
	return 0;
}

/* Exact, unlike the cgroup's statistics, which can be seconds behind. */
static unsigned long lru_pages(struct lruvec *lruvec, bool file)
{
	enum lru_list inactive = file ? LRU_INACTIVE_FILE : LRU_INACTIVE_ANON;
	long pages = 0;

	if (mem_cgroup_disabled())
		return lruvec_page_state(lruvec, NR_LRU_BASE + inactive) +
		       lruvec_page_state(lruvec, NR_LRU_BASE + inactive + LRU_ACTIVE);

	for (int zone = 0; zone < MAX_NR_ZONES; zone++) {
		pages += mem_cgroup_get_zone_lru_size(lruvec, inactive, zone) +
			 mem_cgroup_get_zone_lru_size(lruvec, inactive + LRU_ACTIVE, zone);
#ifdef CONFIG_LRU_GEN
		for (int gen = 0; gen < MAX_NR_GENS; gen++)
			pages += READ_ONCE(lruvec->lrugen.nr_pages[gen][file][zone]);
#endif
	}
	return max(pages, 0L);
}

void amp_cgroup_load(struct mem_cgroup *memcg, unsigned int shift, struct amp_load *load)
{
	bool can_swap = get_nr_swap_pages() > 0 && mem_cgroup_swappiness(memcg);
	unsigned long free = global_zone_page_state(NR_FREE_PAGES);
	unsigned long file = 0, mapped = 0, anon = 0;
	int node;

	for_each_node_state(node, N_MEMORY) {
		struct lruvec *lruvec = mem_cgroup_lruvec(memcg, NODE_DATA(node));

		file += lru_pages(lruvec, true);
		mapped += lruvec_page_state_local(lruvec, NR_FILE_MAPPED);
		if (can_swap)
			anon += lru_pages(lruvec, false);
	}
	if (anon)
		anon = clamp_t(long, mem_cgroup_get_nr_swap_pages(memcg), 0, anon);

	load->unmapped_file = (file - min(file, mapped)) >> shift;
	free -= min(free, totalreserve_pages);
	load->free = min(free, room_below_limits(memcg)) >> shift;
	load->swappable = anon >> shift;
}
