// SPDX-License-Identifier: BSD-3-Clause
/*
 * LIRS (Jiang and Zhang, 2002). Most of the cache holds hot pages (the paper's
 * LIR); the rest is a queue of cold ones (HIR). A stack orders pages by recency
 * down to the oldest hot one. A cold page that is used again while it is on the
 * stack has a shorter reuse distance than that hot page, and takes its place.
 */
#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "sim/page_list.h"

#define COLD_PERCENT 1
/* The stack is at most this many times as long as the cache. */
#define STACK_FACTOR 2

enum lirs_flags { ON_STACK = 1 << 0, HOT = 1 << 1, COLD = 1 << 2 };

struct lirs {
	struct page_node *nodes; /* the stack's links, and the flags */
	struct page_node *queue_nodes;
	struct page_list stack;
	struct page_list cold;
	struct page_list ghosts; /* on the stack but not cached, in order of eviction */
	uint32_t hot_pages, hot_capacity, capacity;
};

static void *lirs_create(const struct sim_setup *setup)
{
	struct lirs *lirs = xcalloc(1, sizeof(*lirs));
	uint64_t capacity = setup->cache_pages;

	lirs->nodes = page_nodes_new(setup);
	lirs->queue_nodes = page_nodes_new(setup);
	lirs->capacity = capacity;
	lirs->hot_capacity = capacity - max_t(uint64_t, capacity * COLD_PERCENT / 100, 1);
	return lirs;
}

static void lirs_destroy(void *cache)
{
	struct lirs *lirs = cache;

	free(lirs->queue_nodes);
	page_nodes_destroy(lirs);
}

/* Takes the page off the stack and out of its queue, and returns the flags that it had. */
static uint32_t detach(struct lirs *lirs, uint32_t page)
{
	uint32_t flags = lirs->nodes[page].state;

	if (flags & ON_STACK)
		page_list_remove(&lirs->stack, lirs->nodes, page);
	if (flags & HOT)
		lirs->hot_pages--;
	else if (flags)
		page_list_remove(flags & COLD ? &lirs->cold : &lirs->ghosts, lirs->queue_nodes,
				 page);
	lirs->nodes[page].state = 0;
	return flags;
}

static void attach(struct lirs *lirs, uint32_t page, uint32_t flags)
{
	if (flags & ON_STACK)
		page_list_push(&lirs->stack, lirs->nodes, page);
	if (flags & HOT)
		lirs->hot_pages++;
	else
		page_list_push(&lirs->cold, lirs->queue_nodes, page);
	lirs->nodes[page].state = flags;
}

static void prune(struct lirs *lirs)
{
	while (lirs->stack.size) {
		uint32_t page = lirs->stack.oldest;
		struct page_node *node = &lirs->nodes[page];

		if (node->state & HOT)
			return;
		if (node->state & COLD) {
			page_list_remove(&lirs->stack, lirs->nodes, page);
			node->state = COLD;
		} else {
			detach(lirs, page);
		}
	}
}

static void evict(struct lirs *lirs)
{
	uint32_t page = page_list_pop_oldest(&lirs->cold, lirs->queue_nodes);

	lirs->nodes[page].state &= ~COLD;
	if (lirs->nodes[page].state & ON_STACK)
		page_list_push(&lirs->ghosts, lirs->queue_nodes, page);
}

static bool lirs_access(void *cache, const struct sim_access *access)
{
	struct lirs *lirs = cache;
	uint32_t flags = detach(lirs, access->page);
	bool hot = (flags & ON_STACK) || lirs->hot_pages < lirs->hot_capacity;

	if (lirs->hot_pages + lirs->cold.size == lirs->capacity)
		evict(lirs);
	attach(lirs, access->page, ON_STACK | (hot ? HOT : COLD));
	if (lirs->hot_pages > lirs->hot_capacity) {
		uint32_t oldest = lirs->stack.oldest;

		detach(lirs, oldest);
		attach(lirs, oldest, COLD);
	}
	prune(lirs);
	if (lirs->stack.size > (uint64_t)lirs->capacity * STACK_FACTOR)
		detach(lirs, lirs->ghosts.oldest);
	return flags & (HOT | COLD);
}

const struct sim_policy lirs_policy = {
	.name = "lirs",
	.summary = "low inter-reference recency set",
	.create = lirs_create,
	.destroy = lirs_destroy,
	.access = lirs_access,
	.prefetch = page_nodes_prefetch,
};
