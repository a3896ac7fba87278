/* SPDX-License-Identifier: BSD-3-Clause */
/* The readers behind input_open(). Those that take a stream close it, on failure too. */
#ifndef AMP_SIM_READERS_H
#define AMP_SIM_READERS_H

#include "lib/stream.h"
#include "sim/input/input.h"

struct oracle_record {
	uint32_t time; /* in seconds */
	uint64_t id;
	uint32_t size;
	int64_t next; /* the place of the next access to the object, from 1; or -1 */
} __attribute__((packed));

struct input *native_open(const char *path, const char *under);
struct input *oracle_open(struct stream *stream);
struct input *text_trace_open(struct stream *stream, const struct input_options *options);

/* The format has no magic number, so this asks whether the records make sense. */
bool oracle_recognize(const void *start, size_t size);

#endif
