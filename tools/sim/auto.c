// SPDX-License-Identifier: BSD-3-Clause
/*
 * The kernel's own deciding code, over a model of the page cache: one LRU list,
 * in which a demoted page goes to the end that is evicted next. Written pages
 * are clean at once.
 */
#include "amp/engine/engine.h"
#include "lib/alloc.h"
#include "sim/page_list.h"

#define ONLY_CGROUP 1

/* Reads of a page that are no further apart, in accesses, consume it together. */
#define SAME_VISIT 64
/* How far a release looks for the pages that a sample stands for, as in the kernel. */
#define MAX_SCANNED 128

/* The rest of a page's state is the position of its last access, cut short. */
enum page_flags { RESIDENT = 1, SAMPLED = 2, DEMOTED = 4, FLAGS = 7, FLAG_BITS = 3 };

struct auto_cache {
	struct page_node *nodes;
	uint16_t *partitions; /* of each resident page */
	struct page_list pages;
	uint32_t capacity;
	const struct workload *workload;
	struct amp_engine *engine;
	struct amp_policy policy;
};

static void *auto_create(const struct sim_setup *setup)
{
	struct auto_cache *cache = xcalloc(1, sizeof(*cache));

	cache->nodes = page_nodes_new(setup);
	cache->partitions = xcalloc(setup->workload->pages, sizeof(*cache->partitions));
	cache->capacity = setup->cache_pages;
	cache->workload = setup->workload;
	cache->policy.mode = AMP_MODE_AUTO;
	cache->policy.unlisted = AMP_PATTERN_AUTO;
	cache->engine = amp_engine_init(xcalloc(1, amp_engine_bytes(cache->capacity)),
					cache->capacity, &cache->policy, NULL);
	return cache;
}

static void auto_destroy(void *state)
{
	struct auto_cache *cache = state;

	free(cache->engine);
	free(cache->partitions);
	page_nodes_destroy(cache);
}

static u64 key_of(const struct auto_cache *cache, uint32_t page)
{
	const struct page_name *name = &cache->workload->page_names[page];

	return amp_sample_key(name->file, name->index);
}

static void evict(struct auto_cache *cache)
{
	uint32_t page = page_list_pop_oldest(&cache->pages, cache->nodes);

	if (cache->nodes[page].state & SAMPLED)
		amp_engine_remove(cache->engine, key_of(cache, page), true);
	cache->nodes[page].state = 0;
}

static uint32_t stamp(const struct sim_access *access)
{
	return (uint32_t)access->position << FLAG_BITS;
}

static void push_for_eviction(struct auto_cache *cache, uint32_t page)
{
	page_list_insert(&cache->pages, cache->nodes, page, NO_PAGE,
			 cache->pages.size ? cache->pages.oldest : NO_PAGE);
}

/* Demotes a sample, and the newer pages of its partition up to the next one. */
static void release(struct auto_cache *cache, uint32_t sample)
{
	uint32_t page = sample;

	for (int scanned = 0; scanned < MAX_SCANNED && page != NO_PAGE; scanned++) {
		uint32_t newer = cache->nodes[page].newer;

		if (cache->partitions[page] == cache->partitions[sample]) {
			if (page != sample && (cache->nodes[page].state & SAMPLED))
				return;
			page_list_remove(&cache->pages, cache->nodes, page);
			push_for_eviction(cache, page);
		}
		page = newer;
	}
}

static void fetch(struct auto_cache *cache, const struct sim_access *access)
{
	const struct page_name *name = &cache->workload->page_names[access->page];
	const struct amp_user user = {
		/* To the engine, 0 means unknown. */
		.context = access->context + 1ULL,
		.cgroup = ONLY_CGROUP,
		.file = name->file,
	};
	const struct amp_load load = {
		.free = (cache->capacity - cache->pages.size) >> cache->engine->shift,
	};
	struct amp_advice advice;

	amp_engine_advise(cache->engine, &user, &advice);
	cache->partitions[access->page] = advice.partition;
	if (advice.demote)
		push_for_eviction(cache, access->page);
	else
		page_list_push(&cache->pages, cache->nodes, access->page);

	cache->nodes[access->page].state = RESIDENT | (advice.demote ? DEMOTED : 0) | stamp(access);
	if (amp_index_is_sampled(name->file, name->index, cache->engine->shift)) {
		struct amp_outcome outcome;

		cache->nodes[access->page].state |= SAMPLED;
		outcome = amp_engine_fetch(cache->engine, cache->engine->caches,
					   key_of(cache, access->page), access->page, &user, &load);
		if (outcome.release && cache->nodes[outcome.place].state)
			release(cache, outcome.place);
	}
}

static bool auto_access(void *state, const struct sim_access *access)
{
	struct auto_cache *cache = state;
	uint32_t *found = &cache->nodes[access->page].state;

	if (!*found) {
		if (cache->pages.size == cache->capacity)
			evict(cache);
		fetch(cache, access);
		return false;
	}

	/* The kernel demotes a page only after the last of the small reads that consume it. */
	if (!(*found & DEMOTED) || stamp(access) - (*found & ~FLAGS) > SAME_VISIT << FLAG_BITS) {
		*found &= ~DEMOTED;
		page_list_renew(&cache->pages, cache->nodes, access->page);
	}
	*found = (*found & FLAGS) | stamp(access);
	if (*found & SAMPLED)
		amp_engine_hit(cache->engine, key_of(cache, access->page), false);
	return true;
}

const struct sim_policy auto_policy = {
	.name = "auto",
	.summary = "AMP as the kernel runs it after \"amp load auto\"",
	.needs = SIM_NEEDS_CONTEXTS | SIM_NEEDS_PAGE_NAMES,
	.create = auto_create,
	.destroy = auto_destroy,
	.access = auto_access,
	.prefetch = page_nodes_prefetch,
};
