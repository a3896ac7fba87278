// SPDX-License-Identifier: BSD-3-Clause
/*
 * DEAR's cache management, in two levels. The process that holds the least
 * recently used page must give one up, and its pattern decides which: MRU, LFU
 * or LRU. If it spares the least recently used page, that page takes the place
 * of the victim in the global order, so that choosing well costs it nothing.
 */
#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "sim/dear_detector.h"
#include "sim/page_list.h"

/* LFU treats higher frequencies as this one. */
#define MAX_FREQUENCY 32

struct holding {
	struct page_list by_recency;
	struct page_list by_frequency[MAX_FREQUENCY];
};

struct dear {
	struct page_node *global_nodes; /* state: whether the page is cached */
	struct page_node *recency_nodes; /* state: the process that holds it */
	struct page_node *frequency_nodes; /* state: its list in by_frequency */
	struct page_list global;
	struct holding *holdings; /* by process */
	struct dear_detector *detector;
	uint32_t capacity;
};

static void *dear_create(const struct sim_setup *setup)
{
	struct dear *dear = xcalloc(1, sizeof(*dear));

	dear->global_nodes = page_nodes_new(setup);
	dear->recency_nodes = page_nodes_new(setup);
	dear->frequency_nodes = page_nodes_new(setup);
	dear->holdings = xcalloc(setup->workload->processes, sizeof(*dear->holdings));
	dear->detector = dear_detector_new(setup->workload);
	dear->capacity = setup->cache_pages;
	return dear;
}

static void dear_destroy(void *cache)
{
	struct dear *dear = cache;

	dear_detector_free(dear->detector);
	free(dear->holdings);
	free(dear->frequency_nodes);
	free(dear->recency_nodes);
	page_nodes_destroy(dear);
}

static void take_out(struct dear *dear, uint32_t page)
{
	struct holding *holding = &dear->holdings[dear->recency_nodes[page].state];

	page_list_remove(&dear->global, dear->global_nodes, page);
	page_list_remove(&holding->by_recency, dear->recency_nodes, page);
	page_list_remove(&holding->by_frequency[dear->frequency_nodes[page].state],
			 dear->frequency_nodes, page);
	dear->global_nodes[page].state = false;
}

static void put_in(struct dear *dear, uint32_t page, uint32_t process)
{
	struct holding *holding = &dear->holdings[process];
	uint32_t rank = min_t(uint32_t, dear_frequency(dear->detector, page), MAX_FREQUENCY) - 1;

	page_list_push(&dear->global, dear->global_nodes, page);
	page_list_push(&holding->by_recency, dear->recency_nodes, page);
	page_list_push(&holding->by_frequency[rank], dear->frequency_nodes, page);
	dear->global_nodes[page].state = true;
	dear->recency_nodes[page].state = process;
	dear->frequency_nodes[page].state = rank;
}

static uint32_t choose_victim(const struct dear *dear, uint32_t process)
{
	const struct holding *holding = &dear->holdings[process];
	const struct page_list *rarest = holding->by_frequency;

	switch (dear_pattern(dear->detector, process)) {
	case DEAR_SEQUENTIAL:
	case DEAR_LOOP:
		return holding->by_recency.newest;
	case DEAR_PROBABILISTIC:
		while (!rarest->size)
			rarest++;
		return rarest->oldest;
	default:
		return holding->by_recency.oldest;
	}
}

static void evict(struct dear *dear)
{
	struct page_node *nodes = dear->global_nodes;
	uint32_t candidate = dear->global.oldest;
	uint32_t victim = choose_victim(dear, dear->recency_nodes[candidate].state);

	if (victim != candidate) {
		page_list_remove(&dear->global, nodes, candidate);
		page_list_insert(&dear->global, nodes, candidate, victim, nodes[victim].newer);
	}
	take_out(dear, victim);
}

static bool dear_access(void *cache, const struct sim_access *access)
{
	struct dear *dear = cache;
	bool hit = dear->global_nodes[access->page].state;

	dear_observe(dear->detector, access);
	if (hit)
		take_out(dear, access->page);
	else if (dear->global.size == dear->capacity)
		evict(dear);
	put_in(dear, access->page, access->process);
	return hit;
}

const struct sim_policy dear_policy = {
	.name = "dear",
	.summary = "detection-based adaptive replacement, per process",
	.needs = SIM_NEEDS_PROCESSES,
	.create = dear_create,
	.destroy = dear_destroy,
	.access = dear_access,
	.prefetch = page_nodes_prefetch,
};
