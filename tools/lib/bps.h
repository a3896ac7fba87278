/* SPDX-License-Identifier: BSD-3-Clause */
/* A .bps file: the access pattern of each context in a trace, with its evidence. */
#ifndef AMP_BPS_H
#define AMP_BPS_H

#include <stdio.h>

#include "amp/engine/policy.h"
#include "lib/map.h"

#define BPS_VERSION 1

/* Counts are in pages. Evidence that a file leaves out reads as 0 (recency: NaN). */
struct bps_context {
	uint64_t context;
	enum amp_pattern pattern; /* loop, oneshot or default */
	uint64_t accesses; /* an immediate return to a page is not another access */
	uint64_t pages; /* distinct ones; for a loop, its size */
	uint64_t files;
	uint64_t repeats; /* accesses to a page that this context had accessed */
	uint64_t reused; /* of its pages, those that any context accessed again */
	uint64_t misses;
	double recency; /* mean over the repeats */
	char *reason; /* for the verdict, one word; or NULL */
	char *stack; /* "command: inner < outer", raw bytes; or NULL */
};

/* A zeroed one is empty. It owns its strings. */
struct bps {
	uint64_t trace_events; /* trace_event_count() of its trace; 0 if unknown */
	uint64_t dropped;
	size_t count;
	struct bps_context *contexts;
	/* Private. */
	size_t capacity;
	struct map index;
};

void bps_free(struct bps *bps);
/* NULL for a context that is not listed. */
struct bps_context *bps_find(const struct bps *bps, uint64_t context);
/* Finds the context, or appends it as default. Valid until the next one is appended. */
struct bps_context *bps_add(struct bps *bps, uint64_t context);

/* Fills an empty @bps. Returns 0, or reports the line and cause and returns -1. */
int bps_read(struct bps *bps, const char *path);
void bps_write(const struct bps *bps, FILE *out);

#endif
