// SPDX-License-Identifier: BSD-3-Clause
#include "report/caching.h"

#include "analysis/classify.h"
#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/sort.h"
#include "sim/formats/native.h"
#include "sim/ranking.h"

uint64_t caching_misses(const struct caching *caching, enum curve curve)
{
	return simulation_misses(&caching->simulation, curve, caching->focus);
}

uint64_t caching_context_misses(const struct caching *caching, enum curve curve, size_t context)
{
	return simulation_context_misses(&caching->simulation, curve, caching->focus)[context];
}

const struct bps_context *caching_pattern(const struct caching *caching, size_t context)
{
	static const struct bps_context unknown = { .pattern = AMP_PATTERN_DEFAULT };

	return bps_find(&caching->patterns, caching->workload->context_ids[context]) ?: &unknown;
}

/* The usual spread, and after it the given size, if any. */
static int choose_sizes(struct caching *caching, const struct size_choice *cache)
{
	uint64_t footprint = caching->workload->pages, *given;
	size_t *count = &caching->simulation.size_count, given_count;

	caching->sizes = size_choice_resolve(&(struct size_choice){ 0 }, footprint, count);
	caching->focus = *count / 2;
	if (!cache->count)
		return 0;
	given = size_choice_resolve(cache, footprint, &given_count);
	if (!given)
		return -1;
	caching->focus_is_given = true;
	caching->focus = (*count)++;
	caching->sizes = xreallocarray(caching->sizes, *count, sizeof(*caching->sizes));
	caching->sizes[caching->focus] = *given;
	free(given);
	return 0;
}

static int simulate(struct caching *caching)
{
	struct simulation *simulation = &caching->simulation;
	struct sim_change best, worst;

	caching->amp = *sim_policy_named("ampc");
	caching->amp.name = "amp";
	caching->policies[CURVE_LRU] = sim_policy_named("lru");
	caching->policies[CURVE_AMP] = &caching->amp;
	caching->policies[CURVE_AUTO] = sim_policy_named("auto");
	caching->policies[CURVE_OPT] = sim_policy_named("opt");
	simulation->workload = caching->workload;
	simulation->patterns = &caching->patterns;
	simulation->policies = caching->policies;
	simulation->policy_count = CURVES;
	simulation->sizes = caching->sizes;
	simulation->seed = 1;
	simulation->by_context = true;
	if (simulation_run(simulation))
		return -1;
	simulation_compare(simulation, CURVE_AMP, CURVE_LRU, &best, &worst);
	if (!caching->focus_is_given && best.ratio <= CACHING_WORTHWHILE)
		caching->focus = best.size;
	return 0;
}

static int draw_contexts(struct caching *caching, struct trace *trace, size_t wanted)
{
	const struct simulation *simulation = &caching->simulation;

	caching->ranking =
		rank_falling(simulation_context_misses(simulation, CURVE_LRU, caching->focus),
			     caching->workload->contexts);
	caching->shown = min_t(size_t, wanted, caching->workload->contexts);
	caching->timelines = xcalloc(caching->shown, sizeof(*caching->timelines));
	for (size_t i = 0; i < caching->shown; i++) {
		size_t context = caching->ranking[i];
		const struct bps_context *found = caching_pattern(caching, context);
		struct timeline *timeline = &caching->timelines[i];
		double part = CACHING_PASSES_SHOWN * (double)found->pages / (double)found->accesses;

		timeline->context = caching->workload->context_ids[context];
		timeline->limit = UINT64_MAX;
		if (found->pattern == AMP_PATTERN_LOOP && part < 1)
			timeline->limit =
				(uint64_t)(part * (double)simulation->context_accesses[context]);
	}
	return timelines_fill(caching->timelines, caching->shown, trace);
}

static int largest_first(const void *one, const void *other)
{
	const struct blind_spot *a = one, *b = other;

	return COMPARE(b->share, a->share) ?: COMPARE(a->fetcher->context, b->fetcher->context);
}

/* A context's reads are its misses under LRU, and what it was seen to waste. */
static void find_blind_spots(struct caching *caching)
{
	const struct fetches *fetches = &caching->fetches;
	double reads = (double)(caching_misses(caching, CURVE_LRU) + fetches->wasted);
	struct map misses = { 0 };

	for (size_t context = 0; context < caching->workload->contexts; context++)
		*map_insert(&misses, caching->workload->context_ids[context], NULL) =
			caching_context_misses(caching, CURVE_LRU, context);

	caching->blind_spots = xcalloc(fetches->count, sizeof(*caching->blind_spots));
	for (size_t i = 0; i < fetches->count; i++) {
		const struct fetcher *fetcher = &fetches->fetchers[i];
		uint64_t pages = *map_insert(&misses, fetcher->context, NULL) + fetcher->wasted;

		if (!pages || !fetcher_defies_replay(fetcher))
			continue;
		caching->blind_spots[caching->blind_count++] =
			(struct blind_spot){ fetcher, (double)pages / reads };
		caching->blind_share += (double)pages / reads;
	}
	SORT(caching->blind_spots, caching->blind_count, largest_first);
	map_free(&misses);
}

int caching_analyse(struct caching *caching, struct trace *trace, const char *name,
		    const struct size_choice *cache, size_t contexts_shown)
{
	struct input *input;

	if (classify_trace(trace, &caching->patterns) || trace_rewind(trace))
		return -1;
	if (!caching->patterns.count)
		return 0;
	input = input_from_trace(trace, name);
	caching->workload = input_load(input, true);
	input_close(input);
	if (!caching->workload || choose_sizes(caching, cache) || simulate(caching) ||
	    draw_contexts(caching, trace, contexts_shown) ||
	    fetches_analyse(&caching->fetches, trace))
		return -1;
	find_blind_spots(caching);
	return 1;
}

void caching_free(struct caching *caching)
{
	for (size_t i = 0; i < caching->shown; i++)
		timeline_free(&caching->timelines[i]);
	free(caching->timelines);
	free(caching->blind_spots);
	fetches_free(&caching->fetches);
	free(caching->ranking);
	simulation_free_results(&caching->simulation);
	free(caching->sizes);
	workload_free(caching->workload);
	bps_free(&caching->patterns);
}
