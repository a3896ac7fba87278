// SPDX-License-Identifier: BSD-3-Clause
/* MRU: evict the page that was used last. */
#include <stdlib.h>

#include "lib/alloc.h"
#include "lib/big_array.h"
#include "sim/policy.h"

struct mru {
	bool *cached;
	uint32_t room;
	uint32_t last;
};

static void *mru_create(const struct sim_setup *setup)
{
	struct mru *mru = xcalloc(1, sizeof(*mru));

	mru->cached = big_array_new(setup->workload->pages, sizeof(*mru->cached));
	mru->room = setup->cache_pages;
	return mru;
}

static void mru_destroy(void *cache)
{
	struct mru *mru = cache;

	free(mru->cached);
	free(mru);
}

static bool mru_access(void *cache, const struct sim_access *access)
{
	struct mru *mru = cache;
	bool hit = mru->cached[access->page];

	if (!hit && mru->room)
		mru->room--;
	else if (!hit)
		mru->cached[mru->last] = false;
	mru->cached[access->page] = true;
	mru->last = access->page;
	return hit;
}

const struct sim_policy mru_policy = {
	.name = "mru",
	.summary = "most recently used",
	.create = mru_create,
	.destroy = mru_destroy,
	.access = mru_access,
};
