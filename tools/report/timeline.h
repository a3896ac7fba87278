/* SPDX-License-Identifier: BSD-3-Clause */
/* Which pages a context used when, as a picture whose size does not follow the trace's. */
#ifndef AMP_REPORT_TIMELINE_H
#define AMP_REPORT_TIMELINE_H

#include <stdio.h>

#include "lib/map.h"
#include "lib/trace.h"

#define TIMELINE_COLUMNS 360
#define TIMELINE_ROWS 120

/* Zero it, and set the first two. */
struct timeline {
	uint64_t context;
	uint64_t limit; /* only about so many of its accesses are shown, the first ones */

	/* Private. The used parts of its files lie end to end, in order of first use. */
	struct extent *extents;
	size_t capacity;
	struct map files;
	uint64_t accesses, first_ns, last_ns;
	double height; /* in pages */
	bool used[TIMELINE_COLUMNS][TIMELINE_ROWS];
};

/* Reads @trace twice, from its start. Reports a failure and returns -1. */
int timelines_fill(struct timeline *timelines, size_t count, struct trace *trace);
void timeline_draw(const struct timeline *timeline, FILE *out);
void timeline_free(struct timeline *timeline);

#endif
