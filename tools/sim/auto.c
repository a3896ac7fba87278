// SPDX-License-Identifier: BSD-3-Clause
/*
 * The kernel's own engine, over a model of the page cache: one LRU list, in which a demoted
 * page goes to the end that is evicted next. There is no readahead, and written pages are
 * clean at once.
 */
#include "sim/auto.h"

#include "lib/alloc.h"

static const struct amp_cgroup only_cgroup = { .id = 1 };

void auto_cache_init(struct auto_cache *cache, uint32_t capacity, uint64_t memory_pages)
{
	cache->capacity = capacity;
	cache->hand = NO_PAGE;
	cache->policy.mode = AMP_MODE_AUTO;
	cache->policy.unlisted = AMP_PATTERN_AUTO;
	cache->engine = amp_engine_init(xcalloc(1, amp_engine_bytes(memory_pages)), memory_pages,
					&cache->policy, NULL);
}

static struct amp_page name_of(const struct auto_cache *cache, uint32_t page)
{
	return (struct amp_page){ cache->names[page].file, cache->names[page].index };
}

static void take_off_list(struct auto_cache *cache, uint32_t page)
{
	if (cache->hand == page)
		cache->hand = cache->nodes[page].newer;
	page_list_remove(&cache->pages, cache->nodes, page);
}

static void retag(struct auto_cache *cache, uint32_t page, u32 tag)
{
	if (cache->nodes[page].state & AMP_TAG_SAMPLE)
		amp_engine_retagged(cache->engine, name_of(cache, page), tag);
	cache->nodes[page].state = tag;
}

static void demote(struct auto_cache *cache, uint32_t page)
{
	take_off_list(cache, page);
	page_list_insert(&cache->pages, cache->nodes, page, NO_PAGE,
			 cache->pages.size ? cache->pages.oldest : NO_PAGE);
	retag(cache, page, cache->nodes[page].state | AMP_TAG_DEMOTED);
}

static void sweep(struct auto_cache *cache, uint64_t wanted)
{
	struct amp_cache *limit = cache->engine->caches;

	for (uint64_t steps = wanted * AMP_SWEEP_EFFORT; wanted && steps; steps--) {
		uint32_t page = cache->hand == NO_PAGE ? cache->pages.oldest : cache->hand;
		struct amp_page name = name_of(cache, page);
		bool follows = name.index && !memcmp(&name, &cache->run_end, sizeof(name));
		enum amp_fate fate = amp_page_fate(cache->engine, limit, cache->nodes[page].state,
						   follows ? AMP_AFTER_VICTIM : AMP_IN_SWEEP);

		cache->hand = cache->nodes[page].newer;
		if (fate == AMP_FATE_DISOWN) {
			retag(cache, page, amp_tag_disowned(limit->clock.now));
		} else if (fate == AMP_FATE_DEMOTE) {
			demote(cache, page);
			cache->run_end = (struct amp_page){ name.file, name.index + 1 };
			wanted--;
		}
	}
}

static void evict(struct auto_cache *cache)
{
	uint32_t page = cache->pages.oldest;
	u32 tag = cache->nodes[page].state;

	take_off_list(cache, page);
	amp_ghost_leave(cache->engine, name_of(cache, page), tag);
	if (tag & AMP_TAG_SAMPLE)
		amp_engine_removed(cache->engine, name_of(cache, page), true);
	cache->nodes[page].state = 0;
}

static void use(struct auto_cache *cache, uint32_t page, u32 tag)
{
	const struct amp_use use = { .tag = tag, .cgroup = only_cgroup, .passing = true };

	if ((tag & AMP_TAG_SAMPLE) && tag != cache->nodes[page].state)
		amp_engine_used(cache->engine, name_of(cache, page), &use);
	cache->nodes[page].state = tag;
}

static struct amp_record *record_for(struct auto_cache *cache, uint64_t context)
{
	struct amp_engine *engine = cache->engine;

	/* To the engine, 0 means unknown. */
	if (!cache->latest || cache->latest->context != context + 1)
		cache->latest =
			amp_record_by_id(engine, amp_record_get(engine, engine->caches, context + 1,
								only_cgroup.id, NULL));
	return cache->latest;
}

static u32 first_tag(struct auto_cache *cache, uint32_t page, const struct amp_record *record)
{
	struct amp_page name = name_of(cache, page);
	bool sampled = amp_sample_near(name, cache->engine->shift) == name.index;

	return amp_tag_after_fetch(cache->engine, record, name) | (sampled ? AMP_TAG_SAMPLE : 0);
}

static void fetch(struct auto_cache *cache, uint32_t page, struct amp_record *record)
{
	u32 tag = first_tag(cache, page, record);
	struct amp_orders orders = { 0 };

	page_list_push(&cache->pages, cache->nodes, page);
	if (tag & AMP_TAG_SAMPLE) {
		const struct amp_load load = {
			.free = (u64)(cache->capacity - cache->pages.size) << cache->thinning,
			.file = (u64)cache->pages.size << cache->thinning,
		};

		orders = amp_engine_added(cache->engine, name_of(cache, page),
					  amp_tag(record->id, AMP_HISTORY_UNREAD, tag), only_cgroup,
					  &load);
	}
	use(cache, page, tag);
	if (cache->policy.observe)
		return;
	sweep(cache, orders.sweep >> cache->thinning);
	if (amp_leaves_at_once(cache->engine, record, tag))
		demote(cache, page);
}

bool auto_cache_access(struct auto_cache *cache, uint32_t page, uint64_t context)
{
	u32 tag = cache->nodes[page].state;
	uint32_t *visited = &cache->visited[cache->names[page].file % AUTO_VISITS];
	bool same_visit = *visited == page;

	*visited = page;
	if (!tag) {
		if (cache->pages.size == cache->capacity)
			evict(cache);
		fetch(cache, page, record_for(cache, context));
		return false;
	}
	/* Small reads consume a page together. */
	if (same_visit)
		return true;

	take_off_list(cache, page);
	page_list_push(&cache->pages, cache->nodes, page);
	if (amp_record_by_id(cache->engine, amp_tag_record(tag)))
		use(cache, page, amp_tag_after_hit(tag, cache->engine->caches->clock.now));
	else
		use(cache, page, first_tag(cache, page, record_for(cache, context)));
	return true;
}

static void *auto_create(const struct sim_setup *setup)
{
	struct auto_cache *cache = xcalloc(1, sizeof(*cache));

	cache->nodes = page_nodes_new(setup);
	cache->names = setup->workload->page_names;
	auto_cache_init(cache, setup->cache_pages, setup->cache_pages);
	return cache;
}

static void auto_destroy(void *state)
{
	struct auto_cache *cache = state;

	free(cache->engine);
	page_nodes_destroy(cache);
}

static bool auto_access(void *state, const struct sim_access *access)
{
	return auto_cache_access(state, access->page, access->context);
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
