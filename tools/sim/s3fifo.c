// SPDX-License-Identifier: BSD-3-Clause
/*
 * S3-FIFO (Yang, Zhang, Qiu, Yue and Rashmi, 2023). New pages are on trial in a
 * small queue. Those that are hit there, or that return while they are ghosts,
 * join the main queue, where each hit buys one more round.
 */
#include "lib/alloc.h"
#include "sim/page_list.h"

#define SMALL_PERCENT 10
#define HITS_FOR_MAIN 2
#define MAX_HITS 3

/* A page's state is its queue plus a count of hits times ONE_HIT. */
enum queue { ABSENT, GHOST, SMALL, MAIN, QUEUES, ONE_HIT = QUEUES };

struct s3fifo {
	struct page_node *nodes;
	struct page_list queues[QUEUES];
	uint32_t capacity, main_capacity, ghost_capacity;
};

static void *s3fifo_create(const struct sim_setup *setup)
{
	struct s3fifo *fifo = xcalloc(1, sizeof(*fifo));
	uint64_t capacity = setup->cache_pages;

	fifo->nodes = page_nodes_new(setup);
	fifo->capacity = capacity;
	fifo->main_capacity = capacity - capacity * SMALL_PERCENT / 100;
	fifo->ghost_capacity = capacity * (100 - SMALL_PERCENT) / 100;
	return fifo;
}

static void enter(struct s3fifo *fifo, uint32_t page, enum queue queue, uint32_t hits)
{
	page_list_push(&fifo->queues[queue], fifo->nodes, page);
	fifo->nodes[page].state = queue + hits * ONE_HIT;
}

/* May move every page to the main queue and so evict none. */
static void evict_small(struct s3fifo *fifo)
{
	struct page_list *ghosts = &fifo->queues[GHOST];

	while (fifo->queues[SMALL].size) {
		uint32_t page = page_list_pop_oldest(&fifo->queues[SMALL], fifo->nodes);

		if (fifo->nodes[page].state / ONE_HIT >= HITS_FOR_MAIN) {
			enter(fifo, page, MAIN, 0);
			continue;
		}
		enter(fifo, page, GHOST, 0);
		if (ghosts->size > fifo->ghost_capacity)
			fifo->nodes[page_list_pop_oldest(ghosts, fifo->nodes)].state = ABSENT;
		return;
	}
}

static void evict_main(struct s3fifo *fifo)
{
	for (;;) {
		uint32_t page = page_list_pop_oldest(&fifo->queues[MAIN], fifo->nodes);
		uint32_t hits = fifo->nodes[page].state / ONE_HIT;

		if (!hits) {
			fifo->nodes[page].state = ABSENT;
			return;
		}
		enter(fifo, page, MAIN, hits - 1);
	}
}

static bool s3fifo_access(void *cache, const struct sim_access *access)
{
	struct s3fifo *fifo = cache;
	uint32_t *state = &fifo->nodes[access->page].state;
	enum queue queue = *state % ONE_HIT;

	if (queue == SMALL || queue == MAIN) {
		if (*state / ONE_HIT < MAX_HITS)
			*state += ONE_HIT;
		return true;
	}
	if (queue == GHOST)
		page_list_remove(&fifo->queues[GHOST], fifo->nodes, access->page);
	while (fifo->queues[SMALL].size + fifo->queues[MAIN].size == fifo->capacity) {
		if (fifo->queues[MAIN].size > fifo->main_capacity || !fifo->queues[SMALL].size)
			evict_main(fifo);
		else
			evict_small(fifo);
	}
	enter(fifo, access->page, queue == GHOST ? MAIN : SMALL, 0);
	return false;
}

const struct sim_policy s3fifo_policy = {
	.name = "s3fifo",
	.summary = "a small, a main and a ghost queue",
	.create = s3fifo_create,
	.destroy = page_nodes_destroy,
	.access = s3fifo_access,
	.prefetch = page_nodes_prefetch,
};
