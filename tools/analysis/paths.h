/* SPDX-License-Identifier: BSD-3-Clause */
/* Numbers the distinct paths of a trace: a file that is deleted and made again keeps its path. */
#ifndef AMP_ANALYSIS_PATHS_H
#define AMP_ANALYSIS_PATHS_H

#include "lib/string_pool.h"
#include "lib/trace.h"

/* A zeroed one is empty. */
struct path_numbers {
	struct string_pool pool;
	struct map by_file;
};

/* From 0, in order of first appearance. */
static inline size_t path_number(struct path_numbers *paths, const struct trace *trace,
				 uint32_t file)
{
	bool added;
	uint64_t *number = map_insert(&paths->by_file, file, &added);

	if (added)
		*number = pool_index(&paths->pool, trace_file_path(trace, file) ?: "");
	return *number;
}

static inline void path_numbers_free(struct path_numbers *paths)
{
	pool_free(&paths->pool);
	map_free(&paths->by_file);
}

#endif
