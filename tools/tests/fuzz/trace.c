// SPDX-License-Identifier: BSD-3-Clause
/*
 * Reads any bytes as the member of a trace that their start suggests, or as a
 * profile. Other bytes become the records inside a valid frame, where no
 * checksum stops them, and the kernel's side of /proc/tracectl.
 */
#include <inttypes.h>
#include <unistd.h>
#include <zstd.h>

#include "lib/alloc.h"
#include "lib/stack.h"
#include "profile/profile.h"
#include "trace/companions.h"
#include "trace/event.h"
#include "trace/intake.h"

#define MAX_EVENTS 20000
#define FILES 4
#define ID_DIGITS 16

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const suffixes[] = { ".dat", ".bt", ".files" };
static char folder[] = "/dev/shm/amp-fuzz-XXXXXX", *name;

static void clean_up(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *path = trace_member(name, suffixes[i]);

		unlink(path);
		free(path);
	}
	rmdir(folder);
}

static FILE *create(const char *suffix)
{
	char *path = trace_member(name, suffix);
	FILE *file = fopen(path, "w");

	if (!file)
		abort();
	free(path);
	return file;
}

static void replace(const char *suffix, const void *data, size_t size)
{
	FILE *file = create(suffix);

	fwrite(data, 1, size, file);
	fclose(file);
}

static void write_trace(uint64_t id, const void *records, size_t size)
{
	void *packed = xmalloc(ZSTD_compressBound(size));
	struct trace_header header = {
		.version = AMP_TRACE_VERSION,
		.header_size = sizeof(header),
		.flags = TRACE_FINISHED,
		.id = id,
		.data_size = ZSTD_compress(packed, ZSTD_compressBound(size), records, size, 1),
		.files = FILES,
	};
	FILE *file = create(".dat");

	memcpy(header.magic, TRACE_MAGIC, TRACE_MAGIC_SIZE);
	fwrite(&header, sizeof(header), 1, file);
	fwrite(packed, 1, header.data_size, file);
	fclose(file);
	free(packed);

	file = create(".bt");
	companion_print_title(file, STACKS_TITLE, id);
	fclose(file);
	file = create(".files");
	companion_print_title(file, PATHS_TITLE, id);
	for (uint32_t i = 0; i < FILES; i++)
		companion_print_path(file, i, "/file");
	fclose(file);
}

/* Returns whether the trace could be read. */
static bool read_trace(void)
{
	struct trace *trace = trace_open(name);
	struct trace_event event;
	uint64_t time = 0;
	int status = -1;

	for (int i = 0; trace && i < MAX_EVENTS && (status = trace_next(trace, &event)) > 0; i++) {
		if (event.time_ns < time || !event_is_valid(&event, trace_file_count(trace)) ||
		    !trace_file_path(trace, event.file) || !trace_command(trace, event.pid))
			abort();
		time = event.time_ns;
		free(stack_describe(trace_stack(trace, event.context), STACK_WHOLE));
	}
	trace_close(trace);
	return status >= 0;
}

static int take_some(void *intake, const struct merged_record *record)
{
	return ((struct intake *)intake)->events < MAX_EVENTS ? intake_record(intake, record) : -1;
}

/* Whatever the kernel sends, what is written from it must be readable. */
static void record(const uint8_t *data, size_t size)
{
	struct intake intake = { .writer = trace_create(name, AMP_EVENTS_CACHE) };
	struct merge merge = { .deliver = take_some, .data = &intake };

	merge_feed(&merge, data, size);
	if (trace_finish(intake.writer) || !read_trace())
		abort();
	merge_free(&merge);
	intake_free(&intake);
}

static void read_profile(const uint8_t *data, size_t size)
{
	struct profile first = { 0 }, second = { 0 };
	char *path = trace_member(name, ".bt");

	replace(".bt", data, size);
	if (!profile_read(&first, path, NULL) && !profile_read(&second, path, &first))
		profile_sort(&second, size % PROFILE_ORDERS);
	profile_free(&first);
	profile_free(&second);
	free(path);
}

static bool starts_with(const uint8_t *data, size_t size, const char *start)
{
	return size >= strlen(start) && !memcmp(data, start, strlen(start));
}

static void read_with_companion(const char *suffix, const char *title, const uint8_t *data,
				size_t size)
{
	size_t at = min(size, strlen(title) + strlen(" 1 "));
	char digits[ID_DIGITS + 1] = "";

	memcpy(digits, data + at, min_t(size_t, size - at, ID_DIGITS));
	write_trace(strtoull(digits, NULL, 16), "", 0);
	replace(suffix, data, size);
	read_trace();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct trace_header header = { 0 };

	if (!name) {
		if (!mkdtemp(folder))
			abort();
		name = xasprintf("%s/trace", folder);
		atexit(clean_up);
	}
	if (starts_with(data, size, STACKS_TITLE)) {
		read_with_companion(".bt", STACKS_TITLE, data, size);
	} else if (starts_with(data, size, PATHS_TITLE)) {
		read_with_companion(".files", PATHS_TITLE, data, size);
	} else if (starts_with(data, size, "state:")) {
		read_profile(data, size);
	} else if (trace_has_magic(data, size)) {
		memcpy(&header, data, min(size, sizeof(header)));
		write_trace(header.id, "", 0);
		replace(".dat", data, size);
		read_trace();
	} else {
		write_trace(0, data, size);
		read_trace();
		record(data, size);
	}
	return 0;
}
