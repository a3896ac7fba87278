/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Lists of pages in order of arrival. The links of page N are element N of an
 * array, which any number of lists share: a page is on at most one of them.
 * A zeroed list is empty, and a zeroed node is on no list.
 */
#ifndef AMP_SIM_PAGE_LIST_H
#define AMP_SIM_PAGE_LIST_H

#include "lib/big_array.h"
#include "sim/policy.h"

#define NO_PAGE UINT32_MAX

struct page_node {
	uint32_t newer, older; /* NO_PAGE at the ends */
	uint32_t state; /* the policy's own; kept here to share a cache line with the links */
};

struct page_list {
	uint32_t newest, oldest; /* meaningless while the list is empty */
	uint32_t size;
};

static inline struct page_node *page_nodes_new(const struct sim_setup *setup)
{
	return big_array_new(setup->workload->pages, sizeof(struct page_node));
}

static inline void page_node_prefetch(const struct page_node *node)
{
	/* It may straddle two cache lines. */
	big_array_prefetch(&node->newer);
	big_array_prefetch(&node->state);
}

/* For a cache whose first member is its array of nodes. */
void page_nodes_prefetch(const void *cache, uint64_t position, uint32_t page);
/* For such a cache, if it owns nothing else. */
void page_nodes_destroy(void *cache);

/* Puts a page between two neighbours, either of which may be NO_PAGE. */
static inline void page_list_insert(struct page_list *list, struct page_node *nodes, uint32_t page,
				    uint32_t older, uint32_t newer)
{
	nodes[page].older = older;
	nodes[page].newer = newer;
	*(older == NO_PAGE ? &list->oldest : &nodes[older].newer) = page;
	*(newer == NO_PAGE ? &list->newest : &nodes[newer].older) = page;
	list->size++;
}

static inline void page_list_push(struct page_list *list, struct page_node *nodes, uint32_t page)
{
	page_list_insert(list, nodes, page, list->size ? list->newest : NO_PAGE, NO_PAGE);
}

static inline void page_list_remove(struct page_list *list, struct page_node *nodes, uint32_t page)
{
	uint32_t older = nodes[page].older, newer = nodes[page].newer;

	*(older == NO_PAGE ? &list->oldest : &nodes[older].newer) = newer;
	*(newer == NO_PAGE ? &list->newest : &nodes[newer].older) = older;
	list->size--;
}

static inline void page_list_renew(struct page_list *list, struct page_node *nodes, uint32_t page)
{
	page_list_remove(list, nodes, page);
	page_list_push(list, nodes, page);
}

static inline uint32_t page_list_pop_oldest(struct page_list *list, struct page_node *nodes)
{
	uint32_t page = list->oldest;

	page_list_remove(list, nodes, page);
	return page;
}

#endif
