/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A trace as the policies see it: a sequence of page accesses in which pages,
 * contexts and processes are numbered densely from 0, in order of first use.
 * Policies therefore index arrays and never hash. The sequence itself waits in
 * a temporary file, so memory follows the number of distinct pages.
 */
#ifndef AMP_SIM_WORKLOAD_H
#define AMP_SIM_WORKLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/page_index.h"

#define WORKLOAD_MAX_PAGES PAGE_INDEX_MAX
#define WORKLOAD_BATCH 8192

/* A run of pages, as a trace names it. */
struct request {
	uint64_t page, pages;
	uint64_t context;
	uint64_t time_ns;
	uint32_t file;
	uint32_t pid;
	bool write;
};

struct sim_access {
	uint64_t position; /* the number of earlier accesses */
	uint32_t page;
	uint32_t context; /* index into context_ids */
	uint32_t process;
	bool write;
};

/* All that an access has besides its page. Few are distinct, so they are numbered too. */
struct origin {
	uint32_t context;
	uint32_t process;
	bool write;
};

struct workload {
	uint64_t accesses;
	uint32_t pages, contexts, processes;
	uint64_t *context_ids; /* as the trace names them */
	struct page_name *page_names; /* NULL unless asked for */

	struct origin *origins;
	struct spool *page_spool;
	struct spool *origin_spool; /* NULL where all accesses have one origin */
};

struct workload_batch {
	uint64_t first; /* position */
	size_t count;
	uint32_t pages[WORKLOAD_BATCH];
	uint32_t origins[WORKLOAD_BATCH];
};

struct workload_builder;

/* Functions that can fail report the cause and return -1 or NULL. */
struct workload_builder *workload_begin(void);
int workload_add(struct workload_builder *builder, const struct request *requests, size_t count);
/* Both free the builder. */
struct workload *workload_finish(struct workload_builder *builder, bool keep_page_names);
void workload_abandon(struct workload_builder *builder);
void workload_free(struct workload *workload);

/* Loads the accesses from a position on. Safe in several threads at once. */
int workload_read(const struct workload *workload, uint64_t first, struct workload_batch *batch);

static inline struct sim_access workload_access(const struct workload *workload,
						const struct workload_batch *batch, size_t i)
{
	const struct origin *origin = &workload->origins[batch->origins[i]];

	return (struct sim_access){
		.position = batch->first + i,
		.page = batch->pages[i],
		.context = origin->context,
		.process = origin->process,
		.write = origin->write,
	};
}

/* Calls visit() for every access, in order. */
int workload_each(const struct workload *workload,
		  void (*visit)(void *state, const struct sim_access *access), void *state);

#endif
