/* SPDX-License-Identifier: BSD-3-Clause */
/* The steps of ARC, for the policy itself and for AMP's default partition. */
#ifndef AMP_SIM_ARC_H
#define AMP_SIM_ARC_H

#include "sim/page_list.h"

/* A page's state. The paper calls these lists T1, T2, B1 and B2. */
enum arc_state {
	ARC_ABSENT,
	ARC_RECENT,
	ARC_FREQUENT,
	ARC_RECENT_GHOST,
	ARC_FREQUENT_GHOST,
	ARC_STATES,
};

struct arc {
	struct page_node *nodes;
	struct page_list lists[ARC_STATES];
	uint32_t capacity; /* may change between accesses */
	double recent_target;
};

static inline bool arc_is_cached(uint32_t state)
{
	return state == ARC_RECENT || state == ARC_FREQUENT;
}

static inline bool arc_is_ghost(uint32_t state)
{
	return state == ARC_RECENT_GHOST || state == ARC_FREQUENT_GHOST;
}

static inline uint32_t arc_size(const struct arc *arc)
{
	return arc->lists[ARC_RECENT].size + arc->lists[ARC_FREQUENT].size;
}

void arc_hit(struct arc *arc, uint32_t page);
/* Brings a page in; with replace, in the place of one that is cached. */
void arc_miss(struct arc *arc, uint32_t page, bool replace);
/* Gives up one cached page, which becomes a ghost. */
void arc_shrink(struct arc *arc);
/* Drops a cached page or a ghost without a trace. */
void arc_forget(struct arc *arc, uint32_t page);

#endif
