/* SPDX-License-Identifier: BSD-3-Clause */
/* The kernel's counters for each context: /proc/amp_profile. Failures are reported here. */
#ifndef AMP_PROFILE_H
#define AMP_PROFILE_H

#include "lib/string_pool.h"
#include "lib/trace.h"

#define PROFILE_PATH "/proc/amp_profile"
#define PROFILE_VERSION 1

/* @accesses and @hits are estimates if there are @samples. Hits to readahead count pages. */
struct counters {
	uint64_t accesses, samples, traced;
	uint64_t hits, misses, readahead;
	uint64_t ahead_used, ahead_wasted; /* pages; estimates, made while a policy is loaded */
	uint64_t disk_bytes, io_wait_ns, lock_wait_ns;
};

struct profiled {
	struct trace_stack stack; /* context 0 stands for those without a name or a place */
	uint64_t site;
	struct counters totals; /* since profiling began */
	struct counters counts; /* over the profile's @span_ns */
	uint64_t threads; /* likewise */
	uint64_t rank;
	char *comm;
};

struct profile {
	bool running;
	uint64_t sample_period, time_ns, span_ns;
	struct profiled *contexts;
	size_t count, capacity;
	struct string_pool strings;
};

enum profile_order {
	BY_DISK,
	BY_ACCESSES,
	BY_HITS,
	BY_MISSES,
	BY_READAHEAD,
	BY_WASTED,
	BY_IO_WAIT,
	BY_LOCK_WAIT,
	BY_THREADS,
	PROFILE_ORDERS
};

extern const char *const profile_order_names[PROFILE_ORDERS];

/* Sends "on", "off" or "hold". Returns the descriptor, which a hold lasts as long as. */
int profile_request(const char *word);
/* Fills a zeroed @profile from @path. It counts from @earlier, unless that is NULL. */
int profile_read(struct profile *profile, const char *path, const struct profile *earlier);
void profile_free(struct profile *profile);

const struct profiled *profile_find(const struct profile *profile, uint64_t context);
bool profiled_is_active(const struct profiled *profiled);
/* The greatest first. */
void profile_sort(struct profile *profile, enum profile_order order);
/* Sets the enum profile_order at @target. Returns 0, or EXIT_USAGE after a usage error. */
int profile_parse_order(void *target, const char *word);

#endif
