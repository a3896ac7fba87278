// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The table of cgroups: fixed in size, searched without a lock. */
#include "../portable.h"
#include "cgroups.h"

/* A live cgroup gives way only while it has next to nothing cached. */
#define FEW_SAMPLES	16

static struct amp_cgroup *set_of(const struct amp_cgroups *cgroups, u64 id)
{
	u64 set = (amp_mix(id, 0) >> 32) * (cgroups->size / AMP_CGROUP_WAYS) >> 32;

	return &cgroups->slots[set * AMP_CGROUP_WAYS];
}

struct amp_cgroup *amp_cgroup_find(const struct amp_cgroups *cgroups, u64 id)
{
	struct amp_cgroup *set = set_of(cgroups, id);

	for (unsigned int way = 0; way < AMP_CGROUP_WAYS; way++)
		if (READ_ONCE(set[way].id) == id)
			return &set[way];
	return NULL;
}

bool amp_cgroup_is_gone(const struct amp_cgroups *cgroups, const struct amp_cgroup *cgroup)
{
	return cgroups->is_gone &&
	       cgroups->is_gone(READ_ONCE(cgroup->handle), READ_ONCE(cgroup->id));
}

static struct amp_cgroup *way_to_replace(const struct amp_cgroups *cgroups, struct amp_cgroup *set)
{
	struct amp_cgroup *chosen = NULL;
	u64 lowest = (u64)U32_MAX + FEW_SAMPLES;

	for (struct amp_cgroup *way = set; way < set + AMP_CGROUP_WAYS; way++) {
		u64 rank = READ_ONCE(way->resident);

		if (!READ_ONCE(way->id))
			return way;
		if (!amp_cgroup_is_gone(cgroups, way))
			rank += U32_MAX;
		if (rank < lowest) {
			lowest = rank;
			chosen = way;
		}
	}
	return chosen;
}

/* Times are those of one cache's clock, so little survives a move. */
static void join_cache(struct amp_cgroup *cgroup)
{
	cgroup->resident = 0;
	cgroup->last_demotion = 0;
	cgroup->guard = (struct amp_guard){ .backoffs = cgroup->guard.backoffs };
}

/* Finds or adds the cgroup, and makes it @cache's. Returns NULL if that cannot be done now. */
struct amp_cgroup *amp_cgroup_get(struct amp_cgroups *cgroups, struct amp_cache *cache, u64 id,
				  u32 handle)
{
	struct amp_cgroup *cgroup = amp_cgroup_find(cgroups, id) ?:
				    way_to_replace(cgroups, set_of(cgroups, id));
	bool moves = cgroup && READ_ONCE(cgroup->cache) != cache->index;

	if (!cgroup || !amp_cache_take_over(cache, &cgroup->cache))
		return NULL;

	if (cgroup->id != id) {
		u16 generation = cgroup->name / AMP_MAX_CGROUPS + 1;

		WRITE_ONCE(cgroup->name, generation * AMP_MAX_CGROUPS + (cgroup - cgroups->slots));
		WRITE_ONCE(cgroup->id, id);
		WRITE_ONCE(cgroup->is_protected, false);
		cgroup->saved = (struct amp_saving){};
		cgroup->guard.backoffs = 0;
		moves = true;
	}
	if (moves)
		join_cache(cgroup);
	WRITE_ONCE(cgroup->handle, handle);
	return cgroup;
}
