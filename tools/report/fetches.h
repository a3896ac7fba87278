/* SPDX-License-Identifier: BSD-3-Clause */
/* What each context of a trace had read from disk, and how much of that nobody used. */
#ifndef AMP_REPORT_FETCHES_H
#define AMP_REPORT_FETCHES_H

#include "lib/map.h"
#include "lib/trace.h"

/* In pages. Programs and libraries, which AMP leaves alone, are not counted. */
struct fetcher {
	uint64_t context;
	uint64_t fetched, wasted;
	bool maps; /* it reads through a mapping */
};

struct fetches {
	struct fetcher *fetchers; /* the most wasteful first */
	size_t count, capacity;
	uint64_t fetched, wasted;
};

/* Fills a zeroed @fetches, to be freed in any case. Returns 0, or -1 after reporting why. */
int fetches_analyse(struct fetches *fetches, struct trace *trace);
void fetches_free(struct fetches *fetches);

/* Whether its reads depend on more than a replay of the trace's accesses can know. */
bool fetcher_defies_replay(const struct fetcher *fetcher);

#endif
