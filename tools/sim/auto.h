/* SPDX-License-Identifier: BSD-3-Clause */
/* The cache of "amp sim -auto", which the engine's tests drive too. */
#ifndef AMP_SIM_AUTO_H
#define AMP_SIM_AUTO_H

#include "amp/engine/engine.h"
#include "sim/page_list.h"

#define AUTO_VISITS 8

struct auto_cache {
	struct page_node *nodes; /* a page's state is its tag, or 0 while it is not cached */
	const struct page_name *names;
	struct page_list pages;
	uint32_t capacity;
	unsigned int thinning; /* each page stands for 1 << this many; 0 but in tests */
	uint32_t hand; /* where the next sweep starts */
	struct amp_page run_end; /* the page after its last victim */
	uint32_t visited[AUTO_VISITS]; /* the page that was used last, by file */
	struct amp_record *latest;
	struct amp_engine *engine; /* to be freed */
	struct amp_policy policy;
};

/* The cache is zeroed, but for its nodes and names. */
void auto_cache_init(struct auto_cache *cache, uint32_t capacity, uint64_t memory_pages);
/* Returns true for a hit. */
bool auto_cache_access(struct auto_cache *cache, uint32_t page, uint64_t context);

#endif
