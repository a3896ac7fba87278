/* SPDX-License-Identifier: BSD-3-Clause */
/* One run of amp trace, from the kernel's tracer to the files. */
#ifndef AMP_RECORD_RECORDER_H
#define AMP_RECORD_RECORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "record/hottest.h"

struct id_list {
	uint64_t *ids;
	size_t count, capacity;
};

struct recorder_options {
	const char *name;
	uint64_t buffer_bytes;
	unsigned int classes; /* AMP_EVENTS_* */
	unsigned int default_classes; /* besides, as far as the kernel has them */
	uint64_t duration_ns; /* 0 for no limit */
	bool quiet;

	char **command; /* may be NULL */
	bool follow_command; /* or it only sets the trace's length */
	struct id_list pids;
	uint64_t cgroup; /* 0 for any */

	struct id_list contexts;
	struct hottest hottest;
};

/* Returns the exit status for amp. */
int recorder_run(const struct recorder_options *options);

#endif
