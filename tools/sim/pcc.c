// SPDX-License-Identifier: BSD-3-Clause
/*
 * PCC's cache management. A page belongs to the pattern of its last access.
 * Sequential pages go first. After them the victim comes from whichever side
 * gains less from its last page: the loop with the longest period (MRU), where
 * a page earns one hit a period, or the other pages (LRU), where a page earns
 * what a ghost has lately been earning.
 */
#include <float.h>

#include "lib/alloc.h"
#include "sim/page_list.h"
#include "sim/pcc_loops.h"

#define GHOSTS_ONE_IN 8

/* A page's state. IN_LOOP is added to the number of the loop's context. */
enum { ABSENT, GHOST, IN_OTHER, IN_SEQUENTIAL, IN_LOOP };

struct pcc {
	struct page_node *nodes;
	struct page_list *lists; /* by state */
	struct pcc_detector detector;
	struct pcc_loops loops;
	uint32_t slowest; /* of those */
	uint32_t slowest_valid_for; /* so many more evictions */
	uint32_t capacity, size, ghost_capacity;
	double ghost_hit_rate; /* per access, averaged over about `capacity` of them */
};

static void *pcc_create(const struct sim_setup *setup)
{
	struct pcc *pcc = xcalloc(1, sizeof(*pcc));

	pcc->nodes = page_nodes_new(setup);
	pcc->lists = xcalloc(IN_LOOP + setup->workload->contexts, sizeof(*pcc->lists));
	pcc_detector_init(&pcc->detector, setup->workload);
	pcc_loops_init(&pcc->loops, &pcc->detector, setup->workload->contexts);
	pcc->capacity = setup->cache_pages;
	pcc->ghost_capacity = pcc->capacity / GHOSTS_ONE_IN + 1;
	return pcc;
}

static void pcc_destroy(void *cache)
{
	struct pcc *pcc = cache;

	pcc_loops_destroy(&pcc->loops);
	pcc_detector_destroy(&pcc->detector);
	free(pcc->lists);
	page_nodes_destroy(pcc);
}

static void move(struct pcc *pcc, uint32_t page, uint32_t to)
{
	uint32_t from = pcc->nodes[page].state;

	if (from != ABSENT)
		page_list_remove(&pcc->lists[from], pcc->nodes, page);
	if (from >= IN_LOOP && !pcc->lists[from].size)
		pcc_loops_remove(&pcc->loops, from - IN_LOOP);
	if (to >= IN_LOOP && !pcc->lists[to].size)
		pcc_loops_add(&pcc->loops, to - IN_LOOP);
	if (to != ABSENT)
		page_list_push(&pcc->lists[to], pcc->nodes, page);
	pcc->nodes[page].state = to;
}

/* The choice among n loops stands for n evictions, or until it has no page left. */
static uint32_t slowest_loop(struct pcc *pcc)
{
	if (!pcc->slowest_valid_for || !pcc->lists[IN_LOOP + pcc->slowest].size) {
		pcc->slowest = pcc_loops_slowest(&pcc->loops);
		pcc->slowest_valid_for = pcc->loops.held.size;
	}
	pcc->slowest_valid_for--;
	return pcc->slowest;
}

static void evict(struct pcc *pcc)
{
	if (pcc->lists[IN_SEQUENTIAL].size) {
		move(pcc, pcc->lists[IN_SEQUENTIAL].newest, ABSENT);
		return;
	}
	if (pcc->loops.held.size) {
		uint32_t loop = slowest_loop(pcc);
		double other_gain = pcc->ghost_hit_rate / pcc->ghost_capacity;

		if (!pcc->lists[IN_OTHER].size ||
		    1 / pcc_period(&pcc->detector, loop) < other_gain) {
			move(pcc, pcc->lists[IN_LOOP + loop].newest, ABSENT);
			return;
		}
	}
	move(pcc, pcc->lists[IN_OTHER].oldest, GHOST);
	if (pcc->lists[GHOST].size > pcc->ghost_capacity)
		move(pcc, pcc->lists[GHOST].oldest, ABSENT);
}

static uint32_t list_for(const struct pcc *pcc, uint32_t context)
{
	enum pcc_pattern pattern = pcc_pattern(&pcc->detector, context);

	if (pattern == PCC_LOOP)
		return IN_LOOP + context;
	return pattern == PCC_SEQUENTIAL ? IN_SEQUENTIAL : IN_OTHER;
}

static bool pcc_access(void *cache, const struct sim_access *access)
{
	struct pcc *pcc = cache;
	uint32_t state = pcc->nodes[access->page].state;
	uint64_t before = pcc->detector.now;
	bool hit = state > GHOST;

	pcc_loops_note(&pcc->loops, pcc_observe(&pcc->detector, access));
	pcc_loops_note(&pcc->loops, access->context);
	if (pcc->detector.now != before)
		pcc->ghost_hit_rate += ((state == GHOST) - pcc->ghost_hit_rate) / pcc->capacity;
	/* Arithmetic on denormal numbers is very slow. */
	if (pcc->ghost_hit_rate < FLT_MIN)
		pcc->ghost_hit_rate = 0;
	if (!hit && pcc->size == pcc->capacity)
		evict(pcc);
	else if (!hit)
		pcc->size++;
	move(pcc, access->page, list_for(pcc, access->context));
	return hit;
}

const struct sim_policy pcc_policy = {
	.name = "pcc",
	.summary = "program-counter-based classification, per context",
	.needs = SIM_NEEDS_CONTEXTS,
	.create = pcc_create,
	.destroy = pcc_destroy,
	.access = pcc_access,
	.prefetch = page_nodes_prefetch,
};
