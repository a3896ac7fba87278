// SPDX-License-Identifier: BSD-3-Clause
/* The trace reader and writer. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "amp/trace/trace_record.h"
#include "lib/alloc.h"
#include "lib/map.h"
#include "lib/trace_writer.h"
#include "trace/header.h"

#define FILES 7
#define ODD_TEXT " a #b\n\\c\xff+0x1 "

static char directory[] = "/tmp/amp-trace-test-XXXXXX";

static int enter_directory(void **state)
{
	(void)state;
	return mkdtemp(directory) ? chdir(directory) : -1;
}

static int remove_directory(void **state)
{
	(void)state;
	return unlink("t.dat") || unlink("t.bt") || unlink("t.files") || rmdir(directory);
}

static FILE *real_stderr;
static char *messages;
static size_t messages_size;

static int capture_messages(void **state)
{
	(void)state;
	real_stderr = stderr;
	stderr = xmemstream(&messages, &messages_size);
	return 0;
}

/* Shows what no test asked for. */
static int release_messages(void **state)
{
	(void)state;
	xmemstream_close(stderr);
	stderr = real_stderr;
	fputs(messages, stderr);
	free(messages);
	return 0;
}

static void assert_said(const char *words)
{
	fflush(stderr);
	assert_non_null(strstr(messages, words));
	memset(messages, 0, messages_size);
	rewind(stderr);
}

static struct trace_event nth_event(uint64_t index)
{
	uint64_t random = hash_u64(index + 1);
	struct trace_event event = {
		.kind = random % (TRACE_EXIT + 1),
		.time_ns = index * 1000 + random % 1000,
		.pid = random >> 8 & 3,
		.tid = random >> 10 & 0xffffffff,
		.file = (random >> 12) % FILES,
		.context = random >> 16 & 1 ? hash_u64(random) : 0,
		.miss = random >> 17 & 1,
		.continued = random >> 18 & 1,
	};

	if (event.kind <= TRACE_DISCARD) {
		event.offset = hash_u64(random) >> (1 + random % 63);
		event.bytes = 1 + (random >> 20) % 100000;
		event.latency_ns = random >> 40;
	} else {
		event.fd = random >> 50;
		event.table = random >> 54;
		event.cause = random >> 62;
	}
	if (event.kind == TRACE_FORK) {
		event.child_tid = 77;
		event.child_pid = event.miss ? event.pid : 77;
	}
	return event;
}

static int write_events(uint64_t count)
{
	struct trace_writer *writer = trace_create("t", AMP_EVENTS_CACHE);

	assert_non_null(writer);
	for (int i = 0; i < FILES; i++)
		trace_add_file(writer, "/file");
	for (uint64_t i = 0; i < count; i++) {
		struct trace_event event = nth_event(i);

		if (trace_write(writer, &event))
			break;
	}
	return trace_finish(writer);
}

#define assert_same(field) assert_int_equal(event.field, expected.field)

/* Returns how many events there were. */
static uint64_t check_events(struct trace *trace, int final_status)
{
	struct trace_event event;
	uint64_t count = 0;
	int status;

	assert_non_null(trace);
	while ((status = trace_next(trace, &event)) > 0) {
		struct trace_event expected = nth_event(count++);

		assert_same(kind), assert_same(time_ns), assert_same(pid), assert_same(tid);
		assert_same(file), assert_same(context), assert_same(miss), assert_same(continued);
		assert_same(offset), assert_same(bytes), assert_same(latency_ns), assert_same(fd);
		assert_same(table), assert_same(cause), assert_same(child_pid);
	}
	assert_int_equal(status, final_status);
	return count;
}

static void events_survive_and_rewind(void **state)
{
	struct trace *trace;

	(void)state;
	for (uint64_t count = 0; count <= 100000; count = count * 10 ?: 1) {
		assert_int_equal(write_events(count), 0);
		trace = trace_open("t.dat");
		assert_int_equal(check_events(trace, 0), count);
		assert_int_equal(trace_rewind(trace), 0);
		assert_int_equal(check_events(trace, 0), count);
		assert_int_equal(trace_event_count(trace), count);
		trace_close(trace);
	}
}

static void names_survive(void **state)
{
	const struct trace_frame frames[] = { { ODD_TEXT, "context", 0x10, "ab" },
					      { "-", NULL, UINT64_MAX, NULL } };
	struct trace_writer *writer = trace_create("t", AMP_EVENTS_CACHE);
	struct trace_event event = { .pid = 5, .offset = 4095, .bytes = 2 };
	const struct trace_stack *stack;
	struct trace *trace;

	(void)state;
	trace_name_file(writer, trace_add_file(writer, NULL), ODD_TEXT);
	trace_add_stack(writer, &(struct trace_stack){ 9, ODD_TEXT, 2, frames });
	trace_name_process(writer, 5, ODD_TEXT);
	trace_write(writer, &event);
	trace_progress(writer, 1000, 3);
	assert_int_equal(trace_finish(writer), 0);

	trace = trace_open("t");
	assert_int_equal(trace_next(trace, &event), 1);
	assert_int_equal(event.pages, 2);
	assert_int_equal(trace_dropped(trace), 3);
	assert_said("3 events dropped");
	assert_string_equal(trace_file_path(trace, 0), ODD_TEXT);
	assert_string_equal(trace_command(trace, 5), ODD_TEXT);
	assert_null(trace_stack(trace, 8));
	stack = trace_stack(trace, 9);
	assert_string_equal(stack->command, ODD_TEXT);
	assert_int_equal(stack->depth, 2);
	assert_string_equal(stack->frames[0].object, ODD_TEXT);
	assert_string_equal(stack->frames[0].function, "context");
	assert_string_equal(stack->frames[1].object, "-");
	assert_null(stack->frames[1].function);
	assert_int_equal(stack->frames[1].offset, UINT64_MAX);
	trace_close(trace);
}

static void every_truncation_is_refused(void **state)
{
	struct stat status;

	(void)state;
	write_events(2);
	assert_int_equal(stat("t.dat", &status), 0);
	assert_int_equal(status.st_mode & 0777, 0600);
	while (status.st_size--) {
		assert_int_equal(truncate("t.dat", status.st_size), 0);
		assert_null(trace_open("t"));
		assert_said(status.st_size ? "t.dat is truncated" : "t.dat is empty");
	}
}

static void a_changed_byte_is_noticed(void **state)
{
	struct trace *trace;
	int fd;

	(void)state;
	write_events(1000);
	fd = open("t.dat", O_WRONLY);
	assert_int_equal(pwrite(fd, "damage", 6, 5000), 6);
	close(fd);
	trace = trace_open("t");
	check_events(trace, -1);
	assert_said("t.dat is damaged");
	trace_close(trace);
}

static void a_failed_write_leaves_a_prefix(void **state)
{
	struct rlimit old, small;
	struct trace *trace;
	int status;

	(void)state;
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &old);
	small = (struct rlimit){ 500000, old.rlim_max };
	setrlimit(RLIMIT_FSIZE, &small);
	status = write_events(100000);
	setrlimit(RLIMIT_FSIZE, &old);
	assert_int_equal(status, -1);
	assert_said("the trace keeps its first");
	trace = trace_open("t");
	assert_said("t.dat ends early");
	assert_in_range(check_events(trace, 0), 1000, 99999);
	trace_close(trace);
}

static void later_kinds_and_fields_are_skipped(void **state)
{
	struct amp_trace_record future = { { [AMP_FIELD_PAYLOAD] = 3, [AMP_MAX_FIELDS - 1] = 8 } };
	struct amp_trace_record read = { { [AMP_FIELD_FLAGS] = 0x8000,
					   [AMP_FIELD_FILE] = 1,
					   [AMP_FIELD_BYTES] = 42,
					   [AMP_MAX_FIELDS - 1] = 9 } };
	static struct amp_record_stream stream;
	u8 records[3 * AMP_RECORD_MAX] = {}, packed[1024], *end;
	struct trace_header header;
	struct trace_event event;
	struct trace *trace;
	int fd;

	(void)state;
	write_events(0);
	end = amp_record_encode(&stream, records, AMP_RECORD_MAX_KINDS - 1, 1, future.field,
				AMP_MAX_FIELDS);
	end = amp_record_encode(&stream, end + 3, TRACE_READ, 2, read.field, AMP_MAX_FIELDS);
	fd = open("t.dat", O_RDWR);
	assert_int_equal(pread(fd, &header, sizeof(header), 0), sizeof(header));
	header.header_size += 16;
	header.events = 2;
	header.data_size = ZSTD_compress(packed, sizeof(packed), records, end - records, 1);
	assert_int_equal(pwrite(fd, &header, sizeof(header), 0), sizeof(header));
	assert_int_equal(pwrite(fd, packed, header.data_size, header.header_size),
			 header.data_size);
	close(fd);

	trace = trace_open("t");
	assert_int_equal(trace_next(trace, &event), 1);
	assert_int_equal(event.bytes, 42);
	assert_int_equal(trace_next(trace, &event), 0);
	assert_said("skipped 1 event");
	trace_close(trace);
}

static void both_varint_writers_agree(void **state)
{
	(void)state;
	for (uint64_t i = 0; i < 10000; i++) {
		uint8_t plain[AMP_VARINT_MAX], fast[AMP_VARINT_MAX];
		uint64_t value = (i < 64 ? UINT64_MAX : hash_u64(i)) >> i % 64;
		size_t size = amp_put_varint(plain, value) - plain;

		assert_int_equal(amp_put_long_varint(fast, value) - fast, size);
		assert_memory_equal(fast, plain, size);
	}
}

#define test_with_messages(test) \
	cmocka_unit_test_setup_teardown(test, capture_messages, release_messages)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(events_survive_and_rewind),
		test_with_messages(names_survive),
		test_with_messages(every_truncation_is_refused),
		test_with_messages(a_changed_byte_is_noticed),
		test_with_messages(a_failed_write_leaves_a_prefix),
		test_with_messages(later_kinds_and_fields_are_skipped),
		cmocka_unit_test(both_varint_writers_agree),
	};

	return cmocka_run_group_tests(tests, enter_directory, remove_directory);
}
