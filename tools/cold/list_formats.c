// SPDX-License-Identifier: BSD-3-Clause
#include "cold/list_formats.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "cold/opensnoop.h"
#include "cold/snapshot.h"
#include "cold/strace.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/lines.h"
#include "lib/stream.h"
#include "lib/text.h"
#include "lib/trace.h"

#define SAVED_HEADER "# amp file list, version "
#define SAVED_VERSION "1"

/* Room for the first name of a NUL-separated list and its end. */
#define SNIFF_BYTES (PATH_MAX + 1)
/* A byte order mark and a brace. */
#define JSON_START_BYTES 4

enum list_format { FORMAT_PLAIN, FORMAT_SAVED, FORMAT_STRACE, FORMAT_OPENSNOOP, FORMAT_JSON };

struct list_reader {
	struct file_list *list;
	struct lines *lines;
	enum list_format format;
	/* Taken for paths until a line shows that they were chatter before a tool's output. */
	struct file_list plain;
	bool has_bare_rows; /* of opensnoop, among those */
	struct strace_log strace;
	struct opensnoop_layout opensnoop;
};

void file_list_write(const struct file_list *list, FILE *out)
{
	fputs(SAVED_HEADER SAVED_VERSION "\n", out);
	for (size_t i = 0; i < list->count; i++) {
		const char *path = list->files[i]->path;

		/* The reader would take these for a comment and a byte order mark. */
		if (*path == '#' || *path == '\xef')
			fprintf(out, "\\x%02x", (unsigned char)*path++);
		text_put(out, path, TEXT_REVERSIBLE);
		fputc('\n', out);
	}
}

static bool exists(const char *path)
{
	struct stat status;

	return !lstat(path, &status);
}

/* Blanks, quotes and a # are part of the name only if there is such a file. */
static void add_plain_line(struct file_list *list, char *line)
{
	size_t length = strlen(line);

	if (length && (strchr(" \t#\"'", line[0]) || strchr(" \t", line[length - 1])) &&
	    !exists(line)) {
		line = text_trim(line);
		length = strlen(line);
		if (line[0] == '#')
			return;
		if (length > 1 && strchr("\"'", line[0]) && line[length - 1] == line[0]) {
			line[length - 1] = '\0';
			line++;
		}
	}
	file_list_add(list, line);
}

static int take_undecided_line(struct list_reader *reader, char *line)
{
	char *version = strcasestr(line, SAVED_HEADER);

	if (version) {
		version = text_trim(version + strlen(SAVED_HEADER));
		if (strcmp(version, SAVED_VERSION) != 0)
			return lines_failure(reader->lines,
					     "this amp reads lists of version %s, not %s",
					     SAVED_VERSION, version);
		reader->format = FORMAT_SAVED;
	} else if (snapshot_recognizes(line) && !exists(line)) {
		reader->format = FORMAT_JSON;
		return snapshot_read(reader->list, reader->lines, line);
	} else if (opensnoop_read_header(&reader->opensnoop, line)) {
		reader->format = FORMAT_OPENSNOOP;
	} else if (strace_recognizes(line) && !exists(line)) {
		reader->format = FORMAT_STRACE;
		strace_read_line(&reader->strace, line, reader->list);
	} else if (strpbrk(line, " \t") && !exists(line) &&
		   opensnoop_read_bare_line(line, &reader->plain)) {
		reader->has_bare_rows = true;
	} else {
		add_plain_line(&reader->plain, line);
	}
	return 0;
}

static int take_line(struct list_reader *reader, char *line)
{
	switch (reader->format) {
	case FORMAT_PLAIN:
		return take_undecided_line(reader, line);
	case FORMAT_SAVED:
		line = text_trim(line);
		if (line[0] != '#')
			file_list_add(reader->list, text_unescape(line));
		break;
	case FORMAT_STRACE:
		strace_read_line(&reader->strace, line, reader->list);
		break;
	case FORMAT_OPENSNOOP:
		opensnoop_read_line(&reader->opensnoop, line, reader->list);
		break;
	case FORMAT_JSON: /* was read to its end */
		break;
	}
	return 0;
}

static void mark_named(struct file_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		list->files[i]->is_named = true;
}

static void finish_lines(struct list_reader *reader)
{
	uint64_t lost = reader->strace.unplaced;

	if (reader->format == FORMAT_PLAIN || reader->format == FORMAT_SAVED) {
		file_list_absorb(&reader->plain, reader->list);
		file_list_absorb(reader->list, &reader->plain);
	}
	if (reader->format != FORMAT_STRACE && reader->format != FORMAT_OPENSNOOP &&
	    !reader->has_bare_rows)
		mark_named(reader->list);
	if (lost)
		warning("%s: the path of %" PRIu64
			" opened file%s is unknown; 'strace -y' records it",
			lines_name(reader->lines), lost, plural(lost));
}

/* Closes @stream. */
static int read_lines(struct file_list *list, struct stream *stream, bool may_be_json)
{
	struct list_reader reader = { .list = list, .lines = lines_from_stream(stream) };
	char *line;
	int result;

	if (!reader.lines)
		return -1;
	if (may_be_json)
		lines_set_limit(reader.lines, SNAPSHOT_MAX_LINE);
	while ((result = lines_next(reader.lines, &line, NULL)) > 0) {
		result = take_line(&reader, line);
		if (result)
			break;
	}
	finish_lines(&reader);
	file_list_free(&reader.plain);
	strace_log_free(&reader.strace);
	lines_close(reader.lines);
	return result;
}

static int read_nul_separated(struct file_list *list, struct stream *stream)
{
	char name[SNIFF_BYTES];
	const void *bytes;
	ssize_t size;

	while ((size = stream_peek(stream, &bytes, sizeof(name))) > 0) {
		size_t length = strnlen(bytes, size);

		if (length == sizeof(name))
			return failure("%s: a name is longer than %d bytes", stream_name(stream),
				       PATH_MAX);
		if (stream_read(stream, name, length + 1) < 0)
			return -1;
		name[length] = '\0';
		file_list_add(list, name);
	}
	mark_named(list);
	return (int)size;
}

/* A stray NUL, or one on each side of a line end, is bad text, as the reader of lines will say. */
static bool is_nul_separated(const char *start, size_t size)
{
	size_t nuls = 0, line_ends = 0;

	for (size_t i = 0; i < size; i++) {
		nuls += !start[i];
		line_ends += start[i] == '\n';
	}
	return nuls && (line_ends <= nuls || exists(start)) && *start &&
	       !memmem(start, size, "\0\n\0", 3);
}

static int check_not_binary(const struct stream *stream, const char *start, size_t size)
{
	if (trace_has_magic(start, size))
		return failure("%s is a trace, not a list of files; 'amp warm --trace' reads those",
			       stream_name(stream));
	if (memmem(start, size, "\0\0\0\0", 4))
		return failure("%s is binary data, not a list of files", stream_name(stream));
	return 0;
}

static int read_any_format(struct file_list *list, const char *path)
{
	struct stream *stream = stream_open(path);
	const void *start;
	ssize_t size;
	int result = -1;

	if (!stream)
		return -1;
	size = stream_peek(stream, &start, SNIFF_BYTES);
	if (size >= 0 && !check_not_binary(stream, start, size)) {
		if (starts_with_utf16_mark(start, size) || !is_nul_separated(start, size))
			return read_lines(
				list, stream,
				memchr(start, '{', min_t(size_t, size, JSON_START_BYTES)));
		result = read_nul_separated(list, stream);
	}
	stream_close(stream);
	return result;
}

int file_list_read(struct file_list *list, const char *path)
{
	struct file_list fresh = { 0 };
	int result = read_any_format(&fresh, path);

	file_list_absorb(list, &fresh);
	return result;
}
