// SPDX-License-Identifier: BSD-3-Clause
#include "sim/pcc_detector.h"

#include <stdlib.h>

#include "lib/alloc.h"
#include "lib/big_array.h"

#define NEWEST_PERIOD_WEIGHT 0.5

struct pcc_history {
	uint64_t last_use; /* 0 for never */
	uint32_t context;
};

void pcc_detector_init(struct pcc_detector *detector, const struct workload *workload)
{
	detector->contexts = xcalloc(workload->contexts, sizeof(*detector->contexts));
	detector->pages = big_array_new(workload->pages, sizeof(*detector->pages));
	detector->now = 0;
}

void pcc_detector_destroy(struct pcc_detector *detector)
{
	free(detector->contexts);
	free(detector->pages);
}

uint32_t pcc_observe(struct pcc_detector *detector, const struct sim_access *access)
{
	struct pcc_context *context = &detector->contexts[access->context];
	struct pcc_history *page = &detector->pages[access->page];
	uint32_t last_user = page->context;

	if (context->last_page == access->page + 1)
		return last_user;
	context->last_page = access->page + 1;
	context->last_use = ++detector->now;
	context->sequential++;
	if (page->last_use) {
		struct pcc_context *previous = &detector->contexts[page->context];
		double period = (double)(detector->now - page->last_use);
		double weight = previous->looping ? NEWEST_PERIOD_WEIGHT : 1;

		previous->sequential--;
		previous->looping++;
		previous->period += weight * (period - previous->period);
	}
	*page = (struct pcc_history){ detector->now, access->context };
	return last_user;
}

enum pcc_pattern pcc_pattern(const struct pcc_detector *detector, uint32_t context)
{
	const struct pcc_context *counts = &detector->contexts[context];

	if (counts->looping > counts->sequential)
		return PCC_LOOP;
	return counts->sequential >= PCC_SEQUENTIAL_THRESHOLD ? PCC_SEQUENTIAL : PCC_OTHER;
}
