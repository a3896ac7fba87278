// SPDX-License-Identifier: BSD-3-Clause
/*
 * SIEVE (Zhang, Yang, Yue, Vigfusson and Rashmi, 2024): a hand moves from old
 * pages to new ones, unmarks those that were hit and evicts the first that was
 * not. Survivors keep their place in the queue.
 */
#include "lib/alloc.h"
#include "sim/page_list.h"

enum sieve_state { SIEVE_ABSENT, SIEVE_CACHED, SIEVE_VISITED };

struct sieve {
	struct page_node *nodes;
	struct page_list queue;
	uint32_t capacity;
	uint32_t hand;
};

static void *sieve_create(const struct sim_setup *setup)
{
	struct sieve *sieve = xcalloc(1, sizeof(*sieve));

	sieve->nodes = page_nodes_new(setup);
	sieve->capacity = setup->cache_pages;
	sieve->hand = NO_PAGE;
	return sieve;
}

static void evict(struct sieve *sieve)
{
	for (;;) {
		uint32_t page = sieve->hand == NO_PAGE ? sieve->queue.oldest : sieve->hand;
		struct page_node *node = &sieve->nodes[page];

		sieve->hand = node->newer;
		if (node->state == SIEVE_CACHED) {
			page_list_remove(&sieve->queue, sieve->nodes, page);
			node->state = SIEVE_ABSENT;
			return;
		}
		node->state = SIEVE_CACHED;
	}
}

static bool sieve_access(void *cache, const struct sim_access *access)
{
	struct sieve *sieve = cache;
	struct page_node *node = &sieve->nodes[access->page];

	if (node->state != SIEVE_ABSENT) {
		node->state = SIEVE_VISITED;
		return true;
	}
	if (sieve->queue.size == sieve->capacity)
		evict(sieve);
	page_list_push(&sieve->queue, sieve->nodes, access->page);
	node->state = SIEVE_CACHED;
	return false;
}

const struct sim_policy sieve_policy = {
	.name = "sieve",
	.summary = "one queue and a moving hand",
	.create = sieve_create,
	.destroy = page_nodes_destroy,
	.access = sieve_access,
	.prefetch = page_nodes_prefetch,
};
