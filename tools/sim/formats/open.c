// SPDX-License-Identifier: BSD-3-Clause
#include "sim/formats/open.h"

#include <unistd.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/trace.h"
#include "sim/formats/blkparse.h"
#include "sim/formats/layouts.h"
#include "sim/formats/native.h"
#include "sim/formats/oracle.h"
#include "sim/formats/text_trace.h"

#define RECOGNIZE_BYTES 4096

int input_choose_format(struct input_options *options, const char *name)
{
	for (enum input_format format = 0; format < FORMATS; format++) {
		if (!strcasecmp(name, input_format_name(format))) {
			options->format = format;
			return EXIT_OK;
		}
	}
	return usage_error(
		"unknown format '%s'; there are amp, alibaba, arc, blkparse, cloudphysics, csv, "
		"fiu, lirs, msr, oracleGeneral, spc and tencent",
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
	if (options->format != FORMAT_ORACLE && blkparse_is_binary(start, size)) {
		failure("%s is blktrace's binary data: pipe it through blkparse",
			stream_name(stream));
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

/* A published layout has its columns, but may lose some. */
static bool columns_suit_format(const struct input_options *options)
{
	struct column_choice choice;
	bool suits;

	if (!options->columns || options->format == FORMAT_DETECT || options->format == FORMAT_CSV)
		return true;
	column_choice_parse(&choice, options->columns);
	suits = !column_choice_names_any(&choice) && layout_of_format(options->format);
	column_choice_free(&choice);
	return suits;
}

struct input *input_open(const char *path, const struct input_options *options)
{
	struct input *input;

	if (!columns_suit_format(options)) {
		failure("--columns is for the csv format, not for %s",
			input_format_name(options->format));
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
