// SPDX-License-Identifier: BSD-3-Clause
/* From the chunks of /proc/tracectl to a trace, in orders that a real kernel seldom produces. */
#include <unistd.h>

#include "lib/alloc.h"
#include "tests/support/recording.h"
#include "trace/header.h"
#include "trace/intake.h"

#define CPUS 5
#define STREAM_SIZE 8192
#define FILE_HASH 0x9e3779b97f4a7c15ULL
#define FIELDS(...) ((struct amp_trace_record){ { __VA_ARGS__ } })

static struct {
	struct amp_record_stream state;
	u8 bytes[STREAM_SIZE];
	size_t size;
} cpus[CPUS];

static char folder[32], *name;
static struct intake intake;
static struct merge merge;
static struct trace *trace;

static int set_up(void **state __attribute__((unused)))
{
	strcpy(folder, "/tmp/amp-intake-XXXXXX");
	name = xasprintf("%s/t", mkdtemp(folder));
	memset(cpus, 0, sizeof(cpus));
	intake = (struct intake){ .writer = trace_create(name, AMP_EVENTS_CACHE) };
	merge = (struct merge){ .deliver = intake_record, .data = &intake };
	trace = NULL;
	return intake.writer ? 0 : -1;
}

static int tear_down(void **state __attribute__((unused)))
{
	static const char *const suffixes[] = { ".dat", ".bt", ".files" };

	trace_close(trace);
	merge_free(&merge);
	intake_free(&intake);
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *path = trace_member(name, suffixes[i]);

		unlink(path);
		free(path);
	}
	free(name);
	return rmdir(folder);
}

static void emit(int cpu, unsigned int kind, uint64_t time, struct amp_trace_record record,
		 const char *text)
{
	u8 *end;

	record.field[AMP_FIELD_PAYLOAD] = text ? strlen(text) : 0;
	end = amp_record_encode(&cpus[cpu].state, cpus[cpu].bytes + cpus[cpu].size, kind, time,
				record.field, AMP_MAX_FIELDS);
	if (text)
		end = mempcpy(end, text, strlen(text));
	cpus[cpu].size = end - cpus[cpu].bytes;
}

static void emit_range(int cpu, unsigned int kind, uint64_t time, uint64_t file, uint64_t offset,
		       uint64_t bytes, unsigned int cause)
{
	emit(cpu, kind, time,
	     FIELDS([AMP_FIELD_FILE] = file, [AMP_FIELD_OFFSET] = offset, [AMP_FIELD_BYTES] = bytes,
		    [AMP_FIELD_CAUSE] = cause),
	     NULL);
}

static int feed(struct amp_chunk chunk, const u8 *bytes)
{
	u8 read[sizeof(chunk) + STREAM_SIZE];

	memcpy(mempcpy(read, &chunk, sizeof(chunk)), bytes, chunk.size);
	return merge_feed(&merge, read, sizeof(chunk) + chunk.size);
}

/* In chunks of 7 bytes, which cut most records in two. */
static void drain(uint64_t time)
{
	for (u32 cpu = 0; cpu < CPUS; cpu++) {
		for (size_t at = 0; at < cpus[cpu].size; at += 7) {
			struct amp_chunk chunk = { cpu, min_t(size_t, 7, cpus[cpu].size - at), 0,
						   0 };

			assert_int_equal(feed(chunk, cpus[cpu].bytes + at), 0);
		}
		cpus[cpu].size = 0;
	}
	assert_int_equal(feed((struct amp_chunk){ AMP_CHUNK_MARK, 0, time, 0 }, cpus[0].bytes), 0);
}

static void finish(void)
{
	drain(INT64_MAX);
	assert_int_equal(trace_finish(intake.writer), 0);
	trace = trace_open(name);
	assert_non_null(trace);
}

static struct trace_event next(void)
{
	struct trace_event event;

	assert_int_equal(trace_next(trace, &event), 1);
	return event;
}

static void cpus_merge_by_time_across_marks(void **state __attribute__((unused)))
{
	/* The last CPU is ahead of the first mark, and the others fall in between later. */
	for (uint64_t time = 1; time <= 400; time++)
		if (time <= 200 || time % CPUS == CPUS - 1)
			emit_range((int)(time % CPUS), TRACE_READ, time, FILE_HASH, time, 1, 0);
	drain(200);
	assert_int_equal(intake.events, 200);
	for (uint64_t time = 201; time <= 400; time++)
		if (time % CPUS != CPUS - 1)
			emit_range((int)(time % CPUS), TRACE_READ, time, FILE_HASH, time, 1, 0);
	finish();
	for (uint64_t time = 1; time <= 400; time++)
		assert_int_equal(next().offset, time);
}

static void each_name_of_a_file_counts_its_own_opens(void **state __attribute__((unused)))
{
	static const char *const paths[] = { "/new", "/renamed", "/new" };

	emit_range(0, TRACE_DIRTY, 1, FILE_HASH, 0, 4096, 0);
	for (uint64_t i = 0; i < ARRAY_SIZE(paths); i++) {
		emit(0, AMP_RECORD_PATH, 2,
		     FIELDS([AMP_FIELD_FILE] = i + 1, [AMP_FIELD_OTHER] = FILE_HASH), paths[i]);
		emit(0, TRACE_OPEN, 2, FIELDS([AMP_FIELD_FILE] = i + 1), NULL);
	}
	finish();
	assert_string_equal(trace_file_path(trace, next().file), "/new");
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		assert_string_equal(trace_file_path(trace, next().file), paths[i]);
	assert_int_equal(trace_file_count(trace), 2);
}

static void data_goes_by_its_last_real_name(void **state __attribute__((unused)))
{
	static const struct {
		const char *path;
		unsigned int flags;
	} names[] = {
		{ "/work/#617", AMP_FLAG_MAKESHIFT },
		{ "/first", AMP_FLAG_LINKED },
		{ "/last", 0 },
		{ "/link", AMP_FLAG_LINKED },
		{ "/lower", AMP_FLAG_MAKESHIFT },
	};

	/* File n is seen under the first n + 1 names. */
	for (uint64_t file = 0; file < ARRAY_SIZE(names); file++)
		for (size_t i = 0; i <= file; i++)
			emit(0, AMP_RECORD_PATH, 1,
			     FIELDS([AMP_FIELD_FLAGS] = names[i].flags, [AMP_FIELD_FILE] = file + 1,
				    [AMP_FIELD_OTHER] = file + 1),
			     names[i].path);
	finish();
	assert_int_equal(trace_file_count(trace), ARRAY_SIZE(names));
	for (uint32_t file = 0; file < ARRAY_SIZE(names); file++)
		assert_string_equal(trace_file_path(trace, file), names[min(file, 2U)].path);
}

static void a_table_that_returns_gets_a_new_number(void **state __attribute__((unused)))
{
	struct amp_trace_record use = FIELDS([AMP_FIELD_TABLE] = FILE_HASH), end = use;
	static const uint32_t expected[] = { 1, 1, 1, 2, 3 };

	end.field[AMP_FIELD_CAUSE] = AMP_CLOSE_EXIT;
	emit(0, TRACE_OPEN, 1, use, NULL);
	emit(0, TRACE_CLOSE, 2, end, NULL);
	emit(0, TRACE_CLOSE, 3, end, NULL);
	emit(0, TRACE_OPEN, 4, use, NULL);
	emit(0, TRACE_TABLE_COPY, 5, use, NULL);
	finish();
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		assert_int_equal(next().table, expected[i]);
}

static void cleaning_is_cut_to_what_was_dirtied(void **state __attribute__((unused)))
{
	emit_range(0, TRACE_WRITEBACK, 1, FILE_HASH + 1, 0, 4096, 0);
	emit_range(0, TRACE_DIRTY, 2, FILE_HASH, AMP_MAX_EVENT_BYTES, 8192, 0);
	emit_range(0, TRACE_DISCARD, 3, FILE_HASH, 0, INT64_MAX, AMP_DISCARD_RANGE);
	emit_range(0, TRACE_DIRTY, 4, FILE_HASH, 1ULL << 62, 4096, 0);
	emit_range(0, TRACE_DISCARD, 5, FILE_HASH, 0, INT64_MAX, AMP_DISCARD_RANGE);
	finish();
	assert_int_equal(next().kind, TRACE_DIRTY);
	assert_int_equal(next().bytes, AMP_MAX_EVENT_BYTES);
	assert_int_equal(next().bytes, 8192);
	assert_in_range(trace_event_count(trace), 5, 2000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(cpus_merge_by_time_across_marks, set_up, tear_down),
		cmocka_unit_test_setup_teardown(each_name_of_a_file_counts_its_own_opens, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(data_goes_by_its_last_real_name, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_table_that_returns_gets_a_new_number, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(cleaning_is_cut_to_what_was_dirtied, set_up,
						tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
