/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads a trace (NAME.dat, NAME.bt, NAME.files) as one stream in time order. */
#ifndef AMP_TRACE_H
#define AMP_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TRACE_PAGE_SIZE 4096
#define TRACE_CONTEXT_UNKNOWN 0

enum trace_kind {
	/* Accesses: a program used these bytes. */
	TRACE_READ,
	TRACE_SPLICE,
	TRACE_WRITE,
	TRACE_FAULT,
	/* Not an access: these pages entered the cache to be read from disk. */
	TRACE_FETCH,
};

struct trace_event {
	enum trace_kind kind;
	bool miss; /* the pages came from disk for this access, by readahead too */
	uint32_t pid, tid;
	uint32_t file; /* dense, from 0 */
	uint64_t time_ns; /* since the start of the trace */
	uint64_t context;
	uint64_t offset, bytes;
	uint64_t page, pages; /* the same range in pages */
};

static inline bool trace_is_access(const struct trace_event *event)
{
	return event->kind <= TRACE_FAULT;
}

struct trace_frame {
	const char *object; /* path of the executable or library */
	const char *function; /* NULL without symbols */
	uint64_t offset; /* in the object's file */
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

#endif
