/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds the files that were opened or executed in the output of strace. */
#ifndef AMP_COLD_STRACE_H
#define AMP_COLD_STRACE_H

#include <stdbool.h>

#include "cold/list.h"
#include "lib/string_pool.h"

/* What earlier lines said about directories and descriptors. Starts zeroed. */
struct strace_log {
	struct traced_process *processes; /* the living; the last to act comes last */
	size_t count, capacity;
	struct map seen; /* every process that had a line */
	struct map descriptors; /* process and descriptor to an index into @opened */
	struct string_pool opened;
	uint64_t
		unplaced; /* files that were opened or executed, at a path that the log does not tell */
};

bool strace_recognizes(const char *line);
/* Passes over what it does not understand: a program's own output is often mixed in. */
void strace_read_line(struct strace_log *log, const char *line, struct file_list *list);
void strace_log_free(struct strace_log *log);

#endif
