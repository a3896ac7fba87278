/* SPDX-License-Identifier: BSD-3-Clause */
/* Merges the CPUs' streams, as /proc/tracectl delivers them, into one order of time. */
#ifndef AMP_TRACE_MERGE_H
#define AMP_TRACE_MERGE_H

#include "amp/trace/trace_record.h"

struct merged_record {
	unsigned int kind;
	uint64_t time_ns;
	const struct amp_trace_record *record;
	const u8 *payload;
};

/* Start from zeroes and a @deliver, which returns 0 to go on. */
struct merge {
	int (*deliver)(void *data, const struct merged_record *record);
	void *data;
	/* As of the last mark. */
	uint64_t marks, time_ns, dropped;
	/* Private. */
	struct cpu_stream **cpus;
	size_t cpu_count;
	struct cpu_stream **heap;
	size_t heap_count, heap_capacity;
};

/* Takes the result of one read. Returns -1 if @deliver did, or after reporting nonsense. */
int merge_feed(struct merge *merge, const u8 *bytes, size_t size);
void merge_free(struct merge *merge);

#endif
