// SPDX-License-Identifier: BSD-3-Clause
/*
 * OPT (Belady, 1966): evict the page whose next use is furthest away. The page
 * that missed always enters the cache.
 *
 * A cached page is known just by the position of its next use, so the cache is
 * a set of positions: an access hits if its own position is in the set, and
 * the victim is the largest member. The set is a bitmap under levels of
 * summary bits. Positions that have passed are smaller than any that matters,
 * so they are never cleared.
 */
#include <stdlib.h>

#include "lib/alloc.h"
#include "lib/big_array.h"
#include "sim/future.h"
#include "sim/replay.h"

#define WORD_BITS 64
#define MAX_LEVELS 6 /* enough for 2^32 positions */

struct opt {
	const uint32_t *next;
	/* A bit above level 0 says that a word of the level below is not zero. */
	uint64_t *bits[MAX_LEVELS];
	unsigned int levels;
	uint32_t room;
	uint32_t dead; /* cached pages that are never used again */
};

static void *opt_prepare(const struct sim_setup *setup)
{
	return future_compute(setup->workload);
}

static void *opt_create(const struct sim_setup *setup)
{
	struct opt *opt = xcalloc(1, sizeof(*opt));
	size_t words = setup->workload->accesses;

	opt->next = setup->shared;
	opt->room = setup->cache_pages;
	do {
		words = (words + WORD_BITS - 1) / WORD_BITS;
		opt->bits[opt->levels++] = big_array_new(words, sizeof(uint64_t));
	} while (words > 1);
	return opt;
}

static void opt_destroy(void *cache)
{
	struct opt *opt = cache;

	for (unsigned int level = 0; level < opt->levels; level++)
		free(opt->bits[level]);
	free(opt);
}

static void add(struct opt *opt, size_t bit)
{
	for (unsigned int level = 0; level < opt->levels; level++, bit /= WORD_BITS)
		opt->bits[level][bit / WORD_BITS] |= 1ULL << (bit % WORD_BITS);
}

static void remove_largest(struct opt *opt)
{
	size_t bit = 0;

	for (unsigned int level = opt->levels; level--;)
		bit = bit * WORD_BITS + (WORD_BITS - 1 - __builtin_clzll(opt->bits[level][bit]));
	for (unsigned int level = 0; level < opt->levels; level++, bit /= WORD_BITS) {
		uint64_t *word = &opt->bits[level][bit / WORD_BITS];

		*word &= ~(1ULL << (bit % WORD_BITS));
		if (*word)
			break;
	}
}

static bool opt_access(void *cache, const struct sim_access *access)
{
	struct opt *opt = cache;
	uint64_t now = access->position;
	bool hit = (opt->bits[0][now / WORD_BITS] >> (now % WORD_BITS)) & 1;

	if (!hit) {
		if (opt->room)
			opt->room--;
		else if (opt->dead)
			opt->dead--;
		else
			remove_largest(opt);
	}
	if (opt->next[now] == FUTURE_NEVER)
		opt->dead++;
	else
		add(opt, opt->next[now]);
	return hit;
}

static void opt_prefetch(const void *cache, uint64_t position, uint32_t page)
{
	const struct opt *opt = cache;

	(void)page;
	big_array_prefetch(&opt->bits[0][opt->next[position] / WORD_BITS]);
}

DEFINE_REPLAY(opt)

const struct sim_policy opt_policy = {
	.name = "opt",
	.summary = "the fewest misses possible, knowing the future",
	.prepare = opt_prepare,
	.release = free,
	.create = opt_create,
	.destroy = opt_destroy,
	.access = opt_access,
	.prefetch = opt_prefetch,
	.replay = opt_replay,
};
