// SPDX-License-Identifier: BSD-3-Clause
/* The choice of readahead windows, for a context that is short of room. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "amp/engine/ghosts.h"
#include "amp/engine/window.h"
#include "lib/alloc.h"
#include "sim/random.h"

#define TEST(name) static void name(void **unused __attribute__((unused)))

#define MEMORY_PAGES (1 << 20)
#define FILE_PAGES (1ULL << 30)
#define STOCK_PAGES 32
#define MOST_PAGES 320
#define VISITS 2000

enum file { CROWDED = 1, UNTOUCHED };

static struct {
	struct amp_policy policy;
	struct amp_engine *engine;
	struct amp_record *record;
	struct amp_trail trail;
	struct amp_window window;
	uint64_t pages, requests, random;
	bool reads; /* or else it faults */
	bool in_program;
	uint32_t linux_pages;
} run;

static int start(void **unused __attribute__((unused)))
{
	memset(&run, 0, sizeof(run));
	run.engine = amp_engine_init(xcalloc(1, amp_engine_bytes(MEMORY_PAGES)), MEMORY_PAGES,
				     &run.policy, NULL);
	run.record = amp_record_by_id(run.engine,
				      amp_record_get(run.engine, run.engine->caches, 1, 1, NULL));
	run.linux_pages = STOCK_PAGES;
	run.record->habit.crowding = 1;
	amp_ghost_mark(run.engine, run.record, amp_whole_file(CROWDED));
	return 0;
}

static int finish(void **unused __attribute__((unused)))
{
	free(run.engine);
	return 0;
}

static struct amp_window miss_in(enum file file, uint64_t index)
{
	const struct amp_miss miss = {
		.file = file,
		.wanted = { index, index + 1 },
		.linux_pages = run.linux_pages,
		.stock_pages = STOCK_PAGES,
		.most_pages = MOST_PAGES,
		.mapped = !run.reads,
		.in_program = run.in_program,
	};

	return amp_window_choose(run.engine, run.record, &run.trail, &miss);
}

/* The file is so large that only the last window can hold the page. */
static void use(uint64_t index)
{
	if (amp_span_has(run.window.pages, index))
		return;
	run.window = miss_in(CROWDED, index);
	assert_true(amp_span_has(run.window.pages, index));
	run.pages += run.window.pages.end - run.window.pages.start;
	run.requests++;
}

static void visit_records(unsigned int count, unsigned int length, int direction)
{
	run.pages = 0;
	run.requests = 0;
	while (count--) {
		uint64_t first = FILE_PAGES + random_next(&run.random) % FILE_PAGES;

		for (int64_t page = 0; page < length; page++)
			use(first + page * direction);
	}
}

TEST(a_lookup_reads_one_page)
{
	visit_records(VISITS, 1, 1);
	assert_int_equal(run.pages, VISITS);
}

TEST(code_starts_with_half_of_linuxs_window_and_soon_needs_to_earn_it)
{
	run.in_program = true;
	visit_records(1, 1, 1);
	assert_int_equal(run.pages, STOCK_PAGES / 2 + 1);
	visit_records(100, 1, 1);
	visit_records(VISITS, 1, 1);
	assert_int_equal(run.pages, VISITS);
}

TEST(a_record_costs_little_more_than_one_exact_request_in_either_direction)
{
	for (unsigned int length = 2; length <= MOST_PAGES / 2; length += length / 2 + 1) {
		for (int direction = -1; direction <= 1; direction += 2) {
			finish(NULL);
			start(NULL);
			visit_records(VISITS, length, direction);
			assert_in_range(run.requests * AMP_REQUEST_PAGES + run.pages, 0,
					VISITS * (AMP_REQUEST_PAGES + length) * 115 / 100);
		}
	}
}

TEST(a_scan_is_soon_given_to_linux_whatever_it_skips)
{
	for (uint64_t stride = 1; stride <= STOCK_PAGES / 2; stride++) {
		run.requests = 0;
		run.window.is_stream = false;
		for (uint64_t index = stride * FILE_PAGES; !run.window.is_stream; index += stride)
			use(index);
		assert_in_range(run.requests, 1, 12);
		run.record->habit = (struct amp_habit){ .crowding = 1 };
	}
}

TEST(code_that_turns_from_scans_to_lookups_stops_reading_ahead)
{
	visit_records(4, 4 * MOST_PAGES, 1);
	assert_true(run.window.is_stream);
	visit_records(VISITS / 10, 1, 1);
	assert_in_range(run.pages, 0, VISITS / 10 * STOCK_PAGES);
	visit_records(VISITS, 1, 1);
	assert_int_equal(run.pages, VISITS);
}

TEST(scans_by_read_leave_the_same_codes_lookups_narrow)
{
	uint64_t pages = 0;

	run.reads = true;
	for (unsigned int round = 0; round < 20; round++) {
		visit_records(1, 4 * MOST_PAGES, 1);
		visit_records(VISITS / 20, 1, 1);
		pages += run.pages;
	}
	assert_in_range(pages, VISITS, VISITS * 3 / 2);
}

TEST(only_a_stream_follows_a_mark)
{
	struct amp_miss ahead = { .file = CROWDED, .most_pages = MOST_PAGES };

	use(FILE_PAGES);
	ahead.wanted = (struct amp_span){ FILE_PAGES + 1, FILE_PAGES + STOCK_PAGES };
	assert_false(amp_window_follow(run.record, &run.trail, &ahead, true));

	visit_records(1, 4 * MOST_PAGES, 1);
	ahead.wanted =
		(struct amp_span){ run.window.pages.end, run.window.pages.end + STOCK_PAGES };
	assert_true(amp_window_follow(run.record, &run.trail, &ahead, true));
}

TEST(linux_chooses_in_a_file_that_has_lost_nothing_and_after_a_rest)
{
	assert_int_equal(miss_in(UNTOUCHED, FILE_PAGES).pages.end, 0);
	assert_int_not_equal(miss_in(CROWDED, FILE_PAGES).pages.end, 0);
	run.engine->caches->clock.now += AMP_EPOCHS;
	assert_int_equal(miss_in(CROWDED, 2 * FILE_PAGES).pages.end, 0);
}

static uint64_t pages_at_miss_in(enum file file)
{
	struct amp_span pages = miss_in(file, random_next(&run.random) % FILE_PAGES).pages;

	return pages.end - pages.start;
}

TEST(a_rare_fault_goes_by_its_file_unless_it_has_used_its_windows)
{
	run.engine->caches->clock.now += AMP_EPOCHS;
	amp_ghost_mark(run.engine, run.record, amp_whole_file(CROWDED));
	assert_int_equal(pages_at_miss_in(CROWDED), 1);
	assert_int_equal(pages_at_miss_in(UNTOUCHED), 0);
	run.record->counts.ahead.used = 1;
	assert_int_equal(pages_at_miss_in(CROWDED), 0);
}

TEST(linuxs_window_does_not_flush_a_small_cache)
{
	struct amp_cache *cache = run.engine->caches;

	run.record->habit.crowding = 0;
	run.linux_pages = 2048;
	cache->clock.capacity = run.linux_pages >> run.engine->shift;
	assert_int_equal(pages_at_miss_in(UNTOUCHED), 0);
	cache->evictions = 1;
	assert_int_equal(pages_at_miss_in(UNTOUCHED), run.linux_pages / 4);
	cache->clock.capacity *= 2;
	assert_int_equal(pages_at_miss_in(UNTOUCHED), 0);
	assert_int_equal(pages_at_miss_in(CROWDED), STOCK_PAGES);
}

TEST(linux_gets_back_a_context_whose_misses_crowd_into_a_small_part)
{
	const uint64_t part = 1000ULL * STOCK_PAGES;
	unsigned int misses = 0;

	while (miss_in(CROWDED, random_next(&run.random) % part).pages.end)
		assert_in_range(++misses, 1, 2 * part / STOCK_PAGES);
	assert_int_equal(run.record->habit.backoffs, 1);
}

int main(void)
{
#define CASE(name) cmocka_unit_test_setup_teardown(name, start, finish)
	const struct CMUnitTest tests[] = {
		CASE(a_lookup_reads_one_page),
		CASE(code_starts_with_half_of_linuxs_window_and_soon_needs_to_earn_it),
		CASE(a_record_costs_little_more_than_one_exact_request_in_either_direction),
		CASE(a_scan_is_soon_given_to_linux_whatever_it_skips),
		CASE(code_that_turns_from_scans_to_lookups_stops_reading_ahead),
		CASE(scans_by_read_leave_the_same_codes_lookups_narrow),
		CASE(only_a_stream_follows_a_mark),
		CASE(linux_chooses_in_a_file_that_has_lost_nothing_and_after_a_rest),
		CASE(a_rare_fault_goes_by_its_file_unless_it_has_used_its_windows),
		CASE(linuxs_window_does_not_flush_a_small_cache),
		CASE(linux_gets_back_a_context_whose_misses_crowd_into_a_small_part),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
