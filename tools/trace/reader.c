// SPDX-License-Identifier: BSD-3-Clause
/* Implements lib/trace.h. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/text.h"
#include "trace/companions.h"
#include "trace/event.h"

#define PACKED_SIZE (64 << 10)
#define WINDOW_SIZE (256 << 10)
#define LONGEST_RECORD (AMP_RECORD_MAX + AMP_MAX_PAYLOAD)

struct trace {
	char *path;
	int fd;
	struct trace_header header;
	struct companions companions;
	struct map command_by_pid;
	bool warned_of_kinds;

	ZSTD_DCtx *zstd;
	ZSTD_inBuffer input;
	uint64_t data_read; /* of header.data_size */
	bool inside_frame, exhausted, failed;

	uint64_t events_read, events_skipped;
	const u8 *next, *end; /* in @window */
	struct amp_record_stream stream;
	u8 packed[PACKED_SIZE];
	u8 window[WINDOW_SIZE + AMP_RECORD_MAX];
};

bool trace_has_magic(const void *start, size_t size)
{
	return size >= TRACE_MAGIC_SIZE && !memcmp(start, TRACE_MAGIC, TRACE_MAGIC_SIZE);
}

static int damaged(struct trace *trace, const char *cause)
{
	trace->failed = true;
	return failure("%s is damaged after %" PRIu64 " event%s: %s", trace->path,
		       trace->events_read, plural(trace->events_read), cause);
}

static int read_header(struct trace *trace)
{
	struct trace_header *header = &trace->header;
	struct stat status;
	ssize_t size;

	trace->fd = open(trace->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (trace->fd < 0 || fstat(trace->fd, &status))
		return failure("cannot open %s: %m", trace->path);
	if (!S_ISREG(status.st_mode))
		return failure("%s is not a regular file: an AMP trace is read beside its "
			       ".bt and .files",
			       trace->path);
	size = pread(trace->fd, header, sizeof(*header), 0);
	if (size < 0)
		return failure("cannot read %s: %m", trace->path);
	if (!size)
		return failure("%s is empty", trace->path);
	if (memcmp(header->magic, TRACE_MAGIC, min_t(size_t, size, TRACE_MAGIC_SIZE)) != 0)
		return failure("%s is not an AMP trace", trace->path);
	if ((size_t)size < sizeof(*header))
		return failure("%s is truncated inside its header", trace->path);
	if (header->version != AMP_TRACE_VERSION)
		return failure("%s has format version %" PRIu32 ", and this amp reads version %d",
			       trace->path, header->version, AMP_TRACE_VERSION);
	if (header->header_size < sizeof(*header) || header->data_size > INT64_MAX)
		return failure("%s has a damaged header", trace->path);
	if (header->header_size + header->data_size > (uint64_t)status.st_size)
		return failure("%s is truncated: it has %jd of %" PRIu64 " bytes", trace->path,
			       (intmax_t)status.st_size, header->header_size + header->data_size);
	return 0;
}

static void warn_of_losses(const struct trace *trace)
{
	uint64_t dropped = trace->header.dropped;

	if (dropped)
		warning("%s: %" PRIu64 " event%s dropped while tracing, beside %" PRIu64
			" kept; a larger buffer avoids that",
			trace->path, dropped, plural(dropped), trace->header.events);
	if (!(trace->header.flags & TRACE_FINISHED))
		warning("%s ends early: its tracer was killed, could not write, or still runs",
			trace->path);
}

/* NAME means NAME.dat, unless only NAME exists. */
static char *data_path(const char *name)
{
	char *path = trace_member(name, ".dat");

	if (access(path, F_OK) && !access(name, F_OK)) {
		free(path);
		return xstrdup(name);
	}
	return path;
}

struct trace *trace_open(const char *path)
{
	struct trace *trace = xcalloc(1, sizeof(*trace));

	trace->path = data_path(path);
	trace->zstd = allocated(ZSTD_createDCtx());
	ZSTD_DCtx_setParameter(trace->zstd, ZSTD_d_windowLogMax, TRACE_WINDOW_LOG);
	if (read_header(trace) || companions_read(&trace->companions, path, &trace->header)) {
		trace_close(trace);
		return NULL;
	}
	warn_of_losses(trace);
	trace_rewind(trace);
	return trace;
}

void trace_close(struct trace *trace)
{
	if (!trace)
		return;
	if (trace->fd >= 0)
		close(trace->fd);
	ZSTD_freeDCtx(trace->zstd);
	companions_free(&trace->companions);
	map_free(&trace->command_by_pid);
	free(trace->path);
	free(trace);
}

int trace_rewind(struct trace *trace)
{
	ZSTD_DCtx_reset(trace->zstd, ZSTD_reset_session_only);
	trace->input = (ZSTD_inBuffer){ .src = trace->packed };
	trace->data_read = trace->events_read = trace->events_skipped = 0;
	trace->inside_frame = trace->exhausted = false;
	trace->next = trace->end = trace->window;
	memset(&trace->stream, 0, sizeof(trace->stream));
	map_free(&trace->command_by_pid);
	return trace->failed ? -1 : 0;
}

static int read_packed(struct trace *trace)
{
	size_t wanted = min_t(uint64_t, PACKED_SIZE, trace->header.data_size - trace->data_read);
	ssize_t size = pread(trace->fd, trace->packed, wanted,
			     (off_t)(trace->header.header_size + trace->data_read));

	if (size <= 0)
		return damaged(trace, size ? strerror(errno) : "it shrank while being read");
	trace->data_read += size;
	trace->input.size = size;
	trace->input.pos = 0;
	return 0;
}

/* Afterwards the window holds a whole record, or all that is left. */
static int refill(struct trace *trace)
{
	ZSTD_outBuffer output = { trace->window, WINDOW_SIZE, trace->end - trace->next };

	memmove(trace->window, trace->next, output.pos);
	while (output.pos < output.size && !trace->exhausted) {
		bool starved = trace->input.pos == trace->input.size;
		size_t before = output.pos, hint;

		if (starved && trace->data_read < trace->header.data_size) {
			if (read_packed(trace))
				return -1;
			continue;
		}
		hint = ZSTD_decompressStream(trace->zstd, &output, &trace->input);
		if (ZSTD_isError(hint))
			return damaged(trace, ZSTD_getErrorName(hint));
		trace->exhausted = starved && output.pos == before;
		if (!trace->exhausted)
			trace->inside_frame = hint;
	}
	trace->next = trace->window;
	trace->end = trace->window + output.pos;
	return 0;
}

static int reach_end(struct trace *trace)
{
	if (trace->inside_frame ||
	    trace->events_read + trace->events_skipped != trace->header.events)
		return damaged(trace, "the events do not match the header");
	if (trace->events_skipped && !trace->warned_of_kinds) {
		warning("%s: skipped %" PRIu64 " event%s of kinds that need a newer amp",
			trace->path, trace->events_skipped, plural(trace->events_skipped));
		trace->warned_of_kinds = true;
	}
	return 0;
}

static void name_process(struct trace *trace, const struct amp_trace_record *record,
			 const u8 *payload)
{
	char *command = xstrndup((const char *)payload, record->field[AMP_FIELD_PAYLOAD]);
	size_t index = pool_index(&trace->companions.strings, command);

	*map_insert(&trace->command_by_pid, record->field[AMP_FIELD_PID], NULL) = index;
	free(command);
}

int trace_next(struct trace *trace, struct trace_event *event)
{
	while (!trace->failed) {
		uint64_t time = trace->stream.time;
		const struct amp_trace_record *record;
		const u8 *payload;
		unsigned int kind;

		if (unlikely(trace->end - trace->next < LONGEST_RECORD)) {
			if (!trace->exhausted && refill(trace))
				return -1;
			if (trace->next == trace->end)
				return reach_end(trace);
		}
		kind = *trace->next;
		payload = amp_record_decode(&trace->stream, trace->next);
		if (!payload || payload > trace->end || trace->stream.time < time)
			return damaged(trace, "a record is malformed");
		record = &trace->stream.last[kind];
		if (record->field[AMP_FIELD_PAYLOAD] >
		    min_t(size_t, trace->end - payload, AMP_MAX_PAYLOAD))
			return damaged(trace, "a record is too long");
		trace->next = payload + record->field[AMP_FIELD_PAYLOAD];

		if (likely(kind <= TRACE_EXIT)) {
			event_from_record(event, kind, trace->stream.time, record);
			if (!event_is_valid(event, trace->header.files))
				return damaged(trace, "an event has an impossible file or range");
			trace->events_read++;
			return 1;
		}
		if (kind == AMP_RECORD_COMMAND)
			name_process(trace, record, payload);
		else
			trace->events_skipped++;
	}
	return -1;
}

uint64_t trace_dropped(const struct trace *trace)
{
	return trace->header.dropped;
}

uint32_t trace_file_count(const struct trace *trace)
{
	return trace->header.files;
}

const char *trace_file_path(const struct trace *trace, uint32_t file)
{
	return file < trace->header.files ? trace->companions.paths[file] : "";
}

const struct trace_stack *trace_stack(const struct trace *trace, uint64_t context)
{
	const uint64_t *index = map_find(&trace->companions.stack_by_context, context);

	return index ? &trace->companions.stacks[*index] : NULL;
}

const char *trace_command(const struct trace *trace, uint32_t pid)
{
	const uint64_t *index = map_find(&trace->command_by_pid, pid);

	return index ? trace->companions.strings.strings[*index] : "";
}

unsigned int trace_classes(const struct trace *trace)
{
	return trace->header.classes;
}

uint64_t trace_event_count(const struct trace *trace)
{
	return trace->header.events;
}

uint64_t trace_duration_ns(const struct trace *trace)
{
	return trace->header.duration_ns;
}
