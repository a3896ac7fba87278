/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Reads text as people save it: UTF-8, or UTF-16 with a byte order mark;
 * LF, CRLF or CR; with or without a last line end; compressed or not.
 */
#ifndef AMP_LINES_H
#define AMP_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LINES_MAX_LENGTH (1 << 20)

struct lines;
struct stream;

bool starts_with_utf16_mark(const void *start, size_t size);

/* "-" is standard input. Like every function here, it reports a failure itself. */
struct lines *lines_open(const char *path);
/* Takes over @stream, which may have been peeked at; closes it on failure too. */
struct lines *lines_from_stream(struct stream *stream);
void lines_close(struct lines *lines);
/* Allows lines longer than LINES_MAX_LENGTH. */
void lines_set_limit(struct lines *lines, size_t length);

/*
 * Returns 1 with a line, 0 at the end, -1 on failure (a NUL byte is one). The
 * line is UTF-8 and ends in NUL in place of its line end. The caller may change
 * it, and it is valid until the next call. @length may be NULL.
 */
int lines_next(struct lines *lines, char **line, size_t *length);

/* The number of the last line returned, from 1. */
uint64_t lines_number(const struct lines *lines);
const char *lines_name(const struct lines *lines);
/* Prints "amp: NAME: line N: ..." and returns -1. */
int lines_failure(const struct lines *lines, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
