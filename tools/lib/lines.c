// SPDX-License-Identifier: BSD-3-Clause
#include "lib/lines.h"

#include <iconv.h>
#include <inttypes.h>
#include <stdarg.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/stream.h"

#define CHUNK (128 << 10)
/* Two bytes of UTF-16 become at most three of UTF-8. */
#define WIDE_CHUNK (CHUNK / 2)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct lines {
	struct stream *stream;
	uint64_t number;
	ptrdiff_t max_length;
	size_t room; /* of the buffer */
	bool ended, after_cr;
	char *buffer, *start, *end;
	/* The next of each byte, or @end: kept so that no byte is searched twice. */
	char *lf, *cr, *nul;
	/* UTF-16 only. */
	iconv_t converter;
	char *wide;
	size_t wide_left;
};

bool starts_with_utf16_mark(const void *start, size_t size)
{
	return size >= 2 && (!memcmp(start, "\xff\xfe", 2) || !memcmp(start, "\xfe\xff", 2));
}

static int choose_encoding(struct lines *lines)
{
	const void *start;
	ssize_t got = stream_peek(lines->stream, &start, 2);

	if (got < 0 || !starts_with_utf16_mark(start, got))
		return got < 0 ? -1 : 0;
	lines->converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)lines->converter == -1)
		return failure("%s: cannot convert from UTF-16: %m", lines_name(lines));
	lines->wide = xmalloc(WIDE_CHUNK);
	return 0;
}

void lines_set_limit(struct lines *lines, size_t length)
{
	lines->max_length = (ptrdiff_t)length;
}

struct lines *lines_from_stream(struct stream *stream)
{
	struct lines *lines;

	if (!stream)
		return NULL;
	lines = xcalloc(1, sizeof(*lines));
	lines->stream = stream;
	lines->max_length = LINES_MAX_LENGTH;
	lines->room = 2 * CHUNK + 1;
	lines->buffer = xmalloc(lines->room);
	lines->start = lines->end = lines->lf = lines->cr = lines->nul = lines->buffer;
	if (choose_encoding(lines)) {
		lines_close(lines);
		return NULL;
	}
	return lines;
}

struct lines *lines_open(const char *path)
{
	return lines_from_stream(stream_open(path));
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	if (lines->wide)
		iconv_close(lines->converter);
	stream_close(lines->stream);
	free(lines->wide);
	free(lines->buffer);
	free(lines);
}

static ssize_t read_wide(struct lines *lines, char *buffer)
{
	ssize_t got = stream_read(lines->stream, lines->wide + lines->wide_left,
				  WIDE_CHUNK - lines->wide_left);
	char *in = lines->wide, *out = buffer;
	size_t room = CHUNK;

	if (got < 0)
		return -1;
	lines->wide_left += got;
	iconv(lines->converter, &in, &lines->wide_left, &out, &room);
	if (lines->wide_left && out == buffer)
		return failure("%s: line %" PRIu64 ": damaged UTF-16 text", lines_name(lines),
			       lines->number + 1);
	memmove(lines->wide, in, lines->wide_left);
	return out - buffer;
}

static char *find(const struct lines *lines, char *from, int byte)
{
	char *found = memchr(from, byte, lines->end - from);

	return found ? found : lines->end;
}

static int refill(struct lines *lines)
{
	size_t kept = lines->end - lines->start;
	char *fresh;
	ssize_t got;

	memmove(lines->buffer, lines->start, kept);
	lines->buffer = xgrow(lines->buffer, &lines->room, kept + CHUNK + 1, 1);
	fresh = lines->buffer + kept;
	got = lines->wide ? read_wide(lines, fresh) : stream_read(lines->stream, fresh, CHUNK);
	lines->start = lines->buffer;
	lines->end = fresh + max_t(ssize_t, got, 0);
	lines->ended = !got;
	lines->lf = find(lines, fresh, '\n');
	lines->cr = find(lines, fresh, '\r');
	lines->nul = find(lines, fresh, '\0');
	return got < 0 ? -1 : 0;
}

/* Where the next line stops: at a line end, at a NUL, or at the end of what has been read. */
static char *find_stop(struct lines *lines)
{
	if (lines->after_cr && lines->start < lines->end) {
		lines->start += *lines->start == '\n';
		lines->after_cr = false;
	}
	if (lines->lf < lines->start)
		lines->lf = find(lines, lines->start, '\n');
	if (lines->cr < lines->start)
		lines->cr = find(lines, lines->start, '\r');
	return min(lines->nul, lines->lf < lines->cr ? lines->lf : lines->cr);
}

int lines_next(struct lines *lines, char **line, size_t *length)
{
	char *stop;

	while ((stop = find_stop(lines)) == lines->end && !lines->ended &&
	       stop - lines->start <= lines->max_length)
		if (refill(lines))
			return -1;
	if (lines->start == lines->end)
		return 0;
	lines->number++;
	if (stop - lines->start > lines->max_length)
		return lines_failure(lines, "longer than %td bytes", lines->max_length);
	if (stop < lines->end && !*stop)
		return lines_failure(
			lines,
			"holds a NUL byte: text must be UTF-8, or UTF-16 with a byte order mark");

	*line = lines->start;
	lines->after_cr = stop < lines->end && *stop == '\r';
	lines->start = stop + (stop < lines->end);
	*stop = '\0';
	/* Not only on the first line: files get joined with cat. */
	while (unlikely(**line == BYTE_ORDER_MARK[0]) && !strncmp(*line, BYTE_ORDER_MARK, 3))
		*line += 3;
	if (length)
		*length = stop - *line;
	return 1;
}

uint64_t lines_number(const struct lines *lines)
{
	return lines->number;
}

const char *lines_name(const struct lines *lines)
{
	return stream_name(lines->stream);
}

int lines_failure(const struct lines *lines, const char *format, ...)
{
	va_list arguments;
	char *cause;

	va_start(arguments, format);
	cause = xvasprintf(format, arguments);
	va_end(arguments);
	failure("%s: line %" PRIu64 ": %s", lines_name(lines), lines->number, cause);
	free(cause);
	return -1;
}
