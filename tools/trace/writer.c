// SPDX-License-Identifier: BSD-3-Clause
/*
 * Implements lib/trace_writer.h. A flush appends to the companions, then to
 * NAME.dat, and only then rewrites the header, which says how much counts.
 */
#include "lib/trace_writer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/random.h>
#include <unistd.h>
#include <zstd.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/output.h"
#include "trace/companions.h"
#include "trace/event.h"

#define FRAME_SIZE (128 << 10)
#define FRAME_CAPACITY (FRAME_SIZE + AMP_RECORD_MAX + AMP_MAX_PAYLOAD)
#define COMPRESSION_LEVEL 1
#define UNNAMED "(unnamed)"

enum { PATHS, STACKS, DATA, MEMBERS };

struct member {
	char *path;
	int fd;
	off_t size;
	/* A companion's text since the last flush. */
	FILE *text;
	char *pending;
	size_t pending_size;
};

struct trace_writer {
	struct member members[MEMBERS];
	struct trace_header header;
	uint64_t events_on_disk;
	bool failed;
	struct map contexts;
	ZSTD_CCtx *zstd;
	struct amp_record_stream stream;
	size_t used;
	u8 frame[FRAME_CAPACITY];
	u8 packed[ZSTD_COMPRESSBOUND(FRAME_CAPACITY)];
};

static int write_at(int fd, const void *data, size_t size, off_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t count =
			pwrite(fd, (const char *)data + done, size - done, offset + (off_t)done);

		if (count < 0)
			return -1;
		done += count;
	}
	return 0;
}

static int write_failure(struct trace_writer *writer, const struct member *member)
{
	writer->failed = true;
	if (!writer->events_on_disk)
		return failure("cannot write %s: %m", member->path);
	return failure("cannot write %s: %m; the trace keeps its first %" PRIu64 " events",
		       member->path, writer->events_on_disk);
}

/* All of it or nothing, so that a companion never ends in half a line. */
static int append(struct trace_writer *writer, struct member *member, const void *data, size_t size)
{
	if (!write_at(member->fd, data, size, member->size)) {
		member->size += (off_t)size;
		return 0;
	}
	write_failure(writer, member);
	if (ftruncate(member->fd, member->size))
		warning("cannot cut %s back: %m", member->path);
	return -1;
}

static int flush_text(struct trace_writer *writer, struct member *member)
{
	if (fflush(member->text))
		out_of_memory();
	if (append(writer, member, member->pending, member->pending_size))
		return -1;
	rewind(member->text);
	return 0;
}

static int flush_frame(struct trace_writer *writer)
{
	size_t size;

	if (!writer->used)
		return 0;
	size = ZSTD_compress2(writer->zstd, writer->packed, sizeof(writer->packed), writer->frame,
			      writer->used);
	if (ZSTD_isError(size))
		out_of_memory();
	writer->header.data_size += size;
	return append(writer, &writer->members[DATA], writer->packed, size);
}

int trace_flush(struct trace_writer *writer)
{
	struct member *data = &writer->members[DATA];
	bool failed = writer->failed || flush_text(writer, &writer->members[PATHS]) ||
		      flush_text(writer, &writer->members[STACKS]) || flush_frame(writer);

	writer->used = 0;
	if (failed)
		return -1;
	if (write_at(data->fd, &writer->header, sizeof(writer->header), 0))
		return write_failure(writer, data);
	writer->events_on_disk = writer->header.events;
	return 0;
}

/* A new file, so that nobody who could read or had linked an older one can read this. */
static int create_member(struct member *member, const char *name, const char *suffix)
{
	member->path = trace_member(name, suffix);
	if (!unlink(member->path) || errno == ENOENT)
		member->fd =
			open(member->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, OUTPUT_PRIVATE);
	if (member->fd < 0)
		return failure("cannot create %s: %m", member->path);
	member->text = xmemstream(&member->pending, &member->pending_size);
	return 0;
}

static int create_members(struct trace_writer *writer, const char *name)
{
	struct member *members = writer->members;

	for (int i = 0; i < MEMBERS; i++)
		members[i].fd = -1;
	if (create_member(&members[DATA], name, ".dat") ||
	    create_member(&members[STACKS], name, ".bt") ||
	    create_member(&members[PATHS], name, ".files"))
		return -1;
	members[DATA].size = sizeof(writer->header);
	companion_print_title(members[PATHS].text, PATHS_TITLE, writer->header.id);
	companion_print_title(members[STACKS].text, STACKS_TITLE, writer->header.id);
	return trace_flush(writer);
}

struct trace_writer *trace_create(const char *name, unsigned int classes)
{
	struct trace_writer *writer = xcalloc(1, sizeof(*writer));
	struct trace_header *header = &writer->header;

	memcpy(header->magic, TRACE_MAGIC, TRACE_MAGIC_SIZE);
	header->version = AMP_TRACE_VERSION;
	header->header_size = sizeof(*header);
	header->classes = classes;
	/* The ID only has to differ between traces, so it need not wait for entropy. */
	if (getrandom(&header->id, sizeof(header->id), GRND_INSECURE) < 0)
		header->id = hash_u64(getpid());
	writer->zstd = allocated(ZSTD_createCCtx());
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
	if (!create_members(writer, name))
		return writer;
	writer->failed = true;
	trace_finish(writer);
	return NULL;
}

uint32_t trace_add_file(struct trace_writer *writer, const char *path)
{
	trace_name_file(writer, writer->header.files, path ?: UNNAMED);
	return writer->header.files++;
}

void trace_name_file(struct trace_writer *writer, uint32_t file, const char *path)
{
	companion_print_path(writer->members[PATHS].text, file, path);
}

void trace_add_stack(struct trace_writer *writer, const struct trace_stack *stack)
{
	bool added;

	map_insert(&writer->contexts, stack->context, &added);
	if (!added)
		return;
	companion_print_stack(writer->members[STACKS].text, stack);
	writer->header.stacks++;
}

static int put_record(struct trace_writer *writer, unsigned int kind, uint64_t time,
		      const struct amp_trace_record *record, const void *payload)
{
	u8 *end = amp_record_encode(&writer->stream, writer->frame + writer->used, kind, time,
				    record->field, AMP_MAX_FIELDS);

	if (payload)
		end = mempcpy(end, payload, record->field[AMP_FIELD_PAYLOAD]);
	writer->used = end - writer->frame;
	if (writer->used >= FRAME_SIZE)
		return trace_flush(writer);
	return writer->failed ? -1 : 0;
}

void trace_name_process(struct trace_writer *writer, uint32_t pid, const char *command)
{
	struct amp_trace_record record = { {
		[AMP_FIELD_PID] = pid,
		[AMP_FIELD_PAYLOAD] = strnlen(command, AMP_MAX_PAYLOAD),
	} };

	put_record(writer, AMP_RECORD_COMMAND, writer->stream.time, &record, command);
}

int trace_write(struct trace_writer *writer, const struct trace_event *event)
{
	struct amp_trace_record record;

	if (!event_is_valid(event, writer->header.files) || event->time_ns < writer->stream.time)
		return failure("%s: event %" PRIu64 " has an impossible time, file or range",
			       writer->members[DATA].path, writer->header.events + 1);
	event_to_record(event, &record);
	writer->header.events++;
	writer->header.duration_ns = max(writer->header.duration_ns, event->time_ns);
	return put_record(writer, event->kind, event->time_ns, &record, NULL);
}

void trace_progress(struct trace_writer *writer, uint64_t duration_ns, uint64_t dropped)
{
	writer->header.duration_ns = max(writer->header.duration_ns, duration_ns);
	writer->header.dropped = dropped;
}

int trace_finish(struct trace_writer *writer)
{
	int status;

	writer->header.flags |= TRACE_FINISHED;
	status = trace_flush(writer);
	for (int i = 0; i < MEMBERS; i++) {
		struct member *member = &writer->members[i];

		if (member->fd >= 0 && close(member->fd) && !status)
			status = write_failure(writer, member);
		if (member->text)
			fclose(member->text);
		free(member->pending);
		free(member->path);
	}
	ZSTD_freeCCtx(writer->zstd);
	map_free(&writer->contexts);
	free(writer);
	return status;
}
