/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Writes a trace. Whatever stops the writer, a full disk or a signal that kills,
 * the files on disk form a readable trace up to the last flush.
 */
#ifndef AMP_TRACE_WRITER_H
#define AMP_TRACE_WRITER_H

#include "lib/trace.h"

struct trace_writer;

/*
 * Replaces NAME.dat, NAME.bt and NAME.files with files that only their owner may
 * read. @classes are AMP_EVENTS_*. Failures are reported here, as in the reader.
 */
struct trace_writer *trace_create(const char *name, unsigned int classes);

/* Returns the file's number. @path may be NULL until trace_name_file() gives one. */
uint32_t trace_add_file(struct trace_writer *writer, const char *path);
void trace_name_file(struct trace_writer *writer, uint32_t file, const char *path);
/* A context keeps its first stack. */
void trace_add_stack(struct trace_writer *writer, const struct trace_stack *stack);
/* Names a process for the events written from now on. */
void trace_name_process(struct trace_writer *writer, uint32_t pid, const char *command);

/*
 * Takes the range from @offset and @bytes, not from @page and @pages. Time must
 * not go back. Returns 0 or -1; after a failure nothing more is written.
 */
int trace_write(struct trace_writer *writer, const struct trace_event *event);
/* Records that tracing has run for @duration_ns, and lost @dropped events so far. */
void trace_progress(struct trace_writer *writer, uint64_t duration_ns, uint64_t dropped);
int trace_flush(struct trace_writer *writer);
/* Frees @writer. Returns -1 if anything failed to be written. */
int trace_finish(struct trace_writer *writer);

#endif
