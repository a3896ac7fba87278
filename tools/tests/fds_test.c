// SPDX-License-Identifier: BSD-3-Clause
/* The analysis behind amp fds. */
#include "tests/support/recording.h"

#include <string.h>

#include "analysis/fds.h"

#define MS 1000000ULL

static void open_file(uint32_t table, uint32_t fd, uint32_t file)
{
	recording_add((struct trace_event){ .kind = TRACE_OPEN,
					    .pid = table,
					    .table = table,
					    .fd = fd,
					    .file = file,
					    .context = file + 1,
					    .type = file == TRACE_NO_FILE ? AMP_FD_SOCKET :
									    AMP_FD_FILE });
}

static void duplicate(uint32_t fd)
{
	recording_add((struct trace_event){ .kind = TRACE_DUP, .table = 1, .fd = fd });
}

static void close_fd(uint32_t table, uint32_t fd, uint32_t cause)
{
	recording_add((struct trace_event){
		.kind = TRACE_CLOSE, .pid = table, .table = table, .fd = fd, .cause = cause });
}

static struct fds *analyse(void)
{
	struct trace *trace = recording_finish();
	struct fds *fds = fds_analyse(trace, FDS_SHORT_NS);

	assert_non_null(fds);
	trace_close(trace);
	return fds;
}

static void churn_is_counted_by_path_command_and_type(void **state)
{
	const struct fds_group *path;
	struct fds *fds;

	(void)state;
	recording_start();
	for (int i = 0; i < 100; i++) {
		open_file(1, 3, i % 2 ? 0 : 7);
		recording_wait(i < 60 ? MS - 1 : MS);
		close_fd(1, 3, AMP_CLOSE_CALL);
	}
	recording_wait(1900 * MS + 60);
	open_file(2, 3, TRACE_NO_FILE);
	fds = analyse();

	assert_int_equal(fds->total.opens, 101);
	assert_int_equal(fds->total.closes, 100);
	assert_int_equal(fds->total.short_lived, 60);
	assert_int_equal(fds->total.recycled, 99);
	assert_int_equal(fds->total.still_open, 1);
	assert_int_equal(fds->peak_opens, 100);
	assert_float_equal(fds_per_second(fds, 100), 50, 0.001);
	assert_int_equal(fds->ages.decades[2], 60);
	assert_int_equal(fds->ages.decades[3], 40);

	assert_int_equal(fds->by[FDS_BY_PATH].count, 1);
	path = fds->by[FDS_BY_PATH].groups;
	assert_string_equal(path->name, "/f0");
	assert_int_equal(path->counts.opens, 100);
	assert_string_equal(fds->by[FDS_BY_COMMAND].groups[1].name, "two");
	assert_string_equal(fds->by[FDS_BY_TYPE].groups[1].name, "socket");
	assert_int_equal(fds->by[FDS_BY_CONTEXT].groups[0].counts.opens, 50);
	assert_int_equal(fds->table_count, 0);
	fds_free(fds);
}

static void a_child_closes_only_its_own_copies(void **state)
{
	struct fds *fds;

	(void)state;
	recording_start();
	open_file(1, 3, 0);
	open_file(1, 4, 1);
	recording_add(
		(struct trace_event){ .kind = TRACE_TABLE_COPY, .table = 2, .source_table = 1 });
	close_fd(2, 3, AMP_CLOSE_EXEC);
	close_fd(2, 4, AMP_CLOSE_EXIT);
	recording_wait(5 * MS);
	close_fd(1, 3, AMP_CLOSE_RANGE);
	close_fd(1, 4, AMP_CLOSE_EXIT);
	fds = analyse();

	assert_int_equal(fds->inherited_closes, 2);
	assert_int_equal(fds->total.closes, 1);
	assert_int_equal(fds->total.short_lived, 0);
	assert_int_equal(fds->ages.longest_ns, 5 * MS);
	assert_int_equal(fds->total.left_at_exit, 1);
	assert_int_equal(fds->by[FDS_BY_PATH].groups[1].counts.left_at_exit, 1);
	assert_int_equal(fds->closes_by_cause[AMP_CLOSE_EXIT], 2);
	fds_free(fds);
}

static void a_dup_is_no_open_and_a_redirection_no_leak(void **state)
{
	struct fds *fds;

	(void)state;
	recording_start();
	open_file(1, 3, 0);
	close_fd(1, 1, AMP_CLOSE_REPLACED);
	duplicate(1);
	duplicate(9);
	close_fd(1, 3, AMP_CLOSE_CALL);
	fds = analyse();

	assert_int_equal(fds->total.opens, 1);
	assert_int_equal(fds->total.dups, 2);
	assert_int_equal(fds->total.recycled, 0);
	assert_int_equal(fds_never_closed(&fds->total), 1);
	fds_free(fds);
}

static void only_busy_threads_on_one_table_contend(void **state)
{
	struct fds *fds;

	(void)state;
	recording_start();
	for (uint32_t i = 0; i < 300; i++) {
		for (uint32_t table = 1; table <= 2; table++) {
			struct trace_event event = { .pid = table, .table = table, .fd = 3 };

			event.tid = table == 2 ? 20 + i % 3 : 10 + !i;
			event.kind = TRACE_OPEN;
			recording_add(event);
			event.kind = TRACE_CLOSE;
			recording_add(event);
		}
		recording_wait(MS);
	}
	fds = analyse();

	assert_int_equal(fds->table_count, 2);
	assert_true(fds->tables[0].contended);
	assert_int_equal(fds->tables[0].threads, 3);
	assert_int_equal(fds->tables[0].operations, 600);
	assert_string_equal(fds->tables[0].command, "two");
	assert_false(fds->tables[1].contended);
	fds_free(fds);
}

static void quantiles_are_close_at_every_scale(void **state)
{
	static struct durations durations;

	(void)state;
	for (uint64_t unit = 1; unit < UINT64_MAX / 1000; unit *= 7) {
		memset(&durations, 0, sizeof(durations));
		for (uint64_t i = 1; i <= 1000; i++)
			durations_add(&durations, i * unit);
		assert_in_range(durations_quantile(&durations, 0.5), 484 * unit, 516 * unit);
	}
	durations_add(&durations, 0);
	durations_add(&durations, UINT64_MAX);
	assert_int_equal(durations_quantile(&durations, 0), 0);
	assert_true(durations_quantile(&durations, 1) > UINT64_MAX / 32 * 31);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(churn_is_counted_by_path_command_and_type),
		cmocka_unit_test(a_child_closes_only_its_own_copies),
		cmocka_unit_test(a_dup_is_no_open_and_a_redirection_no_leak),
		cmocka_unit_test(only_busy_threads_on_one_table_contend),
		cmocka_unit_test(quantiles_are_close_at_every_scale),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
