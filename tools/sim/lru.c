// SPDX-License-Identifier: BSD-3-Clause
/*
 * LRU, for all sizes in one pass (Mattson, Gecsei, Slutz and Traiger, 1970).
 *
 * An access hits in every cache that is at least as large as the page's depth
 * in the LRU stack. The stack is a row of slots: each access takes the next
 * slot and leaves a hole where its page was. The depth is then the number of
 * slots since the page's own, less the holes among them. Holes are bits, under
 * a wide tree of running counts that is updated and read without a branch.
 * When the row is used up, the holes are squeezed out.
 *
 * One size needs no counts: it holds the pages from some slot on.
 */
#include "lib/alloc.h"
#include "lib/big_array.h"
#include "lib/kernel_compat.h"
#include "sim/replay.h"

#define WORD_BITS 64
#define FANOUT_SHIFT 4
#define FANOUT (1 << FANOUT_SHIFT)
#define MAX_LEVELS 7 /* enough for 2^32 slots */
#define SLOTS_PER_PAGE 3
#define SPARE_SLOTS 4096

struct lru {
	uint32_t *slot_of; /* by page; slot 0 stands for none */
	uint32_t pages;
	uint32_t slots, next_slot;
	uint32_t room, first_cached; /* for one size */
	uint64_t *holes;
	size_t words;
	/* later[level][n]: the holes under those siblings of node n that follow it */
	uint32_t *later[MAX_LEVELS];
	size_t level_size[MAX_LEVELS];
	unsigned int levels;
};

/* FANOUT elements from element FANOUT - n on are n ones, then zeroes. */
static const uint32_t ones_then_zeroes[2 * FANOUT] = { [0 ... FANOUT - 1] = 1 };

static void *lru_create(const struct sim_setup *setup)
{
	struct lru *lru = xcalloc(1, sizeof(*lru));

	lru->pages = setup->workload->pages;
	lru->slot_of = big_array_new(lru->pages, sizeof(*lru->slot_of));
	lru->slots = lru->pages * SLOTS_PER_PAGE + SPARE_SLOTS;
	lru->next_slot = lru->first_cached = 1;
	lru->room = setup->cache_pages;
	lru->words = lru->slots / WORD_BITS + 1;
	lru->holes = big_array_new(lru->words, sizeof(*lru->holes));
	for (size_t nodes = lru->words; nodes > 1; lru->levels++) {
		nodes = (nodes + FANOUT - 1) / FANOUT;
		lru->level_size[lru->levels] = nodes * FANOUT;
		lru->later[lru->levels] = big_array_new(nodes * FANOUT, sizeof(uint32_t));
	}
	return lru;
}

static void lru_destroy(void *cache)
{
	struct lru *lru = cache;

	for (unsigned int level = 0; level < lru->levels; level++)
		free(lru->later[level]);
	free(lru->holes);
	free(lru->slot_of);
	free(lru);
}

/* Without a flag for a newer processor, the compiler's own is a slower call. */
static inline uint32_t count_bits(uint64_t word)
{
	word -= (word >> 1) & 0x5555555555555555ULL;
	word = (word & 0x3333333333333333ULL) + ((word >> 2) & 0x3333333333333333ULL);
	return (((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fULL) * 0x0101010101010101ULL) >> 56;
}

static void count_hole(uint32_t *restrict siblings, unsigned int child)
{
	const uint32_t *increments = &ones_then_zeroes[FANOUT - child];

#pragma GCC unroll 4
	for (unsigned int i = 0; i < FANOUT; i++)
		siblings[i] += increments[i];
}

/* Makes the slot a hole, and returns the number of holes after it. */
static uint32_t vacate(struct lru *lru, uint32_t slot)
{
	size_t node = slot / WORD_BITS;
	uint32_t holes = count_bits(lru->holes[node] >> (slot % WORD_BITS));

	lru->holes[node] |= 1ULL << (slot % WORD_BITS);
	for (unsigned int level = 0; level < lru->levels; level++, node >>= FANOUT_SHIFT) {
		holes += lru->later[level][node];
		count_hole(&lru->later[level][node - node % FANOUT], node % FANOUT);
	}
	return holes;
}

static uint32_t squeezed(const struct lru *lru, const uint32_t *earlier, uint32_t slot)
{
	uint64_t below = lru->holes[slot / WORD_BITS] & ((1ULL << (slot % WORD_BITS)) - 1);

	return slot - earlier[slot / WORD_BITS] - count_bits(below);
}

static noinline void squeeze(struct lru *lru)
{
	uint32_t *earlier = lru->later[0]; /* borrowed: the tree starts afresh */
	uint32_t holes = 0;

	for (size_t word = 0; word < lru->words; word++) {
		earlier[word] = holes;
		holes += count_bits(lru->holes[word]);
	}
	for (uint32_t page = 0; page < lru->pages && lru->slot_of[page]; page++)
		lru->slot_of[page] = squeezed(lru, earlier, lru->slot_of[page]);
	lru->first_cached = squeezed(lru, earlier, lru->first_cached);
	lru->next_slot -= holes;
	memset(lru->holes, 0, lru->words * sizeof(*lru->holes));
	for (unsigned int level = 0; level < lru->levels; level++)
		memset(lru->later[level], 0, lru->level_size[level] * sizeof(uint32_t));
}

static uint32_t lru_depth(void *cache, const struct sim_access *access)
{
	struct lru *lru = cache;
	uint32_t depth = SIM_DEPTH_INFINITE;
	uint32_t slot;

	if (lru->next_slot == lru->slots)
		squeeze(lru);
	slot = lru->slot_of[access->page];
	if (slot)
		depth = lru->next_slot - slot - vacate(lru, slot);
	lru->slot_of[access->page] = lru->next_slot++;
	return depth;
}

static void evict(struct lru *lru)
{
	uint32_t slot = lru->first_cached;
	uint64_t filled;

	while (!(filled = ~lru->holes[slot / WORD_BITS] >> (slot % WORD_BITS)))
		slot += WORD_BITS - slot % WORD_BITS;
	lru->first_cached = slot + __builtin_ctzll(filled) + 1;
}

static bool lru_access(void *cache, const struct sim_access *access)
{
	struct lru *lru = cache;
	uint32_t slot;

	if (lru->next_slot == lru->slots)
		squeeze(lru);
	slot = lru->slot_of[access->page];
	lru->slot_of[access->page] = lru->next_slot++;
	lru->holes[slot / WORD_BITS] |= (uint64_t)(slot != 0) << (slot % WORD_BITS);
	if (slot >= lru->first_cached)
		return true;
	if (lru->room)
		lru->room--;
	else
		evict(lru);
	return false;
}

static void lru_prefetch(const void *cache, uint64_t position, uint32_t page)
{
	const struct lru *lru = cache;

	(void)position;
	big_array_prefetch(&lru->slot_of[page]);
}

DEFINE_REPLAY(lru)

const struct sim_policy lru_policy = {
	.name = "lru",
	.summary = "least recently used",
	.create = lru_create,
	.destroy = lru_destroy,
	.access = lru_access,
	.depth = lru_depth,
	.prefetch = lru_prefetch,
	.replay = lru_replay,
};
