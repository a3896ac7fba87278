/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads a trace of any format as requests for pages. */
#ifndef AMP_SIM_INPUT_H
#define AMP_SIM_INPUT_H

#include <sys/types.h>

#include "sim/workload.h"

struct trace;

enum input_format {
	FORMAT_DETECT,
	FORMAT_AMP,
	FORMAT_LIRS,
	FORMAT_ARC,
	FORMAT_MSR,
	FORMAT_SPC,
	FORMAT_ORACLE,
	FORMAT_CSV,
};

struct input_options {
	enum input_format format;
	const char *columns; /* "page=2,context=caller"; or NULL */
	const char *under; /* keeps just the files at or below this path; or NULL */
	bool reads_only;
};

/* Each kind of reader starts with this. */
struct input {
	char *name;
	enum input_format format;
	bool has_contexts, has_processes;

	/* Private. read() returns how many requests it stored: 0 at the end, -1 on failure. */
	ssize_t (*read)(struct input *input, struct request *requests, size_t room);
	char *(*describe)(const struct input *input, uint64_t context);
	void (*close)(struct input *input);
	uint64_t done, total; /* in any one unit; a total of 0 is unknown */
	bool reads_only;
};

/* These two take an option's value, and return an exit status. */
int input_choose_format(struct input_options *options, const char *name);
int input_choose_columns(struct input_options *options, const char *columns);
const char *input_format_name(enum input_format format);

/* "-" is standard input. Functions that can fail report the cause and return -1 or NULL. */
struct input *input_open(const char *path, const struct input_options *options);
/* Reads the rest of @trace, which stays the caller's. */
struct input *input_from_trace(struct trace *trace, const char *name);
void input_close(struct input *input);

/* Hands over all requests, a batch at a time, until take() fails. An empty trace is a failure. */
int input_each(struct input *input,
	       int (*take)(void *state, const struct request *requests, size_t count), void *state);
struct workload *input_load(struct input *input, bool keep_page_names);

/* The call stack or the name of a context, in raw bytes, to be freed; or NULL. */
char *input_describe(const struct input *input, uint64_t context);

#endif
