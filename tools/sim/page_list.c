// SPDX-License-Identifier: BSD-3-Clause
#include "sim/page_list.h"

#include <stdlib.h>

void page_nodes_prefetch(const void *cache, uint64_t position, uint32_t page)
{
	const struct page_node *const *nodes = cache;

	(void)position;
	page_node_prefetch(&(*nodes)[page]);
}

void page_nodes_destroy(void *cache)
{
	struct page_node **nodes = cache;

	free(*nodes);
	free(cache);
}
