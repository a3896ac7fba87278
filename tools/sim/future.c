// SPDX-License-Identifier: BSD-3-Clause
#include "sim/future.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/alloc.h"
#include "lib/big_array.h"
#include "lib/command.h"

#define PREFETCH_AHEAD 16

static void sweep_backwards(const struct workload_batch *batch, uint32_t *upcoming, uint32_t *next)
{
	for (size_t i = batch->count; i--;) {
		if (i >= PREFETCH_AHEAD)
			__builtin_prefetch(&upcoming[batch->pages[i - PREFETCH_AHEAD]]);
		next[batch->first + i] = upcoming[batch->pages[i]];
		upcoming[batch->pages[i]] = batch->first + i;
	}
}

uint32_t *future_compute(const struct workload *workload)
{
	struct workload_batch *batch;
	uint32_t *next, *upcoming;

	if (workload->accesses > UINT32_MAX) {
		failure("the trace has %" PRIu64 " accesses; looking ahead is limited to %" PRIu32,
			workload->accesses, UINT32_MAX);
		return NULL;
	}
	batch = xmalloc(sizeof(*batch));
	next = big_array_new(workload->accesses, sizeof(*next));
	upcoming = big_array_new(workload->pages, sizeof(*upcoming));
	for (uint64_t n = (workload->accesses + WORKLOAD_BATCH - 1) / WORKLOAD_BATCH; n--;) {
		if (workload_read(workload, n * WORKLOAD_BATCH, batch)) {
			free(next);
			next = NULL;
			break;
		}
		sweep_backwards(batch, upcoming, next);
	}
	free(upcoming);
	free(batch);
	return next;
}
