// SPDX-License-Identifier: BSD-3-Clause
/* Turns the rows of a text trace into requests, as its layout says. */
#include "sim/formats/text_trace.h"

#include <inttypes.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/string_pool.h"
#include "lib/text.h"
#include "lib/trace.h"
#include "lib/units.h"
#include "sim/formats/blkparse.h"
#include "sim/formats/iolog.h"
#include "sim/formats/preamble.h"

/* No system call or disk takes more at once, so a longer request is a misread column. */
#define MAX_REQUEST_PAGES (1U << 20)
#define MAX_ROW_ACCESSES (1U << 26)
#define MAX_LINES_IN_QUOTES 16

struct text_trace {
	struct input input;
	struct lines *lines;
	const struct stream *stream;
	struct preamble preamble;
	struct blkparse blkparse;

	struct row row;
	uint64_t line_number; /* of the row */
	char *quoted, *quoted_fields; /* a row with quotes in it, whole and cut up */

	struct string_pool names[ROLES];
	struct map files; /* pairs of names to numbers */
	struct map disk_numbers;
	struct map context_names; /* a context to its number among the names */
	double first_time;
	bool has_first_time;

	struct request request; /* that of the row */
	uint64_t size, repeats_left;
	bool doubts_size; /* it could count sectors */
};

/* Rows are read ahead, so the number of the last line read is not theirs. */
#define bad_row(trace, format, ...)                                                         \
	failure("%s: line %" PRIu64 ": " format, (trace)->input.name, (trace)->line_number, \
		##__VA_ARGS__)

static int next_line(struct text_trace *trace, char **line, uint64_t *number)
{
	struct preamble *preamble = &trace->preamble;
	int result;

	if (preamble->next < preamble->count) {
		*line = preamble->lines[preamble->next].text;
		*number = preamble->lines[preamble->next++].number;
		return 1;
	}
	result = lines_next(trace->lines, line, NULL);
	*number = lines_number(trace->lines);
	return result;
}

/* Quotes may hold line ends. */
static int split_quoted(struct text_trace *trace, char *line)
{
	free(trace->quoted);
	trace->quoted = xstrdup(line);
	for (unsigned int joined = 1;; joined++) {
		uint64_t number;
		char *longer;
		int result;

		free(trace->quoted_fields);
		trace->quoted_fields = xstrdup(trace->quoted);
		if (row_split(&trace->row, trace->quoted_fields, trace->preamble.separator))
			return 1;
		result = joined < MAX_LINES_IN_QUOTES ? next_line(trace, &line, &number) : 0;
		if (result <= 0)
			return result ? -1 : bad_row(trace, "a quote is not closed");
		longer = xasprintf("%s\n%s", trace->quoted, line);
		free(trace->quoted);
		trace->quoted = longer;
	}
}

/* Files that were joined with cat repeat their header, and iosnoop says when it starts and ends. */
static bool is_chatter(const struct text_trace *trace, char *line)
{
	const struct sample *header = trace->preamble.header;
	const char *text = line + (header == &trace->preamble.last_comment && *line == '#');

	if (header && *text == *header->text && !strcmp(text, header->text))
		return true;
	if (!trace->preamble.layout.wide)
		return false;
	if (trace->input.format == FORMAT_FIO)
		return iolog_manages_file(line);
	text = text_trim(line + (strncmp(line, "^C", 2) ? 0 : 2));
	return !*text || !strcasecmp(text, "Ending tracing...") ||
	       !strncasecmp(text, "Tracing block I/O", strlen("Tracing block I/O"));
}

static int next_row(struct text_trace *trace)
{
	const struct layout *layout = &trace->preamble.layout;
	char *line;
	int result;

	while ((result = next_line(trace, &line, &trace->line_number)) > 0) {
		result = is_chatter(trace, line) ?
				 1 :
				 skip_filler(trace->lines, line, trace->preamble.separator,
					     trace->row.count);
		if (result < 0)
			break;
		if (result)
			continue;
		if (layout->format == FORMAT_BLKPARSE) {
			if (blkparse_split(&trace->row, line) &&
			    blkparse_starts_request(&trace->blkparse, &trace->row))
				return 1;
			continue;
		}
		if (layout->wide) {
			row_split_around(&trace->row, line, layout->wide, layout->max_fields);
			return 1;
		}
		if (strchr(line, '"'))
			return split_quoted(trace, line);
		return row_split(&trace->row, line, trace->preamble.separator);
	}
	return result;
}

/* NULL where the layout lacks the role. */
static const char *field(const struct text_trace *trace, enum role role)
{
	size_t column = trace->preamble.layout.column[role];

	return column ? row_field(&trace->row, column - 1) : NULL;
}

static int bad_field(const struct text_trace *trace, enum role role, const char *expected)
{
	const char *text = field(trace, role);

	if (!*text)
		return bad_row(trace, "the %s (column %zu) is missing", role_name(role),
			       trace->preamble.layout.column[role]);
	return bad_row(trace, "the %s '%.60s' is not %s", role_name(role), text, expected);
}

/* Leaves *@count alone where the layout lacks the role. */
static int read_count(const struct text_trace *trace, enum role role, uint64_t *count)
{
	const char *text = field(trace, role);

	if (text && !field_to_count(text, count))
		return bad_field(trace, role, "a whole number from 0 to 2^64 - 1, in plain digits");
	return 0;
}

static int read_byte_range(struct text_trace *trace, struct request *request)
{
	uint64_t offset = 0, sector = 0, size = 1, sectors = 0, last;

	if (read_count(trace, ROLE_SIZE, &size) || read_count(trace, ROLE_SECTORS, &sectors))
		return -1;
	trace->size = size;
	/* A flush has no size, and tracers print its sector as -1 or as 2^64 - 1. */
	if (size &&
	    (read_count(trace, ROLE_OFFSET, &offset) || read_count(trace, ROLE_SECTOR, &sector)))
		return -1;
	if ((field(trace, ROLE_SECTORS) && __builtin_mul_overflow(sectors, SECTOR_SIZE, &size)) ||
	    (sector && __builtin_mul_overflow(sector, SECTOR_SIZE, &offset)) ||
	    __builtin_add_overflow(offset, size - !!size, &last))
		return bad_row(trace, "the request ends beyond 2^64 bytes");
	request->page = offset / TRACE_PAGE_SIZE;
	request->pages = size ? last / TRACE_PAGE_SIZE - request->page + 1 : 0;
	return 0;
}

static int read_range(struct text_trace *trace, struct request *request)
{
	const char *key = field(trace, ROLE_KEY);

	request->pages = 1;
	if (key) {
		request->page = pool_index(&trace->names[ROLE_KEY], key);
		return iscntrl((unsigned char)*key) ? bad_field(trace, ROLE_KEY, "text") : 0;
	}
	if (!field(trace, ROLE_PAGE))
		return read_byte_range(trace, request);
	if (read_count(trace, ROLE_PAGE, &request->page) ||
	    read_count(trace, ROLE_PAGES, &request->pages))
		return -1;
	if (request->pages && request->pages - 1 > UINT64_MAX - request->page)
		return bad_row(trace, "the request ends beyond 2^64 pages");
	return 0;
}

/* Host, volume and file together name a file. */
static int read_file(struct text_trace *trace, struct request *request)
{
	uint64_t file = 0;
	bool first = true;

	for (enum role role = ROLE_HOST; role <= ROLE_FILE; role++) {
		const char *text = field(trace, role);
		uint64_t part = 0;

		if (!text)
			continue;
		if (!trace->preamble.layout.numbers_disks)
			part = pool_index(&trace->names[role], text);
		else if (!read_count(trace, role, &part))
			part = map_number(&trace->disk_numbers, part);
		else
			return -1;
		file = first ? part : map_number(&trace->files, file << 32 | part);
		first = false;
	}
	request->file = file;
	return 0;
}

/* Hexadecimal digits are the context itself, as in a .bps file. */
static uint64_t read_context(struct text_trace *trace)
{
	const char *text = field(trace, ROLE_CONTEXT);
	uint64_t context, *name;
	bool added;

	if (!text || !*text)
		return TRACE_CONTEXT_UNKNOWN;
	if (parse_context(text, &context))
		return context;
	context = hash_text(text);
	name = map_insert(&trace->context_names, context, &added);
	if (added)
		*name = pool_index(&trace->names[ROLE_CONTEXT], text);
	return context;
}

static int read_time(struct text_trace *trace, struct request *request)
{
	const char *text = field(trace, ROLE_TIME);
	double time;

	if (!text)
		return 0;
	if (!field_to_real(text, &time))
		return bad_field(trace, ROLE_TIME, "a number");
	if (!trace->has_first_time)
		trace->first_time = time;
	trace->has_first_time = true;
	time = (time - trace->first_time) * trace->preamble.layout.time_unit_ns;
	request->time_ns = time > 0 ? (uint64_t)min(time, (double)INT64_MAX) : 0;
	return 0;
}

/* A command that neither reads nor writes loses its pages. */
static int read_operation(struct text_trace *trace, struct request *request)
{
	const struct layout *layout = &trace->preamble.layout;
	const char *text = field(trace, ROLE_OP);
	enum operation operation;

	if (!text)
		return 0;
	if (layout->format == FORMAT_CSV && !(layout->notations & NOTATION_DIGIT) &&
	    operation_parse(text, NOTATION_DIGIT))
		return bad_field(
			trace, ROLE_OP,
			"clear: traces differ in which digit reads, so give --columns read=0 or read=1");
	operation = operation_parse(text, NOTATION_WORD | layout->notations);
	if (operation == OPERATION_UNKNOWN)
		return bad_field(trace, ROLE_OP,
				 "a read or a write; --columns op=none ignores the column");
	request->write = operation == OPERATION_WRITE;
	if (operation == OPERATION_OTHER) {
		trace->input.skipped++;
		request->pages = 0;
	}
	return 0;
}

/* A disk moves whole sectors, so any other size is likely a number of them. */
static int check_size(struct text_trace *trace)
{
	const struct layout *layout = &trace->preamble.layout;
	const size_t *column = layout->column;

	if (!trace->doubts_size || trace->size % SECTOR_SIZE == 0)
		return 0;
	trace->doubts_size = false;
	bad_row(trace,
		"%" PRIu64
		" bytes are no whole sectors; if sizes count sectors, give --columns sector=%zu,sectors=%zu, else size=%zu",
		trace->size, column[ROLE_SECTOR] ?: column[ROLE_OFFSET], column[ROLE_SIZE],
		column[ROLE_SIZE]);
	return layout->chose_size ? 0 : -1;
}

static int read_request(struct text_trace *trace, struct request *request)
{
	const struct layout *layout = &trace->preamble.layout;
	const char *pid = field(trace, ROLE_PID);
	size_t count = trace->row.count;
	bool too_few = count < layout->min_fields;
	uint64_t repeats = 1;

	if (too_few || count > layout->max_fields)
		return bad_row(trace, "%zu field%s, where this %s trace has at %s %zu", count,
			       plural(count), input_format_name(layout->format),
			       too_few ? "least" : "most",
			       too_few ? layout->min_fields : layout->max_fields);
	*request = (struct request){ .context = read_context(trace) };
	if (read_file(trace, request) || read_range(trace, request) || read_time(trace, request) ||
	    read_operation(trace, request) || read_count(trace, ROLE_REPEATS, &repeats))
		return -1;
	if (!request->pages)
		return 0;
	if (repeats > 1 && repeats > MAX_ROW_ACCESSES / request->pages)
		return bad_row(trace, "%" PRIu64 " repeats are over the limit of %u accesses a row",
			       repeats, MAX_ROW_ACCESSES);
	if (request->pages > MAX_REQUEST_PAGES)
		return bad_row(trace, "a request for %" PRIu64 " pages is over the limit of %u",
			       request->pages, MAX_REQUEST_PAGES);
	if (pid)
		request->pid = pool_index(&trace->names[ROLE_PID], pid);
	trace->repeats_left = repeats;
	return check_size(trace);
}

static ssize_t text_read(struct input *input, struct request *requests, size_t room)
{
	struct text_trace *trace = (struct text_trace *)input;
	ssize_t count = 0;
	int result = 0;

	while ((size_t)count < room && (trace->repeats_left || (result = next_row(trace)) > 0)) {
		if (!trace->repeats_left && read_request(trace, &trace->request))
			return -1;
		for (; trace->repeats_left && (size_t)count < room; trace->repeats_left--)
			requests[count++] = trace->request;
	}
	input->done = stream_stored_position(trace->stream);
	return result < 0 ? -1 : count;
}

static char *text_describe(const struct input *input, uint64_t context)
{
	const struct text_trace *trace = (const struct text_trace *)input;
	const uint64_t *name = map_find(&trace->context_names, context);

	return name ? xstrdup(trace->names[ROLE_CONTEXT].strings[*name]) : NULL;
}

static void text_close(struct input *input)
{
	struct text_trace *trace = (struct text_trace *)input;

	for (enum role role = 0; role < ROLES; role++)
		pool_free(&trace->names[role]);
	map_free(&trace->files);
	map_free(&trace->disk_numbers);
	map_free(&trace->context_names);
	free(trace->quoted);
	free(trace->quoted_fields);
	row_free(&trace->row);
	blkparse_free(&trace->blkparse);
	preamble_free(&trace->preamble);
	lines_close(trace->lines);
	free(trace);
}

struct input *text_trace_open(struct stream *stream, const struct input_options *options)
{
	struct text_trace *trace = xcalloc(1, sizeof(*trace));
	const struct layout *layout = &trace->preamble.layout;

	trace->stream = stream;
	trace->lines = lines_from_stream(stream);
	if (!trace->lines || preamble_read(&trace->preamble, trace->lines, options)) {
		text_close(&trace->input);
		return NULL;
	}
	/* Small reads of a file are common, but only traces of disks have digits for the op. */
	trace->doubts_size = layout->format == FORMAT_CSV && layout->column[ROLE_SIZE] &&
			     (layout->column[ROLE_SECTOR] || layout->notations & NOTATION_DIGIT);
	trace->input = (struct input){
		.format = layout->format,
		.page_size = layout->page_size ?: TRACE_PAGE_SIZE,
		.has_contexts = layout->column[ROLE_CONTEXT],
		.has_processes = layout->column[ROLE_PID],
		.read = text_read,
		.describe = text_describe,
		.close = text_close,
		.total = stream_stored_size(stream),
	};
	return &trace->input;
}
