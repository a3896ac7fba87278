/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads a trace (NAME.dat, NAME.bt, NAME.files) as one stream in time order. */
#ifndef AMP_TRACE_H
#define AMP_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "amp/trace/trace_format.h"

#define TRACE_PAGE_SIZE 4096
#define TRACE_CONTEXT_UNKNOWN 0
#define TRACE_NO_FILE UINT32_MAX

enum trace_kind {
	/* Accesses: a program used these bytes. A fault covers the pages that it mapped. */
	TRACE_READ = AMP_RECORD_READ,
	TRACE_SPLICE = AMP_RECORD_SPLICE,
	TRACE_WRITE = AMP_RECORD_WRITE,
	TRACE_FAULT = AMP_RECORD_FAULT,
	/* Not an access: these pages entered the cache to be read from disk. */
	TRACE_FETCH = AMP_RECORD_FETCH,

	/*
	 * AMP_EVENTS_WRITEBACK: whole pages, and no context. DIRTY follows the
	 * write that caused it, and comes alone for a store to a mapping. The
	 * other two may come from any task, and for pages dirtied before the trace.
	 */
	TRACE_DIRTY = AMP_RECORD_DIRTY, /* clean pages became dirty */
	TRACE_WRITEBACK = AMP_RECORD_WRITEBACK, /* dirty pages were sent to disk, for @cause */
	TRACE_DISCARD = AMP_RECORD_DISCARD, /* truncated or deleted; @cause says whether dirty */

	/*
	 * AMP_EVENTS_FDS. The first three have @table, @fd, @type and, unless it
	 * is a socket, an unnamed pipe or the like, @file. A descriptor from
	 * before the trace has a CLOSE alone, in a table that appears unannounced.
	 */
	TRACE_OPEN = AMP_RECORD_OPEN, /* also socket(), accept(), pipe(), ... */
	TRACE_DUP = AMP_RECORD_DUP, /* one more descriptor for an open file: dup(), SCM_RIGHTS */
	TRACE_CLOSE = AMP_RECORD_CLOSE, /* for @cause; it has no context */
	/* The new @table inherits the descriptors of @source_table: fork, unshare, exec. */
	TRACE_TABLE_COPY = AMP_RECORD_TABLE_COPY,
	TRACE_FORK = AMP_RECORD_FORK, /* the task made @child_tid, which uses @table */
	TRACE_EXEC = AMP_RECORD_EXEC, /* of @file, after the CLOSE events that it caused */
	TRACE_EXIT = AMP_RECORD_EXIT, /* of one thread, before the CLOSE events that it causes */
};

struct trace_event {
	enum trace_kind kind;
	bool miss; /* the pages came from disk for this access, by readahead too */
	bool continued; /* one call or fault can take several events: all but one have this */
	uint32_t pid, tid;
	uint32_t file; /* dense, from 0; after TRACE_DISCARD it may be TRACE_NO_FILE */
	uint64_t time_ns; /* since the start of the trace */
	uint64_t context;
	uint64_t offset, bytes; /* up to TRACE_DISCARD, @bytes is never 0 */
	uint64_t page, pages; /* the same range in pages */
	uint64_t latency_ns; /* of an access, with AMP_EVENTS_LATENCY; else 0 */

	uint32_t cause; /* enum amp_close_cause, amp_writeback_cause or amp_discard_cause */
	uint32_t type; /* enum amp_fd_type */
	uint32_t fd;
	uint32_t table, source_table; /* descriptor tables, from 1; no number is used twice */
	uint32_t child_pid, child_tid; /* @child_pid equals @pid for a thread */
};

static inline bool trace_is_access(const struct trace_event *event)
{
	return event->kind <= TRACE_FAULT;
}

struct trace_frame {
	const char *object; /* path of the executable or library */
	const char *function; /* NULL without symbols */
	uint64_t offset; /* in the object's file */
	const char *build_id; /* in hexadecimal; may be NULL */
};

struct trace_stack {
	uint64_t context;
	const char *command;
	size_t depth;
	const struct trace_frame *frames; /* innermost first */
};

struct trace;

/*
 * Takes NAME or NAME.dat. Warns about dropped events. Like every function
 * here, it reports a failure on standard error itself.
 */
struct trace *trace_open(const char *path);
void trace_close(struct trace *trace);
/* Whether a file that starts with these bytes is one of our traces. */
bool trace_has_magic(const void *start, size_t size);

/* Returns 1 with an event, 0 at the end, -1 on failure. */
int trace_next(struct trace *trace, struct trace_event *event);
int trace_rewind(struct trace *trace);

uint64_t trace_dropped(const struct trace *trace);
uint32_t trace_file_count(const struct trace *trace);
/* Raw bytes: escape before printing. */
const char *trace_file_path(const struct trace *trace, uint32_t file);
/* NULL where the stack was not recorded. */
const struct trace_stack *trace_stack(const struct trace *trace, uint64_t context);
/* The name of a process as of the last event returned, or "". Valid until trace_close(). */
const char *trace_command(const struct trace *trace, uint32_t pid);

/* The AMP_EVENTS_* classes that were recorded. */
unsigned int trace_classes(const struct trace *trace);
/* Events of every kind, and the time from the start of tracing to its end. */
uint64_t trace_event_count(const struct trace *trace);
uint64_t trace_duration_ns(const struct trace *trace);

/* Single words, such as "read", "socket" and "fsync". The last is NULL for kinds without one. */
const char *trace_kind_name(enum trace_kind kind);
const char *trace_type_name(uint32_t type);
const char *trace_cause_name(enum trace_kind kind, uint32_t cause);

#endif
