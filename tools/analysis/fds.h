/* SPDX-License-Identifier: BSD-3-Clause */
/* Descriptor churn: how many descriptors are opened, by whom, and how long they live. */
#ifndef AMP_FDS_H
#define AMP_FDS_H

#include "analysis/durations.h"
#include "analysis/paths.h"

#define FDS_SHORT_NS 1000000
#define FDS_CLOSE_CAUSES (AMP_CLOSE_EXIT + 1)

/*
 * A descriptor counts for the command and the context that made it, whoever
 * closes it. Inherited ones, and those from before the trace, are in no group.
 */
struct fds_counts {
	uint64_t opens, dups;
	uint64_t closes; /* of both, by anything but exit */
	uint64_t left_at_exit, still_open; /* never closed; dups onto 0, 1 and 2 are in neither */
	uint64_t recycled; /* opens that got a number which their table had closed before */
	/* Of the opens that were closed. */
	uint64_t aged, short_lived;
	double age_sum_ns;
};

enum fds_grouping {
	FDS_BY_TYPE,
	FDS_BY_COMMAND,
	FDS_BY_PATH,
	FDS_BY_CONTEXT,
	FDS_BY_NUMBER,
	FDS_GROUPINGS
};

struct fds_group {
	uint64_t key; /* the type, the context or the number */
	const char *name; /* the type, the command or the path, as raw bytes; else NULL */
	struct fds_counts counts;
};

struct fds_groups {
	struct fds_group *groups; /* the most opens first */
	size_t count, capacity;
};

/* A descriptor table that several threads opened or closed in. Each takes its lock to do so. */
struct fds_table {
	uint32_t pid;
	const char *command;
	uint32_t threads, busy_threads;
	uint64_t operations, first_ns, last_ns;
	bool contended;
};

struct fds {
	uint64_t short_ns, duration_ns;
	struct fds_counts total;
	uint64_t closes_by_cause[FDS_CLOSE_CAUSES]; /* of every descriptor */
	uint64_t inherited_closes; /* of those that were not made in their table in this trace */
	uint64_t peak_opens; /* in one second of the trace */
	struct durations ages;
	struct fds_groups by[FDS_GROUPINGS];
	struct fds_table *tables; /* the contended first, then the busiest */
	size_t table_count, table_capacity;
	/* Private. */
	struct path_numbers paths;
	struct string_pool commands;
};

/* Reads the rest of @trace. Returns NULL after reporting a failure. */
struct fds *fds_analyse(struct trace *trace, uint64_t short_ns);
void fds_free(struct fds *fds);

/* NaN for a trace without a duration. */
double fds_per_second(const struct fds *fds, uint64_t count);

static inline uint64_t fds_never_closed(const struct fds_counts *counts)
{
	return counts->left_at_exit + counts->still_open;
}

#endif
