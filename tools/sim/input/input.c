// SPDX-License-Identifier: BSD-3-Clause
#include "sim/input/input.h"

#include <unistd.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/trace.h"
#include "sim/input/columns.h"
#include "sim/input/readers.h"
#include "sim/progress.h"

#define RECOGNIZE_BYTES 4096
#define REQUEST_BATCH 256
#define BATCHES_PER_PROGRESS 256

static const char *const format_names[] = {
	[FORMAT_DETECT] = "auto",
	[FORMAT_AMP] = "amp",
	[FORMAT_LIRS] = "lirs",
	[FORMAT_ARC] = "arc",
	[FORMAT_MSR] = "msr",
	[FORMAT_SPC] = "spc",
	[FORMAT_ORACLE] = "oracleGeneral",
	[FORMAT_CSV] = "csv",
};

const char *input_format_name(enum input_format format)
{
	return format_names[format];
}

int input_choose_format(struct input_options *options, const char *name)
{
	for (size_t format = 0; format < ARRAY_SIZE(format_names); format++) {
		if (!strcasecmp(name, format_names[format])) {
			options->format = format;
			return EXIT_OK;
		}
	}
	return usage_error(
		"unknown format '%s'; there are amp, lirs, arc, msr, spc, oracleGeneral and csv",
		name);
}

int input_choose_columns(struct input_options *options, const char *columns)
{
	struct column_choice choice;
	int status = column_choice_parse(&choice, columns);

	column_choice_free(&choice);
	options->columns = columns;
	return status;
}

/* Our own traces also go by their name without ".dat". */
static bool is_stem(const char *path)
{
	char *data = xasprintf("%s.dat", path);
	bool found = strcmp(path, "-") != 0 && access(path, F_OK) && !access(data, F_OK);

	free(data);
	return found;
}

static struct input *reopen_as_native(struct stream *stream, const char *path, const char *under)
{
	bool plain_file = strcmp(path, "-") != 0 && stream_stored_size(stream) &&
			  !stream_is_compressed(stream);

	if (!plain_file)
		failure("%s: an AMP trace is read from its own NAME.dat, not packed or piped",
			stream_name(stream));
	stream_close(stream);
	return plain_file ? native_open(path, under) : NULL;
}

static struct input *open_reader(const char *path, const struct input_options *options)
{
	bool detect = options->format == FORMAT_DETECT && !options->columns;
	struct stream *stream;
	const void *start;
	ssize_t size;

	if (options->format == FORMAT_AMP || (detect && is_stem(path)))
		return native_open(path, options->under);
	stream = stream_open(path);
	if (!stream)
		return NULL;
	size = stream_peek(stream, &start, RECOGNIZE_BYTES);
	if (size < 0) {
		stream_close(stream);
		return NULL;
	}
	if (trace_has_magic(start, size)) {
		if (detect)
			return reopen_as_native(stream, path, options->under);
		failure("%s is an AMP trace: leave out -format and --columns", stream_name(stream));
		stream_close(stream);
		return NULL;
	}
	if (options->under) {
		failure("%s is not an AMP trace, so it has no paths for --under",
			stream_name(stream));
		stream_close(stream);
		return NULL;
	}
	if (options->format == FORMAT_ORACLE || (detect && oracle_recognize(start, size)))
		return oracle_open(stream);
	return text_trace_open(stream, options);
}

struct input *input_open(const char *path, const struct input_options *options)
{
	struct input *input;

	if (options->columns && options->format != FORMAT_DETECT && options->format != FORMAT_CSV) {
		failure("--columns is for the csv format, not for %s",
			format_names[options->format]);
		return NULL;
	}
	input = open_reader(path, options);
	if (!input)
		return NULL;
	if (!input->name)
		input->name = xstrdup(strcmp(path, "-") ? path : "standard input");
	input->reads_only = options->reads_only;
	return input;
}

void input_close(struct input *input)
{
	if (!input)
		return;
	free(input->name);
	input->close(input);
}

char *input_describe(const struct input *input, uint64_t context)
{
	return input->describe ? input->describe(input, context) : NULL;
}

static size_t keep_reads(struct request *requests, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (!requests[i].write)
			requests[kept++] = requests[i];
	return kept;
}

int input_each(struct input *input,
	       int (*take)(void *state, const struct request *requests, size_t count), void *state)
{
	struct request requests[REQUEST_BATCH];
	uint64_t batches = 0, taken = 0;
	ssize_t got;

	while ((got = input->read(input, requests, REQUEST_BATCH)) > 0) {
		size_t count = input->reads_only ? keep_reads(requests, got) : (size_t)got;

		if (take(state, requests, count))
			break;
		taken += count;
		if (batches++ % BATCHES_PER_PROGRESS == 0)
			progress_show("reading", input->total ? input->done : taken, input->total);
	}
	progress_clear();
	if (got)
		return -1;
	if (!taken)
		return failure("%s: the trace is empty: it holds no %s", input->name,
			       batches ? "reads" : "accesses");
	return 0;
}

static int add_to_workload(void *builder, const struct request *requests, size_t count)
{
	return workload_add(builder, requests, count);
}

struct workload *input_load(struct input *input, bool keep_page_names)
{
	struct workload_builder *builder = workload_begin();

	if (!input_each(input, add_to_workload, builder))
		return workload_finish(builder, keep_page_names);
	workload_abandon(builder);
	return NULL;
}
