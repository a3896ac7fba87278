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
#include "sim/formats/records.h"
#include "sim/formats/text_trace.h"

#define RECOGNIZE_BYTES 4096

int input_choose_format(void *options, const char *name)
{
	for (enum input_format format = 0; format < FORMATS; format++) {
		if (!strcasecmp(name, input_format_name(format))) {
			((struct input_options *)options)->format = format;
			return EXIT_OK;
		}
	}
	return usage_error(
		"unknown format '%s'; there are amp, alibaba, arc, biosnoop, blkparse, cloudphysics, csv, fio, fio-log, fiu, iosnoop, lcs, lirs, msr, oracleGeneral, spc, tencent, twitter and vscsi",
		name);
}

int input_choose_columns(void *options, const char *columns)
{
	struct column_choice choice;
	int status = column_choice_parse(&choice, columns);

	column_choice_free(&choice);
	((struct input_options *)options)->columns = columns;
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

static const struct record_format *recognize_records(const void *start, size_t size,
						     enum input_format format, bool detect)
{
	const struct record_format *found = NULL;

	if (detect || format == FORMAT_LCS)
		found = lcs_recognize(start, size);
	if (!found && (detect || format == FORMAT_VSCSI))
		found = vscsi_recognize(start, size, !detect);
	if (!found && (detect || format == FORMAT_ORACLE))
		found = oracle_recognize(start, size, !detect);
	return found;
}

/* What is wrong with reading a file that starts so as @options say, or NULL. */
static const char *objection(const void *start, size_t size, const struct input_options *options,
			     const struct record_format *records)
{
	if (trace_has_magic(start, size) && (options->format || options->columns))
		return " is an AMP trace: leave out -format and --columns";
	if (trace_has_magic(start, size))
		return ": an AMP trace is read from its own NAME.dat, not packed or piped";
	if (options->format != FORMAT_ORACLE && blkparse_is_binary(start, size))
		return " is blktrace's binary data: pipe it through blkparse";
	if (options->under)
		return " is not an AMP trace, so it has no paths for --under";
	if (records && !records->size)
		return " is an lcs trace, but not of version 1 to 8";
	if (!records && (options->format == FORMAT_LCS || options->format == FORMAT_VSCSI))
		return " does not start as a file of that format does";
	return NULL;
}

static struct input *open_reader(const char *path, const struct input_options *options)
{
	bool detect = options->format == FORMAT_DETECT && !options->columns;
	const struct record_format *records;
	struct stream *stream;
	const char *fault;
	const void *start;
	ssize_t size;

	if (options->format == FORMAT_AMP || (detect && is_stem(path)))
		return native_open(path, options->under);
	stream = stream_open(path);
	size = stream ? stream_peek(stream, &start, RECOGNIZE_BYTES) : -1;
	if (size < 0 || (detect && trace_has_magic(start, size) && strcmp(path, "-") != 0 &&
			 stream_stored_size(stream) && !stream_is_compressed(stream))) {
		stream_close(stream);
		return size < 0 ? NULL : native_open(path, options->under);
	}
	records = recognize_records(start, size, options->format, detect);
	fault = objection(start, size, options, records);
	if (!fault)
		return records ? records_open(stream, records) : text_trace_open(stream, options);
	failure("%s%s", stream_name(stream), fault);
	stream_close(stream);
	return NULL;
}

/* A published layout has its columns, but may lose some. */
static bool columns_suit_format(const struct input_options *options)
{
	struct column_choice choice;
	bool suits;

	if (!options->columns || options->format == FORMAT_DETECT || options->format == FORMAT_CSV)
		return true;
	column_choice_parse(&choice, options->columns);
	suits = !column_choice_names_any(&choice) &&
		(layout_of_format(options->format) || options->format == FORMAT_FIO);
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
