// SPDX-License-Identifier: BSD-3-Clause
/*
 * Each looping context has an MRU partition, and the default partition is ARC.
 * Pages of one-shot contexts are the first to go.
 *
 * A miss replaces a page of its own partition, unless that partition has earned
 * the right to grow at the cost of another, chosen at random. The right is
 * earned at the rate at which more room would bring more hits. With G pages
 * more, the default partition would hit wherever it now hits its G ghosts, and a
 * loop of L pages on G / L of its accesses. So the former grows at each ghost
 * hit, and the latter every L / G accesses.
 */
#include "sim/partitions.h"

#include "lib/alloc.h"
#include "sim/arc.h"
#include "sim/id_set.h"
#include "sim/random.h"

/* Squeezed to nothing, the default partition still needs ghosts to win room back. */
#define MIN_GHOSTS_ONE_IN 8
#define PROBE_ONE_IN 16
/* With fewer loops, the page that each would give stays in the processor's cache. */
#define MANY_LOOPS 256
/* Draws between the steps of loading a donor. */
#define DRAWS_AHEAD 4

/* States of a page, besides those of ARC. */
enum { IN_ONESHOT = ARC_STATES, IN_LOOP };

struct context {
	enum amp_pattern pattern;
	uint64_t loop_pages;
	double credit; /* the pages by which it may grow */
	struct page_list pages;
};

struct partitions {
	struct arc arc; /* first, for page_nodes_prefetch() */
	struct page_list oneshot;
	struct context *contexts;
	uint32_t *owner; /* by page: its loop, or else its last user */
	struct id_set loops; /* the contexts whose partition holds pages */
	uint32_t capacity, size;
	const struct verdicts *verdicts;
	size_t verdicts_applied;
	uint64_t random;
};

void verdicts_add(struct verdicts *verdicts, struct verdict verdict)
{
	*ARRAY_APPEND(verdicts->list, verdicts->count, verdicts->capacity) = verdict;
}

void verdicts_free(void *verdicts)
{
	free(((struct verdicts *)verdicts)->list);
	free(verdicts);
}

void *partitions_create(const struct sim_setup *setup)
{
	struct partitions *cache = xcalloc(1, sizeof(*cache));

	cache->arc.nodes = page_nodes_new(setup);
	cache->owner = big_array_new(setup->workload->pages, sizeof(*cache->owner));
	cache->contexts = xcalloc(setup->workload->contexts, sizeof(*cache->contexts));
	id_set_init(&cache->loops, setup->workload->contexts);
	cache->capacity = setup->cache_pages;
	cache->verdicts = setup->shared;
	cache->random = setup->seed;
	return cache;
}

void partitions_destroy(void *state)
{
	struct partitions *cache = state;

	id_set_destroy(&cache->loops);
	free(cache->contexts);
	free(cache->owner);
	page_nodes_destroy(cache);
}

static void take_out(struct partitions *cache, uint32_t page)
{
	struct page_node *nodes = cache->arc.nodes;

	if (nodes[page].state == IN_LOOP) {
		struct page_list *pages = &cache->contexts[cache->owner[page]].pages;

		page_list_remove(pages, nodes, page);
		if (!pages->size)
			id_set_remove(&cache->loops, cache->owner[page]);
	} else if (nodes[page].state == IN_ONESHOT) {
		page_list_remove(&cache->oneshot, nodes, page);
	} else if (nodes[page].state != ARC_ABSENT) {
		arc_forget(&cache->arc, page);
	}
	nodes[page].state = ARC_ABSENT;
}

/* Moves a page, cached or not, to the partition of a context that is not default. */
static void put_in(struct partitions *cache, uint32_t page, uint32_t context)
{
	struct page_list *pages = &cache->contexts[context].pages;
	bool loop = cache->contexts[context].pattern == AMP_PATTERN_LOOP;

	take_out(cache, page);
	if (loop && !pages->size)
		id_set_add(&cache->loops, context);
	page_list_push(loop ? pages : &cache->oneshot, cache->arc.nodes, page);
	cache->arc.nodes[page].state = loop ? IN_LOOP : IN_ONESHOT;
	cache->owner[page] = context;
}

/* The newest one-shot page may be half read, so only another one-shot page replaces it. */
static bool evict_oneshot(struct partitions *cache, enum amp_pattern newcomer)
{
	bool spare_newest = newcomer != AMP_PATTERN_ONESHOT && cache->capacity > 1;
	uint32_t page = cache->oneshot.newest;

	if (cache->oneshot.size <= spare_newest)
		return false;
	take_out(cache, spare_newest ? cache->arc.nodes[page].older : page);
	return true;
}

/* The loop that a later draw will pick, unless one comes or goes meanwhile. */
static const struct context *likely_donor(const struct partitions *cache, uint32_t choices,
					  uint64_t draws)
{
	uint64_t random = cache->random + draws * RANDOM_STEP;
	uint32_t choice = random_below(&random, choices);

	return &cache->contexts[cache->loops.members[min(choice, cache->loops.size - 1)]];
}

/* A donor, its newest page and the next lie anywhere in memory, and each leads to the other. */
static void prefetch_donors(const struct partitions *cache, uint32_t choices)
{
	const struct page_node *nodes = cache->arc.nodes;
	uint32_t later = likely_donor(cache, choices, 2ULL * DRAWS_AHEAD)->pages.newest;
	uint32_t older = nodes[likely_donor(cache, choices, DRAWS_AHEAD)->pages.newest].older;

	big_array_prefetch(&likely_donor(cache, choices, 3ULL * DRAWS_AHEAD)->pages);
	page_node_prefetch(&nodes[later]);
	big_array_prefetch(&cache->owner[later]);
	if (older != NO_PAGE)
		page_node_prefetch(&nodes[older]);
}

/* Returns the pages of a loop, or NULL for the default partition. One must hold pages. */
static struct page_list *choose_donor(struct partitions *cache, struct page_list *own, bool grow)
{
	uint32_t own_size = own ? own->size : arc_size(&cache->arc);
	uint32_t choices = cache->loops.size + (arc_size(&cache->arc) > 0);

	if (own_size && (!grow || choices == 1))
		return own;
	if (cache->loops.size > MANY_LOOPS)
		prefetch_donors(cache, choices);
	for (;;) {
		uint32_t choice = random_below(&cache->random, choices);
		struct page_list *donor = NULL;

		if (choice < cache->loops.size)
			donor = &cache->contexts[cache->loops.members[choice]].pages;
		if (donor != own)
			return donor;
	}
}

/* Frees a page and returns true, or returns false if the default partition must give one. */
static bool make_room(struct partitions *cache, struct context *context, bool ghost_hit)
{
	struct page_list *donor;

	if (cache->size < cache->capacity) {
		cache->size++;
		return true;
	}
	if (evict_oneshot(cache, context->pattern))
		return true;
	if (context->pattern == AMP_PATTERN_DEFAULT) {
		donor = choose_donor(cache, NULL, ghost_hit);
	} else {
		bool grow = context->credit >= 1;

		context->credit -= grow;
		donor = choose_donor(cache, &context->pages, grow);
	}
	if (donor)
		take_out(cache, donor->newest);
	return donor;
}

static void miss(struct partitions *cache, const struct sim_access *access)
{
	struct context *context = &cache->contexts[access->context];
	bool room = make_room(cache, context, arc_is_ghost(cache->arc.nodes[access->page].state));

	if (context->pattern == AMP_PATTERN_DEFAULT) {
		arc_miss(&cache->arc, access->page, !room);
		cache->owner[access->page] = access->context;
		return;
	}
	if (!room)
		arc_shrink(&cache->arc);
	put_in(cache, access->page, access->context);
}

/* A page follows its last user, but no scan takes one that a default context uses. */
static void hit(struct partitions *cache, const struct sim_access *access)
{
	enum amp_pattern pattern = cache->contexts[access->context].pattern;
	uint32_t page = access->page;
	bool in_default = arc_is_cached(cache->arc.nodes[page].state);

	if (pattern == AMP_PATTERN_DEFAULT) {
		if (in_default) {
			arc_hit(&cache->arc, page);
		} else {
			take_out(cache, page);
			arc_miss(&cache->arc, page, false);
		}
		cache->owner[page] = access->context;
	} else if (pattern == AMP_PATTERN_LOOP) {
		if (!in_default ||
		    cache->contexts[cache->owner[page]].pattern != AMP_PATTERN_DEFAULT)
			put_in(cache, page, access->context);
	}
}

static void apply_verdicts(struct partitions *cache, uint64_t position)
{
	for (; cache->verdicts_applied < cache->verdicts->count; cache->verdicts_applied++) {
		const struct verdict *verdict = &cache->verdicts->list[cache->verdicts_applied];
		struct context *context = &cache->contexts[verdict->context];

		if (verdict->position > position)
			return;
		context->pattern = verdict->pattern;
		context->loop_pages = max_t(uint64_t, verdict->loop_pages, 1);
		context->credit = 0;
	}
}

/*
 * The G above. ARC has few ghosts while its pages are new or all in use, but a
 * loop must still be able to find out whether they are needed.
 */
static uint32_t ghost_size(const struct arc *arc)
{
	uint32_t ghosts = arc->lists[ARC_RECENT_GHOST].size + arc->lists[ARC_FREQUENT_GHOST].size;

	return max(ghosts + arc->lists[ARC_RECENT].size, arc->capacity / PROBE_ONE_IN + 1);
}

bool partitions_access(void *state, const struct sim_access *access)
{
	struct partitions *cache = state;
	struct context *context = &cache->contexts[access->context];
	uint32_t page_state = cache->arc.nodes[access->page].state;
	uint32_t elsewhere = cache->size - arc_size(&cache->arc);
	bool cached = arc_is_cached(page_state) || page_state >= IN_ONESHOT;
	/* Small reads of one page are one step of a loop. */
	bool same_step = context->pages.size && context->pages.newest == access->page;

	apply_verdicts(cache, access->position);
	cache->arc.capacity =
		max(cache->capacity - elsewhere, (cache->capacity - 1) / MIN_GHOSTS_ONE_IN + 1);
	if (context->pattern == AMP_PATTERN_LOOP && !same_step) {
		/* What a loop does not spend within a pass, it does not need. */
		context->credit += (double)ghost_size(&cache->arc) / (double)context->loop_pages;
		context->credit = min(context->credit, (double)cache->arc.capacity);
	}
	if (cached)
		hit(cache, access);
	else
		miss(cache, access);
	return cached;
}
