/* SPDX-License-Identifier: BSD-3-Clause */
/* The start of NAME.dat, and the names of a trace's files. */
#ifndef AMP_TRACE_HEADER_H
#define AMP_TRACE_HEADER_H

#include <stdint.h>

#define TRACE_MAGIC "AMPTRACE"
#define TRACE_MAGIC_SIZE 8
/* The tracer stopped in good order. */
#define TRACE_FINISHED 0x1
/* No frame looks further back than this many bits allow, which bounds the reader's memory. */
#define TRACE_WINDOW_LOG 23

/* Little-endian. zstd frames of records follow at @header_size. */
struct trace_header {
	char magic[TRACE_MAGIC_SIZE];
	uint32_t version, header_size;
	uint32_t flags, classes;
	uint64_t id; /* random; the companions repeat it */
	uint64_t duration_ns;
	uint64_t events, dropped;
	uint64_t data_size;
	uint32_t files, stacks;
};

/* The path of one of the files of NAME or NAME.dat. The caller frees it. */
char *trace_member(const char *name, const char *suffix);

#endif
