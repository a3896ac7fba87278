/* SPDX-License-Identifier: BSD-3-Clause */
/* An open trace of any format, as requests for pages. The readers are in formats/. */
#ifndef AMP_SIM_INPUT_H
#define AMP_SIM_INPUT_H

#include <sys/types.h>

#include "sim/workload.h"

enum input_format {
	FORMAT_DETECT,
	FORMAT_AMP,
	FORMAT_LIRS,
	FORMAT_ARC,
	FORMAT_MSR,
	FORMAT_SPC,
	FORMAT_ORACLE,
	FORMAT_CSV,
	FORMAT_ALIBABA,
	FORMAT_BLKPARSE,
	FORMAT_CLOUDPHYSICS,
	FORMAT_FIU,
	FORMAT_TENCENT,
	FORMAT_BIOSNOOP,
	FORMAT_IOSNOOP,
	FORMAT_FIO,
	FORMAT_FIO_LOG,
	FORMAT_TWITTER,
	FORMAT_LCS,
	FORMAT_VSCSI,
	FORMATS,
};

/* Each kind of reader starts with this. */
struct input {
	char *name;
	enum input_format format;
	uint32_t page_size; /* the bytes that a page number stands for */
	bool has_contexts, has_processes;

	/* Private. read() returns how many requests it stored: 0 at the end, -1 on failure. */
	ssize_t (*read)(struct input *input, struct request *requests, size_t room);
	char *(*describe)(const struct input *input, uint64_t context);
	void (*close)(struct input *input);
	uint64_t done, total; /* in any one unit; a total of 0 is unknown */
	uint64_t skipped; /* requests that neither read nor write */
	bool reads_only;
};

const char *input_format_name(enum input_format format);

void input_close(struct input *input);

/*
 * Hands over all requests, a batch at a time, until take() fails. An empty trace
 * is a failure. Both report the cause, and return -1 or NULL.
 */
int input_each(struct input *input,
	       int (*take)(void *state, const struct request *requests, size_t count), void *state);
struct workload *input_load(struct input *input, bool keep_page_names);

/* The call stack or the name of a context, in raw bytes, to be freed; or NULL. */
char *input_describe(const struct input *input, uint64_t context);

#endif
