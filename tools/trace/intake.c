// SPDX-License-Identifier: BSD-3-Clause
#include "trace/intake.h"

#include "lib/alloc.h"
#include "trace/event.h"
#include "trace/finder.h"

#define MAX_FRAMES 64
/* Deleting a sparse file of exabytes must not take billions of events. */
#define MAX_RANGE_BYTES (1024 * AMP_MAX_EVENT_BYTES)
/* In @table_by_hash: the table is gone, and a later one may have its hash. */
#define TABLE_ENDED (1ULL << 32)

struct intake_file {
	struct sighting seen;
	uint64_t dirtied_end; /* past the last byte that was dirtied */
};

static uint32_t new_file(struct intake *intake, const char *path, unsigned int flags)
{
	ARRAY_APPEND(intake->files, intake->file_count, intake->file_capacity)->seen =
		(struct sighting){ .path = path ? xstrdup(path) : NULL, .flags = flags };
	return trace_add_file(intake->writer, path);
}

static uint32_t find_or_add_file(struct intake *intake, struct map *map, uint64_t key,
				 const char *path, unsigned int flags)
{
	bool added;
	uint64_t *file = map_insert(map, key, &added);

	if (added)
		*file = new_file(intake, path, flags);
	return *file;
}

static uint32_t file_number(struct intake *intake, uint64_t hash)
{
	if (!hash)
		return TRACE_NO_FILE;
	if (hash != intake->last_hash) {
		intake->last_file = find_or_add_file(intake, &intake->file_by_hash, hash, NULL, 0);
		intake->last_hash = hash;
	}
	return intake->last_file;
}

static void rename_file(struct intake *intake, uint32_t file, const char *path, unsigned int flags)
{
	struct sighting *seen = &intake->files[file].seen;

	seen->flags = flags;
	if (seen->path && !strcmp(seen->path, path))
		return;
	free(seen->path);
	seen->path = xstrdup(path);
	trace_name_file(intake->writer, file, path);
}

/* Of several hard links the first stays. An open alone does not rename what was used before. */
static bool is_better_name(const struct sighting *seen, unsigned int flags, bool is_of_data)
{
	if (!seen->path)
		return true;
	if (flags & AMP_FLAG_MAKESHIFT)
		return false;
	return seen->flags & AMP_FLAG_MAKESHIFT || (is_of_data && !(flags & AMP_FLAG_LINKED));
}

/* A file's data goes by its last name. Descriptors that reach it by another count under that. */
static void take_path(struct intake *intake, const u64 *field, const char *path)
{
	unsigned int flags = field[AMP_FIELD_FLAGS];
	bool is_of_data = field[AMP_FIELD_FILE] == field[AMP_FIELD_OTHER];
	uint32_t file = find_or_add_file(intake, &intake->file_by_hash, field[AMP_FIELD_OTHER],
					 path, flags);

	if (is_better_name(&intake->files[file].seen, flags, is_of_data))
		rename_file(intake, file, path, flags);
	if (is_of_data)
		return;
	if (strcmp(intake->files[file].seen.path, path) != 0)
		file = find_or_add_file(intake, &intake->file_by_path, hash_text(path), path,
					flags);
	*map_insert(&intake->file_by_hash, field[AMP_FIELD_FILE], NULL) = file;
	intake->last_hash = 0;
}

static void take_handle(struct intake *intake, const u64 *field, const char *bytes)
{
	const uint64_t *file = map_find(&intake->file_by_hash, field[AMP_FIELD_FILE]);
	struct sighting *seen = file ? &intake->files[*file].seen : NULL;

	if (!seen || seen->handle)
		return;
	seen->device = field[AMP_FIELD_OTHER];
	seen->handle = xmalloc(sizeof(*seen->handle) + field[AMP_FIELD_PAYLOAD]);
	seen->handle->handle_type = (int)field[AMP_FIELD_TYPE];
	seen->handle->handle_bytes = field[AMP_FIELD_PAYLOAD];
	memcpy(seen->handle->f_handle, bytes, field[AMP_FIELD_PAYLOAD]);
}

static void take_command(struct intake *intake, uint32_t pid, const char *command)
{
	size_t index = pool_index(&intake->commands, command);
	bool added;
	uint64_t *known = map_insert(&intake->command_by_pid, pid, &added);

	if (added || *known != index)
		trace_name_process(intake->writer, pid, command);
	*known = index;
}

/* @packed is followed by zeroes, which end whatever it leaves unfinished. */
static void take_stack(struct intake *intake, const u64 *field, const char *packed)
{
	const uint64_t *command = map_find(&intake->command_by_pid, field[AMP_FIELD_PID]);
	const char *end = packed + field[AMP_FIELD_PAYLOAD];
	struct trace_frame frames[MAX_FRAMES] = { 0 };
	struct trace_stack stack = {
		.context = field[AMP_FIELD_CONTEXT],
		.command = command ? intake->commands.strings[*command] : "",
		.frames = frames,
	};

	while (packed < end && stack.depth < MAX_FRAMES) {
		struct trace_frame *frame = &frames[stack.depth++];

		frame->build_id = (const char *)amp_get_varint((const u8 *)packed, &frame->offset);
		frame->object = frame->build_id + strlen(frame->build_id) + 1;
		packed = frame->object + strlen(frame->object) + 1;
	}
	/* A name in brackets, such as "[code]", is shared by all programs. */
	if (stack.depth == 1 && frames[0].object[0] == '[')
		stack.command = "";
	trace_add_stack(intake->writer, &stack);
}

static void take_name(struct intake *intake, const struct merged_record *merged)
{
	const u64 *field = merged->record->field;
	char *text = xcalloc(field[AMP_FIELD_PAYLOAD] + AMP_VARINT_MAX, 1);

	memcpy(text, merged->payload, field[AMP_FIELD_PAYLOAD]);
	if (merged->kind == AMP_RECORD_COMMAND)
		take_command(intake, field[AMP_FIELD_PID], text);
	else if (merged->kind == AMP_RECORD_PATH)
		take_path(intake, field, text);
	else if (merged->kind == AMP_RECORD_STACK)
		take_stack(intake, field, text);
	else if (merged->kind == AMP_RECORD_HANDLE)
		take_handle(intake, field, text);
	free(text);
}

static uint32_t table_number(struct intake *intake, uint64_t hash, bool is_new, bool ends)
{
	uint64_t *table;

	if (!hash)
		return 0;
	table = map_insert(&intake->table_by_hash, hash, NULL);
	if (!*table || is_new || (*table & TABLE_ENDED && !ends))
		*table = ++intake->table_count;
	if (ends)
		*table |= TABLE_ENDED;
	return (uint32_t)*table;
}

static int put_event(struct intake *intake, const struct trace_event *event)
{
	intake->events++;
	return trace_write(intake->writer, event);
}

/* The kernel chooses these by a hash of the file, so some are for files that nobody traced. */
static int take_cleaning(struct intake *intake, struct trace_event *event, uint64_t hash)
{
	const uint64_t *file = map_find(&intake->file_by_hash, hash);
	uint64_t end = event->offset + event->bytes;

	if (!file || !intake->files[*file].dirtied_end)
		return 0;
	event->file = *file;
	if (event->kind == TRACE_DISCARD && event->cause == AMP_DISCARD_RANGE)
		end = min(end, intake->files[*file].dirtied_end);
	end = min_t(uint64_t, end, event->offset + MAX_RANGE_BYTES);
	for (; event->offset < end; event->offset += event->bytes) {
		event->bytes = min_t(uint64_t, end - event->offset, AMP_MAX_EVENT_BYTES);
		if (put_event(intake, event))
			return -1;
	}
	return 0;
}

int intake_record(void *data, const struct merged_record *merged)
{
	const u64 *field = merged->record->field;
	struct intake *intake = data;
	struct trace_event event;

	if (merged->kind > TRACE_EXIT) {
		take_name(intake, merged);
		return 0;
	}
	event_from_record(&event, merged->kind, merged->time_ns, merged->record);
	if (event.kind == TRACE_WRITEBACK || event.kind == TRACE_DISCARD)
		return take_cleaning(intake, &event, field[AMP_FIELD_FILE]);

	event.file = file_number(intake, field[AMP_FIELD_FILE]);
	if (event.kind == TRACE_DIRTY && event.file != TRACE_NO_FILE) {
		uint64_t *end = &intake->files[event.file].dirtied_end;

		*end = max(*end, event.offset + event.bytes);
	}
	if (event.kind == TRACE_TABLE_COPY)
		event.source_table = table_number(intake, field[AMP_FIELD_OTHER], false, false);
	event.table = table_number(intake, field[AMP_FIELD_TABLE], event.kind == TRACE_TABLE_COPY,
				   event.kind == TRACE_CLOSE && event.cause == AMP_CLOSE_EXIT);
	return put_event(intake, &event);
}

void intake_follow_renames(struct intake *intake)
{
	struct finder finder;

	finder_open(&finder);
	for (uint32_t file = 0; file < intake->file_count; file++) {
		char *path = finder_find(&finder, &intake->files[file].seen);

		if (path)
			rename_file(intake, file, path, 0);
		free(path);
	}
	finder_close(&finder);
}

void intake_free(struct intake *intake)
{
	for (size_t i = 0; i < intake->file_count; i++) {
		free(intake->files[i].seen.path);
		free(intake->files[i].seen.handle);
	}
	free(intake->files);
	map_free(&intake->file_by_hash);
	map_free(&intake->file_by_path);
	map_free(&intake->table_by_hash);
	map_free(&intake->command_by_pid);
	pool_free(&intake->commands);
}
