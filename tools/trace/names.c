// SPDX-License-Identifier: BSD-3-Clause
/* Words for the numbers in a trace, and the names of its files. */
#include <string.h>

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/trace.h"
#include "trace/header.h"

#define NAME_IN(names, index) ((index) < ARRAY_SIZE(names) ? (names)[index] : "other")

char *trace_member(const char *name, const char *suffix)
{
	size_t length = strlen(name);

	if (length > strlen(".dat") && !strcmp(name + length - strlen(".dat"), ".dat"))
		length -= strlen(".dat");
	return xasprintf("%.*s%s", (int)length, name, suffix);
}

const char *trace_kind_name(enum trace_kind kind)
{
	static const char *const names[] = {
		[TRACE_READ] = "read",		 [TRACE_SPLICE] = "splice",
		[TRACE_WRITE] = "write",	 [TRACE_FAULT] = "fault",
		[TRACE_FETCH] = "fetch",	 [TRACE_DIRTY] = "dirty",
		[TRACE_WRITEBACK] = "writeback", [TRACE_DISCARD] = "discard",
		[TRACE_OPEN] = "open",		 [TRACE_DUP] = "dup",
		[TRACE_CLOSE] = "close",	 [TRACE_TABLE_COPY] = "table-copy",
		[TRACE_FORK] = "fork",		 [TRACE_EXEC] = "exec",
		[TRACE_EXIT] = "exit",
	};

	return NAME_IN(names, kind);
}

const char *trace_type_name(uint32_t type)
{
	static const char *const names[] = {
		[AMP_FD_OTHER] = "other",	  [AMP_FD_FILE] = "file",
		[AMP_FD_DIRECTORY] = "directory", [AMP_FD_SOCKET] = "socket",
		[AMP_FD_PIPE] = "pipe",		  [AMP_FD_DEVICE] = "device",
	};

	return NAME_IN(names, type);
}

const char *trace_cause_name(enum trace_kind kind, uint32_t cause)
{
	static const char *const close_causes[] = {
		[AMP_CLOSE_CALL] = "close",    [AMP_CLOSE_RANGE] = "close_range",
		[AMP_CLOSE_REPLACED] = "dup2", [AMP_CLOSE_EXEC] = "exec",
		[AMP_CLOSE_EXIT] = "exit",
	};
	static const char *const writeback_causes[] = {
		[AMP_WRITEBACK_OTHER] = "other",       [AMP_WRITEBACK_BACKGROUND] = "background",
		[AMP_WRITEBACK_PERIODIC] = "periodic", [AMP_WRITEBACK_RECLAIM] = "reclaim",
		[AMP_WRITEBACK_SYNC] = "sync",	       [AMP_WRITEBACK_FSYNC] = "fsync",
		[AMP_WRITEBACK_FLUSH] = "flush",
	};

	if (kind == TRACE_DISCARD)
		return cause == AMP_DISCARD_RANGE ? "range" : "dirty";
	if (kind == TRACE_CLOSE)
		return NAME_IN(close_causes, cause);
	return kind == TRACE_WRITEBACK ? NAME_IN(writeback_causes, cause) : NULL;
}
