/* SPDX-License-Identifier: GPL-2.0 */
/* Which limit binds a memcg, and so which cache its pages belong to. */
#ifndef _MM_AMP_LIMITS_H
#define _MM_AMP_LIMITS_H

#include <linux/hashtable.h>
#include <linux/spinlock.h>

#include "engine/engine.h"
#include "memcg.h"

#define AMP_NR_DONORS	16

/**
 * struct amp_limit - a memcg's limit, or the machine's memory
 * @node: In the table, unless it is unused or the machine's.
 * @cgroup: The memcg's ID; 0 while it is unused.
 * @handle: The memcg's handle.
 * @lineage: The same for a memcg that is likely to be another run of the same job.
 * @cache: The engine's picture of what competes for it.
 * @donors: Handles, plus one, of memcgs that have demoted pages; a ring.
 * @next_donor: Its oldest entry.
 * @looping: A loop wants the room of pages that were never seen in use.
 * @nothing_idle: There are none, or were none since the last survey.
 * @idle_cursor: Handle of the memcg in which to look for them next.
 * @next_survey: The count of the cache's fetches at which one is due.
 * @quiet_fetches: That count when the cache above last looked.
 * @quiet_since: When that cache saw it change, on its own clock.
 *
 * The fields from @donors on are hints, which no lock covers.
 */
struct amp_limit {
	struct hlist_node node;
	u64 cgroup;
	u32 handle;
	u64 lineage;
	struct amp_cache *cache;

	u32 donors[AMP_NR_DONORS] ____cacheline_aligned_in_smp;
	unsigned int next_donor;
	bool looping;
	bool nothing_idle;
	u32 idle_cursor;
	u32 next_survey;
	u32 quiet_fetches;
	u64 quiet_since;
};

/**
 * struct amp_limits - one for each of the engine's caches
 * @engine: Which has them.
 * @slots: The first is the machine's.
 * @table: By cgroup ID; read under RCU.
 * @lock: Covers the choice of a slot for a new limit. Taken before a cache's lock.
 * @full_until: In jiffies; the last search found no free slot.
 */
struct amp_limits {
	struct amp_engine *engine;
	struct amp_limit *slots;
	DECLARE_HASHTABLE(table, 9);
	spinlock_t lock ____cacheline_aligned_in_smp;
	u64 full_until;
};

int amp_limits_init(struct amp_limits *limits, struct amp_engine *engine);
void amp_limits_destroy(struct amp_limits *limits);

struct amp_limit *amp_limit_find(struct amp_limits *limits, struct mem_cgroup *memcg);
struct amp_limit *amp_limit_binding(struct amp_limits *limits, struct mem_cgroup *memcg,
				    struct amp_load *load);
bool amp_limit_covers(struct amp_limits *limits, struct mem_cgroup *root, struct mem_cgroup *memcg);

#endif /* _MM_AMP_LIMITS_H */
