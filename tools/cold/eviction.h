/* SPDX-License-Identifier: BSD-3-Clause */
/* Takes a file's pages out of the page cache, checks, and explains what is left. */
#ifndef AMP_COLD_EVICTION_H
#define AMP_COLD_EVICTION_H

#include "cold/mappers.h"

enum survival {
	SURVIVAL_NONE,
	SURVIVAL_LARGE_FOLIO,
	SURVIVAL_MAPPED,
	SURVIVAL_MEMORY,
	SURVIVAL_DIRTY,
	SURVIVAL_BUSY,
	/* With these two, the counts are unknown. */
	SURVIVAL_UNCHECKED,
	SURVIVAL_UNREADABLE,
};

struct eviction {
	uint64_t evicted, survived; /* pages */
	enum survival cause;
	pid_t mapper; /* for SURVIVAL_MAPPED */
	char mapper_name[16];
};

/* What one round of evictions shares. Starts zeroed. */
struct evictor {
	struct mappers mappers;
	unsigned int futile_wait_ms;
};

/* Returns 0, even if pages survive; or reports an I/O error and returns -1. */
int evict_file(struct evictor *evictor, const struct open_file *file, struct page_range range,
	       struct eviction *result);
void evictor_free(struct evictor *evictor);

static inline bool eviction_is_checked(const struct eviction *eviction)
{
	return eviction->cause < SURVIVAL_UNCHECKED;
}

/* One line on standard output: what is left of @path, and why. */
void eviction_print(const struct eviction *eviction, const char *path, bool is_image);
/* The same as members of @json. */
void eviction_to_json(const struct eviction *eviction, json_object *json);
/* Ends a sentence about many evictions with what they left. */
void eviction_print_rest(uint64_t survived, uint64_t unknown_files);

#endif
