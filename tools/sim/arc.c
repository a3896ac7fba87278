// SPDX-License-Identifier: BSD-3-Clause
/* ARC (Megiddo and Modha, 2003), with a real-valued target. */
#include "sim/arc.h"

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "sim/replay.h"

static inline void enter(struct arc *arc, uint32_t page, enum arc_state state)
{
	page_list_push(&arc->lists[state], arc->nodes, page);
	arc->nodes[page].state = state;
}

void arc_forget(struct arc *arc, uint32_t page)
{
	page_list_remove(&arc->lists[arc->nodes[page].state], arc->nodes, page);
	arc->nodes[page].state = ARC_ABSENT;
}

static inline void forget_oldest(struct arc *arc, enum arc_state state)
{
	arc->nodes[page_list_pop_oldest(&arc->lists[state], arc->nodes)].state = ARC_ABSENT;
}

/* The paper's REPLACE. */
static inline void demote(struct arc *arc, bool frequent_wins_tie)
{
	uint32_t recent = arc->lists[ARC_RECENT].size;
	bool over_target =
		frequent_wins_tie ? recent >= arc->recent_target : recent > arc->recent_target;

	if (recent && (over_target || !arc->lists[ARC_FREQUENT].size))
		enter(arc, page_list_pop_oldest(&arc->lists[ARC_RECENT], arc->nodes),
		      ARC_RECENT_GHOST);
	else
		enter(arc, page_list_pop_oldest(&arc->lists[ARC_FREQUENT], arc->nodes),
		      ARC_FREQUENT_GHOST);
}

void arc_shrink(struct arc *arc)
{
	demote(arc, false);
}

void arc_hit(struct arc *arc, uint32_t page)
{
	page_list_remove(&arc->lists[arc->nodes[page].state], arc->nodes, page);
	enter(arc, page, ARC_FREQUENT);
}

static void adapt(struct arc *arc, enum arc_state ghost)
{
	double recent = arc->lists[ARC_RECENT_GHOST].size;
	double frequent = arc->lists[ARC_FREQUENT_GHOST].size;

	if (ghost == ARC_RECENT_GHOST)
		arc->recent_target += max(frequent / recent, 1.0);
	else
		arc->recent_target -= max(recent / frequent, 1.0);
	arc->recent_target = max(min(arc->recent_target, (double)arc->capacity), 0.0);
}

/* Keeps the history in bounds. Only a capacity that has shrunk makes these loops repeat. */
static void trim_ghosts(struct arc *arc)
{
	const struct page_list *recent = &arc->lists[ARC_RECENT_GHOST];
	const struct page_list *frequent = &arc->lists[ARC_FREQUENT_GHOST];

	while (recent->size && arc->lists[ARC_RECENT].size + recent->size > arc->capacity)
		forget_oldest(arc, ARC_RECENT_GHOST);
	while (frequent->size &&
	       arc_size(arc) + recent->size + frequent->size > 2ULL * arc->capacity)
		forget_oldest(arc, ARC_FREQUENT_GHOST);
}

void arc_miss(struct arc *arc, uint32_t page, bool replace)
{
	enum arc_state state = arc->nodes[page].state;

	if (state == ARC_ABSENT) {
		if (replace)
			demote(arc, false);
		enter(arc, page, ARC_RECENT);
		trim_ghosts(arc);
		return;
	}
	adapt(arc, state);
	if (replace)
		demote(arc, state == ARC_FREQUENT_GHOST);
	arc_hit(arc, page);
}

static void *arc_create(const struct sim_setup *setup)
{
	struct arc *arc = xcalloc(1, sizeof(*arc));

	arc->nodes = page_nodes_new(setup);
	arc->capacity = setup->cache_pages;
	return arc;
}

static bool arc_access(void *cache, const struct sim_access *access)
{
	struct arc *arc = cache;
	bool hit = arc_is_cached(arc->nodes[access->page].state);

	if (hit)
		arc_hit(arc, access->page);
	else
		arc_miss(arc, access->page, arc_size(arc) == arc->capacity);
	return hit;
}

static void arc_prefetch(const void *cache, uint64_t position, uint32_t page)
{
	(void)position;
	page_node_prefetch(&((const struct arc *)cache)->nodes[page]);
}

DEFINE_REPLAY(arc)

const struct sim_policy arc_policy = {
	.name = "arc",
	.summary = "adaptive replacement cache",
	.create = arc_create,
	.destroy = page_nodes_destroy,
	.access = arc_access,
	.prefetch = arc_prefetch,
	.replay = arc_replay,
};
