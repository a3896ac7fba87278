// SPDX-License-Identifier: BSD-3-Clause
/* AMP (Zhou, von Behren and Brewer, 2005), judging each context by its accesses so far. */
#include "lib/alloc.h"
#include "lib/recency.h"
#include "sim/page_list.h"
#include "sim/partitions.h"

/* A context is judged every so many accesses, and is default until then. */
#define JUDGE_EVERY 16
/* A loop's size is passed on whenever it has grown by this part. */
#define GROWTH_ONE_IN 16

struct observed {
	struct recency recency;
	struct verdict verdict;
};

struct detector {
	struct observed *contexts;
	struct verdicts *verdicts;
};

static void observe(void *state, const struct sim_access *access)
{
	struct detector *detector = state;
	struct observed *context = &detector->contexts[access->context];
	uint64_t pages, known_pages = context->verdict.loop_pages;
	enum amp_pattern pattern;

	if (recency_access(&context->recency, access->page) == RECENCY_COLLAPSED ||
	    context->recency.accesses % JUDGE_EVERY)
		return;
	pattern = recency_pattern(&context->recency);
	pages = recency_pages(&context->recency);
	if (pattern == context->verdict.pattern &&
	    (pattern != AMP_PATTERN_LOOP || pages <= known_pages + known_pages / GROWTH_ONE_IN))
		return;
	context->verdict = (struct verdict){ access->position, access->context, pattern, pages };
	verdicts_add(detector->verdicts, context->verdict);
}

static void *amp_prepare(const struct sim_setup *setup)
{
	const struct workload *workload = setup->workload;
	struct detector detector = {
		.contexts = xcalloc(workload->contexts, sizeof(*detector.contexts)),
		.verdicts = xcalloc(1, sizeof(*detector.verdicts)),
	};

	if (workload_each(workload, observe, &detector)) {
		verdicts_free(detector.verdicts);
		detector.verdicts = NULL;
	}
	for (uint32_t context = 0; context < workload->contexts; context++)
		recency_free(&detector.contexts[context].recency);
	free(detector.contexts);
	return detector.verdicts;
}

const struct sim_policy amp_policy = {
	.name = "amp",
	.summary = "AMP, detecting patterns as it goes",
	.needs = SIM_NEEDS_CONTEXTS,
	.prepare = amp_prepare,
	.release = verdicts_free,
	.create = partitions_create,
	.destroy = partitions_destroy,
	.access = partitions_access,
	.prefetch = page_nodes_prefetch,
};
