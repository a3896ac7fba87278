// SPDX-License-Identifier: BSD-3-Clause
#include "sim/workload.h"

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/map.h"
#include "sim/spool.h"

struct workload_builder {
	struct workload *workload;
	struct page_index index;
	struct map contexts, processes, origins;
	size_t context_capacity, origin_capacity;
	struct request last; /* neighbours mostly share their origin */
	uint32_t last_origin;

	size_t pending;
	struct page_name names[WORKLOAD_BATCH];
	uint32_t pending_origins[WORKLOAD_BATCH];
	uint32_t numbers[WORKLOAD_BATCH];
};

struct workload_builder *workload_begin(void)
{
	struct workload_builder *builder = xcalloc(1, sizeof(*builder));

	builder->workload = xcalloc(1, sizeof(*builder->workload));
	builder->workload->page_spool = spool_new();
	page_index_init(&builder->index);
	return builder;
}

static uint32_t number_origin(struct workload_builder *builder, const struct request *request)
{
	struct workload *workload = builder->workload;
	uint64_t context = map_number(&builder->contexts, request->context);
	uint64_t process = map_number(&builder->processes, request->pid);
	size_t origin =
		map_number(&builder->origins, context << 33 | process << 1 | request->write);

	workload->context_ids = xgrow(workload->context_ids, &builder->context_capacity,
				      context + 1, sizeof(*workload->context_ids));
	workload->context_ids[context] = request->context;
	workload->origins = xgrow(workload->origins, &builder->origin_capacity, origin + 1,
				  sizeof(*workload->origins));
	workload->origins[origin] = (struct origin){ context, process, request->write };
	return origin;
}

/* Every access so far had origin 0. */
static int start_origin_spool(struct workload *workload)
{
	static const uint32_t zeroes[WORKLOAD_BATCH];

	workload->origin_spool = spool_new();
	for (uint64_t done = 0; done < workload->accesses; done += WORKLOAD_BATCH)
		if (spool_append(workload->origin_spool, zeroes, sizeof(zeroes)))
			return -1;
	return 0;
}

/* Every batch but the last is full. */
static int flush(struct workload_builder *builder)
{
	struct workload *workload = builder->workload;
	size_t bytes = builder->pending * sizeof(uint32_t);

	page_index_number(&builder->index, builder->names, builder->pending, builder->numbers);
	if (page_index_check(&builder->index))
		return -1;
	if (builder->origins.count > 1 && !workload->origin_spool && start_origin_spool(workload))
		return -1;
	if (workload->origin_spool &&
	    spool_append(workload->origin_spool, builder->pending_origins, bytes))
		return -1;
	workload->accesses += builder->pending;
	builder->pending = 0;
	return spool_append(workload->page_spool, builder->numbers, bytes);
}

int workload_add(struct workload_builder *builder, const struct request *requests, size_t count)
{
	for (const struct request *request = requests; request < requests + count; request++) {
		if (!builder->origins.count || request->context != builder->last.context ||
		    request->pid != builder->last.pid || request->write != builder->last.write) {
			builder->last_origin = number_origin(builder, request);
			builder->last = *request;
		}
		for (uint64_t i = 0; i < request->pages; i++) {
			builder->names[builder->pending] =
				(struct page_name){ request->page + i, request->file };
			builder->pending_origins[builder->pending] = builder->last_origin;
			if (++builder->pending == WORKLOAD_BATCH && flush(builder))
				return -1;
		}
	}
	return 0;
}

void workload_abandon(struct workload_builder *builder)
{
	workload_free(builder->workload);
	page_index_destroy(&builder->index);
	map_free(&builder->contexts);
	map_free(&builder->processes);
	map_free(&builder->origins);
	free(builder);
}

struct workload *workload_finish(struct workload_builder *builder, bool keep_page_names)
{
	struct workload *workload = NULL;

	if (!flush(builder)) {
		workload = builder->workload;
		builder->workload = NULL;
		workload->pages = builder->index.pages;
		workload->contexts = builder->contexts.count;
		workload->processes = builder->processes.count;
		if (keep_page_names)
			workload->page_names = page_index_names(&builder->index);
	}
	workload_abandon(builder);
	return workload;
}

void workload_free(struct workload *workload)
{
	if (!workload)
		return;
	spool_free(workload->page_spool);
	spool_free(workload->origin_spool);
	free(workload->context_ids);
	free(workload->page_names);
	free(workload->origins);
	free(workload);
}

int workload_read(const struct workload *workload, uint64_t first, struct workload_batch *batch)
{
	uint64_t offset = first * sizeof(uint32_t);
	size_t bytes;

	batch->first = first;
	batch->count = min_t(uint64_t, workload->accesses - first, WORKLOAD_BATCH);
	bytes = batch->count * sizeof(uint32_t);
	if (!workload->origin_spool)
		memset(batch->origins, 0, bytes);
	else if (spool_read(workload->origin_spool, offset, batch->origins, bytes))
		return -1;
	return spool_read(workload->page_spool, offset, batch->pages, bytes);
}

int workload_each(const struct workload *workload,
		  void (*visit)(void *state, const struct sim_access *access), void *state)
{
	struct workload_batch *batch = xmalloc(sizeof(*batch));
	int result = 0;

	for (uint64_t first = 0; first < workload->accesses && !result; first += WORKLOAD_BATCH) {
		result = workload_read(workload, first, batch);
		for (size_t i = 0; !result && i < batch->count; i++) {
			struct sim_access access = workload_access(workload, batch, i);

			visit(state, &access);
		}
	}
	free(batch);
	return result;
}
