/* SPDX-License-Identifier: BSD-3-Clause */
/* What a trace says about caching: the pattern of each context, and what AMP would gain. */
#ifndef AMP_REPORT_CACHING_H
#define AMP_REPORT_CACHING_H

#include "lib/bps.h"
#include "report/fetches.h"
#include "report/timeline.h"
#include "sim/simulation.h"
#include "sim/sizes.h"

/* Places among the simulation's policies. CURVE_AMP knows the patterns from the start. */
enum curve { CURVE_LRU, CURVE_AMP, CURVE_AUTO, CURVE_OPT, CURVES };

/* Of a longer loop only so many passes are drawn, or the teeth would merge. */
#define CACHING_PASSES_SHOWN 12
/* Of the misses of LRU: a policy that leaves more has gained too little to speak of. */
#define CACHING_WORTHWHILE 0.97

/* Of all reads: with more from contexts that defy a replay, no gain is named. */
#define CACHING_MOST_BLIND 0.15

struct blind_spot {
	const struct fetcher *fetcher;
	double share; /* of all reads */
};

struct caching {
	struct bps patterns;
	struct simulation simulation;
	size_t focus; /* the size that the report is about */
	bool focus_is_given;
	size_t *ranking; /* the workload's contexts, by LRU's misses at that size */
	struct timeline *timelines; /* of the first of those */
	size_t shown;
	struct fetches fetches;
	struct blind_spot *blind_spots; /* the largest first */
	size_t blind_count;
	double blind_share; /* of them all */

	/* Private. */
	struct sim_policy amp;
	const struct sim_policy *policies[CURVES];
	struct workload *workload;
	uint64_t *sizes;
};

/*
 * Fills a zeroed @caching, to be freed in any case. @cache holds the size to focus on,
 * or is empty. Returns 1, or 0 for a trace without accesses, or -1 after reporting why.
 */
int caching_analyse(struct caching *caching, struct trace *trace, const char *name,
		    const struct size_choice *cache, size_t contexts_shown);
void caching_free(struct caching *caching);

/* At the size in focus. */
uint64_t caching_misses(const struct caching *caching, enum curve curve);
uint64_t caching_context_misses(const struct caching *caching, enum curve curve, size_t context);
const struct bps_context *caching_pattern(const struct caching *caching, size_t context);

#endif
