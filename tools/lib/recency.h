/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * The detector of the AMP paper, for one context. It keeps the context's pages
 * in order of last access. A repeat of the page at position p (from 0, oldest
 * first) of n has recency p / (n - 1), or 0.5 when n is 1. A loop always returns
 * to its oldest page, so its mean is near 0; random access gives 0.5.
 *
 * An access costs O(log n), and memory follows n.
 */
#ifndef AMP_RECENCY_H
#define AMP_RECENCY_H

#include "amp/engine/policy.h"
#include "lib/map.h"

#define RECENCY_LOOP_BELOW 0.4
/* "Almost no repeats": at most one access in so many. */
#define RECENCY_ONESHOT_ONE_IN 100

/* What recency_access() returns in place of a recency. */
#define RECENCY_FIRST (-1.0)
#define RECENCY_COLLAPSED (-2.0)

/* A zeroed one is ready. */
struct recency {
	bool count_consecutive; /* set to count an access to the page just accessed */
	uint64_t accesses; /* without the collapsed ones */
	uint64_t repeats;
	double sum;
	/* Private. */
	struct map stamps; /* page to the time of its last access, and their number */
	uint64_t last_page;
	uint64_t *live; /* a bit for each stamp in use */
	uint32_t *tree; /* Fenwick sums of those bits, a word at a time */
	size_t words, next_stamp;
};

void recency_free(struct recency *recency);

/* @page is any name for a page. Returns the access's recency, or one of the above. */
double recency_access(struct recency *recency, uint64_t page);

/* 1 for the newest page, up to recency_pages() for the oldest; 0 for one never accessed. */
uint64_t recency_depth(const struct recency *recency, uint64_t page);

static inline uint64_t recency_pages(const struct recency *recency)
{
	return recency->stamps.count;
}

/* Adds 1 to @pages_by_accesses for each page, under the number of its accesses. */
void recency_tally(const struct recency *recency, struct map *pages_by_accesses);

/* NaN before the first repeat. */
double recency_mean(const struct recency *recency);
/* The paper's verdict on the accesses so far; default before the first. */
enum amp_pattern recency_pattern(const struct recency *recency);

#endif
