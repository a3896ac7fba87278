// SPDX-License-Identifier: GPL-2.0
/*
 * Demotion orders one LRU list. Where several share a limit, one for each memcg and
 * node, reclaim takes from all of them in proportion: a backup would still push out
 * its sibling's hot pages.
 *
 * So when such a limit is nearly reached, a work item evicts demoted pages, from
 * whichever memcg has them, and reclaim finds nothing to do. The lists then behave
 * as one. If nothing is demoted, or the work comes late, reclaim runs as ever.
 *
 * Each CPU has a work item of its own, so eviction scales with the readers.
 */
#include <linux/swap.h>
#include <linux/workqueue.h>

#include "balance.h"
#include "compat.h"
#include "evict.h"
#include "survey.h"

/*
 * The room that is kept must last from one sample to the work's start: two readahead
 * windows, a few groups of pages, and a share of the cache for its other readers.
 */
#define MARGIN_GROUPS		4
#define MARGIN_SHARE		512
#define MAX_MARGIN_SHARE	16
/* Bounds what fragmentation adds to it. */
#define MAX_PIECES_SHARE	8
/* Bounds one search for idle pages. */
#define MAX_MEMCGS_SEARCHED	64

/* One run of the work. */
struct balance {
	struct amp_state *state;
	struct amp_limit *limit;
	struct mem_cgroup *root;
	long wanted;		/* pages */
};

/* Takes a reference to the memcg if it is still in the cache. */
static bool get_member(const struct balance *balance, u32 handle, struct mem_cgroup **memcg)
{
	guard(rcu)();
	*memcg = amp_memcg_by_handle(handle);
	return amp_limit_covers(&balance->state->limits, balance->root, *memcg) &&
	       mem_cgroup_tryget(*memcg);
}

static enum amp_victims idle_victims(const struct balance *balance, struct mem_cgroup *memcg)
{
	const struct amp_cgroup *cgroup = amp_cgroup_find(&balance->state->engine->cgroups,
							  amp_memcg_id(memcg));

	/* Any use of its samples would have brought it into this cache. */
	if (cgroup && READ_ONCE(cgroup->cache) != balance->limit->cache->index)
		return AMP_VICTIMS_ANY;
	if (amp_memcg_is_dying(memcg) && (!cgroup || !READ_ONCE(cgroup->resident)))
		return AMP_VICTIMS_ANY;
	return AMP_VICTIMS_OLD;
}

/* Returns false if the memcg ran out of such pages first. */
static bool take_from(struct balance *balance, u32 handle, bool idle)
{
	struct mem_cgroup *memcg;
	unsigned long freed;

	if (!get_member(balance, handle, &memcg))
		return false;
	do {
		freed = amp_evict(balance->state, memcg, balance->root,
				  idle ? idle_victims(balance, memcg) : AMP_VICTIMS_DEMOTED,
				  balance->wanted);
		balance->wanted -= freed;
		cond_resched();
	} while (freed && balance->wanted > 0);
	mem_cgroup_put(memcg);
	return freed;
}

/* Returns 0 after the last. */
static u32 next_handle(const struct balance *balance, u32 handle)
{
	struct mem_cgroup *memcg;

	guard(rcu)();
	memcg = amp_memcg_by_handle(handle);
	if (!amp_memcg_is_under(memcg, balance->root))
		return amp_memcg_handle(balance->root);
	return amp_memcg_handle(amp_memcg_next(balance->root, memcg));
}

/* No sample stands for these pages, and they have been idle for longer than a loop's period. */
static void take_idle(struct balance *balance)
{
	struct amp_limit *limit = balance->limit;
	u32 handle = READ_ONCE(limit->idle_cursor) ?: amp_memcg_handle(balance->root);

	for (int i = 0; i < MAX_MEMCGS_SEARCHED && !take_from(balance, handle, true); i++) {
		handle = next_handle(balance, handle);
		if (!handle) {
			WRITE_ONCE(limit->nothing_idle, true);
			break;
		}
	}
	WRITE_ONCE(limit->idle_cursor, handle);
}

/* The newest first, as on one list. */
static void take_demoted(struct balance *balance)
{
	unsigned int next = READ_ONCE(balance->limit->next_donor);

	for (unsigned int age = 1; age <= AMP_NR_DONORS && balance->wanted > 0; age++) {
		u32 *slot = &balance->limit->donors[(next - age) % AMP_NR_DONORS];
		u32 donor = READ_ONCE(*slot);

		if (donor && !take_from(balance, donor - 1, false))
			cmpxchg(slot, donor, 0);
	}
}

static bool wants_idle(const struct amp_limit *limit)
{
	return READ_ONCE(limit->looping) && !READ_ONCE(limit->nothing_idle);
}

static void make_room(struct balance *balance, unsigned long goal)
{
	struct amp_limit *limit = balance->limit;
	unsigned long room = limit->cache->index ? amp_memcg_room(balance->root) :
						   amp_machine_room();

	if (room >= goal)
		return;
	balance->wanted = goal - room;
	/* This CPU's demotions are still in a batch. */
	lru_add_drain();
	if (wants_idle(limit))
		take_idle(balance);
	WRITE_ONCE(limit->looping, false);
	take_demoted(balance);
}

static bool get_root(struct balance *balance)
{
	const struct amp_limit *limit = balance->limit;

	guard(rcu)();
	balance->root = amp_memcg_by_handle(READ_ONCE(limit->handle));
	return amp_memcg_id(balance->root) == READ_ONCE(limit->cgroup) &&
	       mem_cgroup_tryget(balance->root);
}

static void run_balance(struct work_struct *work)
{
	struct amp_balance_work *request = container_of(work, struct amp_balance_work, work);
	struct balance balance = { .state = request->state, .limit = READ_ONCE(request->limit) };
	unsigned long goal = READ_ONCE(request->goal);

	if (!get_root(&balance))
		return;
	make_room(&balance, goal);
	if (amp_survey_is_due(balance.limit))
		amp_survey(balance.state, balance.limit, balance.root);
	mem_cgroup_put(balance.root);
}

/* Notes that @memcg has demoted pages, or is about to. */
void amp_balance_add_donor(struct amp_limit *limit, struct mem_cgroup *memcg)
{
	unsigned int next = READ_ONCE(limit->next_donor);
	u32 donor = amp_memcg_handle(memcg) + 1;
	unsigned int skip = 0;

	for (unsigned int i = 0; i < AMP_NR_DONORS; i++)
		if (READ_ONCE(limit->donors[i]) == donor)
			return;
	/* A donor is forgotten only if the ring is full. */
	while (skip < AMP_NR_DONORS && READ_ONCE(limit->donors[(next + skip) % AMP_NR_DONORS]))
		skip++;
	WRITE_ONCE(limit->donors[(next + skip) % AMP_NR_DONORS], donor);
	WRITE_ONCE(limit->next_donor, next + skip + 1);
}

static bool has_donor(const struct amp_limit *limit)
{
	for (unsigned int i = 0; i < AMP_NR_DONORS; i++)
		if (READ_ONCE(limit->donors[i]))
			return true;
	return false;
}

static unsigned long margin_of(const struct amp_cache *cache, unsigned int shift,
			       unsigned long readahead, unsigned int order)
{
	/* An estimate will do. */
	unsigned long pages = (unsigned long)data_race(amp_cache_capacity(cache)) << shift;
	unsigned long margin = min(2 * readahead + (MARGIN_GROUPS << shift) + pages / MARGIN_SHARE,
				   pages / MAX_MARGIN_SHARE);
	unsigned long room;

	if (cache->index || !order)
		return margin;
	/* A large folio that finds no free block wakes kswapd, so smaller pieces are no room. */
	room = amp_machine_room();
	return margin + min(room - min(room, amp_machine_blocks(order)), pages / MAX_PIECES_SHARE);
}

/* After a sampled fetch of @folio in a shared cache, from a disk with this @readahead. */
void amp_balance_check(struct amp_state *state, struct amp_limit *limit,
		       const struct amp_load *load, struct folio *folio, unsigned long readahead)
{
	unsigned int shift = state->engine->shift;
	unsigned long margin = margin_of(limit->cache, shift, readahead, folio_order(folio));
	bool tight = (unsigned long)load->free << shift < margin;
	struct amp_balance_work *request;

	if (!(tight && (has_donor(limit) || wants_idle(limit))) && !amp_survey_is_due(limit))
		return;

	/* If another limit's request is waiting, that limit's next sample asks again. */
	guard(preempt)();
	request = this_cpu_ptr(&state->cpus->balance);
	WRITE_ONCE(request->limit, limit);
	WRITE_ONCE(request->goal, tight ? margin + margin / 4 : 0);
	queue_work_on(smp_processor_id(), system_highpri_wq, &request->work);
}

void amp_balance_start(struct amp_state *state)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct amp_balance_work *request = per_cpu_ptr(&state->cpus->balance, cpu);

		request->state = state;
		INIT_WORK(&request->work, run_balance);
	}
}

/* No hook may be using @state any more. */
void amp_balance_stop(struct amp_state *state)
{
	int cpu;

	for_each_possible_cpu(cpu)
		cancel_work_sync(&per_cpu_ptr(&state->cpus->balance, cpu)->work);
}
