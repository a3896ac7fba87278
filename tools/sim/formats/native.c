// SPDX-License-Identifier: BSD-3-Clause
/* Only accesses count: what readahead fetched is the kernel's affair. */
#include "sim/formats/native.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/stack.h"

struct native {
	struct input input;
	struct trace *trace;
	bool owns_trace;
	bool *wanted; /* by file; NULL for all */
};

static ssize_t native_read(struct input *input, struct request *requests, size_t room)
{
	struct native *native = (struct native *)input;
	struct trace_event event;
	ssize_t count = 0;
	int result = 0;

	while ((size_t)count < room && (result = trace_next(native->trace, &event)) > 0) {
		input->done++;
		if (!trace_is_access(&event) || (native->wanted && !native->wanted[event.file]))
			continue;
		if (event.pages > WORKLOAD_MAX_PAGES)
			return failure("%s: event %" PRIu64 " covers more than %u pages",
				       input->name, input->done, WORKLOAD_MAX_PAGES);
		requests[count++] = (struct request){
			.page = event.page,
			.pages = event.pages,
			.context = event.context,
			.time_ns = event.time_ns,
			.file = event.file,
			.pid = event.pid,
			.write = event.kind == TRACE_WRITE,
		};
	}
	return result < 0 ? -1 : count;
}

static char *native_describe(const struct input *input, uint64_t context)
{
	const struct trace_stack *stack = trace_stack(((struct native *)input)->trace, context);

	return stack_describe(stack, STACK_BRIEF);
}

static void native_close(struct input *input)
{
	struct native *native = (struct native *)input;

	if (native->owns_trace)
		trace_close(native->trace);
	free(native->wanted);
	free(native);
}

/* Returns whether there are any. */
static bool choose_files(struct native *native, const char *under)
{
	uint32_t files = trace_file_count(native->trace);
	size_t length = strlen(under);
	bool any = false;

	while (length && under[length - 1] == '/')
		length--;
	native->wanted = xcalloc(files, sizeof(*native->wanted));
	for (uint32_t file = 0; file < files; file++) {
		const char *path = trace_file_path(native->trace, file);

		native->wanted[file] =
			!strncmp(path, under, length) && (!path[length] || path[length] == '/');
		any |= native->wanted[file];
	}
	return any;
}

struct input *input_from_trace(struct trace *trace, const char *name)
{
	struct native *native = xcalloc(1, sizeof(*native));

	native->trace = trace;
	native->input = (struct input){
		.name = xstrdup(name),
		.format = FORMAT_AMP,
		.page_size = TRACE_PAGE_SIZE,
		.has_contexts = true,
		.has_processes = true,
		.read = native_read,
		.describe = native_describe,
		.close = native_close,
		.total = trace_event_count(trace),
	};
	return &native->input;
}

struct input *native_open(const char *path, const char *under)
{
	struct trace *trace = trace_open(path);
	struct native *native;

	if (!trace)
		return NULL;
	native = (struct native *)input_from_trace(trace, path);
	native->owns_trace = true;
	if (under && !choose_files(native, under)) {
		failure("%s has no file under %s", path, under);
		input_close(&native->input);
		return NULL;
	}
	return &native->input;
}
