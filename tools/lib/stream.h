/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads the bytes of a file or a pipe, unpacking gzip and zstd on the way. */
#ifndef AMP_STREAM_H
#define AMP_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define STREAM_MAX_PEEK (256 << 10)

struct stream;

/* "-" is standard input. Like every function here, it reports a failure itself. */
struct stream *stream_open(const char *path);
void stream_close(struct stream *stream);

/* Returns how many bytes it stored: fewer than @size only at the end. -1 on failure. */
ssize_t stream_read(struct stream *stream, void *buffer, size_t size);
/* The same without consuming them. *@bytes is valid until the next call. */
ssize_t stream_peek(struct stream *stream, const void **bytes, size_t size);

/* For messages: the path, or "standard input". */
const char *stream_name(const struct stream *stream);
bool stream_is_compressed(const struct stream *stream);
/* The size of the file as stored, or 0 for a pipe; and how much of that has been read. */
uint64_t stream_stored_size(const struct stream *stream);
uint64_t stream_stored_position(const struct stream *stream);

#endif
