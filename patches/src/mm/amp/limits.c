// SPDX-License-Identifier: GPL-2.0
/*
 * Pages compete with those under the same limit: the nearest that binds, or else the
 * machine's memory. Each such limit has a cache in the engine.
 *
 * A limit binds if it has the least room, since it will then be reached first. Yet
 * the machine is always full, so a new container seems at first not to be bound by
 * its own limit. A small one is therefore believed, until its pages are reclaimed
 * while it has room or it falls idle. Its cache then yields to the one above.
 */
#include <linux/jiffies.h>
#include <linux/nodemask.h>

#include "limits.h"
#include "memory.h"

/* Per-CPU charges blur which of two limits has less room. */
#define ROOM_SLACK		128
/* Of the limit above it. A wrong belief costs its neighbours no more than this. */
#define SMALL_SHARE		4
/* A live cgroup loses its cache to another only with this few samples. */
#define FEW_SAMPLES		256
/* Bound the time that one fetch spends on finding and emptying a slot. */
#define MAX_RENEWAL_STEPS	16
#define SEARCH_PAUSE		(HZ / 10)

static size_t slots_bytes(const struct amp_limits *limits)
{
	return limits->engine->nr_caches * sizeof(struct amp_limit);
}

int amp_limits_init(struct amp_limits *limits, struct amp_engine *engine)
{
	limits->engine = engine;
	spin_lock_init(&limits->lock);
	limits->slots = amp_alloc(AMP_MEMORY_SAMPLES, slots_bytes(limits), GFP_KERNEL);
	if (!limits->slots)
		return -ENOMEM;

	for (unsigned int i = 0; i < engine->nr_caches; i++)
		limits->slots[i].cache = &engine->caches[i];
	limits->slots[0].cgroup = amp_memcg_id(amp_root_memcg());
	limits->slots[0].handle = amp_memcg_handle(amp_root_memcg());
	return 0;
}

void amp_limits_destroy(struct amp_limits *limits)
{
	if (limits->slots)
		amp_free(AMP_MEMORY_SAMPLES, limits->slots, slots_bytes(limits));
}

/* A slot that changes hands can hide others on its chain for a moment. */
struct amp_limit *amp_limit_find(struct amp_limits *limits, struct mem_cgroup *memcg)
{
	u64 id = amp_memcg_id(memcg);
	struct amp_limit *limit;

	hash_for_each_possible_rcu(limits->table, limit, node, id)
		if (READ_ONCE(limit->cgroup) == id &&
		    READ_ONCE(limit->handle) == amp_memcg_handle(memcg))
			return limit;
	return NULL;
}

/* The lower, the better to take; U64_MAX if it may not be taken. */
static u64 cost_of_taking(const struct amp_limit *limit, u64 lineage)
{
	const struct amp_cache *cache = limit->cache;
	u64 samples = READ_ONCE(cache->lru.length) + READ_ONCE(cache->kept.length);

	if (!limit->cgroup)
		return 1;
	if (amp_memcg_is_gone(limit->handle, limit->cgroup))
		return limit->lineage == lineage ? 0 : 2 + samples;
	if (READ_ONCE(cache->yielded))
		return 2 + samples;
	return samples <= FEW_SAMPLES ? U32_MAX + samples : U64_MAX;
}

static struct amp_limit *choose_slot(struct amp_limits *limits, u64 lineage, bool *inherit)
{
	struct amp_limit *chosen = NULL;
	u64 lowest = U64_MAX;

	lockdep_assert_held(&limits->lock);

	for (unsigned int i = 1; i < limits->engine->nr_caches && lowest; i++) {
		u64 cost = cost_of_taking(&limits->slots[i], lineage);

		if (cost < lowest) {
			lowest = cost;
			chosen = &limits->slots[i];
		}
	}
	if (lowest >= U32_MAX)
		WRITE_ONCE(limits->full_until, get_jiffies_64() + SEARCH_PAUSE);
	*inherit = !lowest;
	return chosen;
}

/* Names and paths change from run to run of a container; its limits do not. */
static u64 lineage_of(struct mem_cgroup *memcg)
{
	u64 lineage = 0;

	for (; memcg; memcg = parent_mem_cgroup(memcg))
		lineage = amp_mix(lineage, amp_memcg_limit(memcg));
	return lineage;
}

static bool renew(struct amp_limits *limits, struct amp_limit *limit, bool inherit)
{
	for (unsigned int step = 0; step < MAX_RENEWAL_STEPS; step++)
		if (amp_engine_renew(limits->engine, limit->cache, inherit))
			return true;
	return false;
}

static struct amp_limit *take_slot(struct amp_limits *limits, struct mem_cgroup *memcg)
{
	u64 lineage = lineage_of(memcg);
	struct amp_limit *limit;
	bool inherit;

	limit = choose_slot(limits, lineage, &inherit);
	if (!limit || !renew(limits, limit, inherit))
		return NULL;

	hash_del_rcu(&limit->node);
	WRITE_ONCE(limit->cgroup, amp_memcg_id(memcg));
	WRITE_ONCE(limit->handle, amp_memcg_handle(memcg));
	WRITE_ONCE(limit->next_survey, READ_ONCE(limit->cache->fetches));
	limit->lineage = lineage;
	hash_add_rcu(limits->table, &limit->node, limit->cgroup);
	return limit;
}

static noinline struct amp_limit *add_limit(struct amp_limits *limits, struct mem_cgroup *memcg)
{
	struct amp_limit *limit;

	if (time_before64(get_jiffies_64(), READ_ONCE(limits->full_until)))
		return NULL;

	spin_lock(&limits->lock);
	limit = amp_limit_find(limits, memcg) ?: take_slot(limits, memcg);
	spin_unlock(&limits->lock);
	return limit;
}

static bool is_small(struct mem_cgroup *memcg)
{
	unsigned long limit = amp_memcg_limit(memcg), above = totalram_pages();

	while ((memcg = parent_mem_cgroup(memcg)))
		above = min(above, amp_memcg_limit(memcg));
	return limit <= above / SMALL_SHARE;
}

static void describe(struct amp_load *load, struct mem_cgroup *root, unsigned int shift)
{
	struct amp_memcg_pages pages;

	load->shared = amp_memcg_has_children(root) || num_node_state(N_MEMORY) > 1;
	if (load->shared)
		return;
	amp_memcg_count(root, &pages);
	load->contents.unmapped_file = pages.unmapped_file >> shift;
	load->contents.swappable = pages.swappable >> shift;
}

/**
 * amp_limit_binding() - Find the limit that a memcg's pages compete for.
 * @limits: All of them.
 * @memcg: Which is charged.
 * @load: Receives that limit's state.
 *
 * Context: Process context, under rcu_read_lock().
 * Return: NULL if all caches are taken by busy cgroups.
 */
struct amp_limit *amp_limit_binding(struct amp_limits *limits, struct mem_cgroup *memcg,
				    struct amp_load *load)
{
	unsigned int shift = limits->engine->shift;
	unsigned long least = amp_machine_room();
	struct mem_cgroup *root;

	for (root = memcg; root; root = parent_mem_cgroup(root))
		least = min(least, amp_memcg_room(root));
	*load = (struct amp_load){ .free = least >> shift };

	for (root = memcg; root; root = parent_mem_cgroup(root)) {
		unsigned long room = amp_memcg_room(root);
		struct amp_limit *limit;

		if (room == ULONG_MAX)
			continue;
		limit = amp_limit_find(limits, root);
		load->binds = room <= least + ROOM_SLACK;
		if (load->binds || (limit ? !READ_ONCE(limit->cache->yielded) : is_small(root))) {
			load->below_limit = room >> shift;
			describe(load, root, shift);
			return limit ?: add_limit(limits, root);
		}
	}
	describe(load, amp_root_memcg(), shift);
	return &limits->slots[0];
}

/* Whether @memcg's pages are in @root's cache, and not in that of a limit in between. */
bool amp_limit_covers(struct amp_limits *limits, struct mem_cgroup *root, struct mem_cgroup *memcg)
{
	for (; memcg && memcg != root; memcg = parent_mem_cgroup(memcg)) {
		const struct amp_limit *limit;

		if (amp_memcg_limit(memcg) == ULONG_MAX)
			continue;
		limit = amp_limit_find(limits, memcg);
		if (limit && !READ_ONCE(limit->cache->yielded))
			return false;
	}
	return memcg == root;
}
