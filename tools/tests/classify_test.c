// SPDX-License-Identifier: BSD-3-Clause
/* The paper's detector, and the verdicts of amp genbps. */
#include "tests/support/recording.h"

#include "analysis/classify.h"
#include "lib/recency.h"

#define PAGES 2000
#define PAGE TRACE_PAGE_SIZE

enum { A = 0xa, B = 0xb };

static struct classifier *classifier;
static struct bps bps;
static uint32_t thread;

static uint64_t random_below(uint64_t bound)
{
	static uint64_t state;

	return hash_u64(++state) % bound;
}

static int start(void **state)
{
	(void)state;
	bps_free(&bps);
	classifier = classifier_new();
	thread = 1;
	return 0;
}

static void read_bytes(uint64_t context, uint32_t file, uint64_t offset, uint64_t bytes)
{
	struct trace_event event = {
		.kind = TRACE_READ,
		.tid = thread,
		.context = context,
		.file = file,
		.offset = offset,
		.bytes = bytes,
		.page = offset / PAGE,
		.pages = (offset + bytes - 1) / PAGE - offset / PAGE + 1,
	};

	classifier_add(classifier, &event);
}

static void read_page(uint64_t context, uint64_t page)
{
	read_bytes(context, 0, page * PAGE, PAGE);
}

static void scan(uint64_t context)
{
	for (uint64_t page = 0; page < PAGES; page++)
		read_page(context, page);
}

static const struct bps_context *expect(uint64_t context, enum amp_pattern pattern,
					const char *reason)
{
	const struct bps_context *entry;

	if (classifier)
		classifier_finish(classifier, NULL, &bps);
	classifier = NULL;
	entry = bps_find(&bps, context);
	assert_non_null(entry);
	assert_string_equal(entry->reason, reason);
	assert_int_equal(entry->pattern, pattern);
	assert_non_null(classify_explain(reason));
	return entry;
}

static double mean_of(const char *pages, bool count_consecutive)
{
	struct recency recency = { .count_consecutive = count_consecutive };
	double mean;

	for (; *pages; pages++)
		recency_access(&recency, *pages);
	mean = recency_mean(&recency);
	recency_free(&recency);
	return mean;
}

static void the_papers_examples(void **state)
{
	(void)state;
	assert_float_equal(mean_of("123123", true), 0, 0);
	assert_float_equal(mean_of("12344345656", true), 0.79, 0.005);
	assert_float_equal(mean_of("12344345656", false), 0.73, 0.005);
	for (const char *page = "12344345656"; *page; page++)
		read_page(A, *page);
	assert_float_equal(expect(A, AMP_PATTERN_DEFAULT, "clustered")->recency, 0.73, 0.005);
}

static void recency_matches_a_plain_list(void **state)
{
	struct recency recency = { .count_consecutive = true };
	uint64_t list[300];
	size_t count = 0;

	(void)state;
	for (int i = 0; i < 20000; i++) {
		uint64_t page = random_below(1 + random_below(ARRAY_SIZE(list)));
		double expected = RECENCY_FIRST;
		size_t place = 0;

		while (place < count && list[place] != page)
			place++;
		assert_int_equal(recency_depth(&recency, page), count - place);
		if (place < count) {
			expected = count > 1 ? (double)place / (double)(count - 1) : 0.5;
			memmove(list + place, list + place + 1, (--count - place) * sizeof(*list));
		}
		list[count++] = page;
		assert_float_equal(recency_access(&recency, page), expected, 1e-6);
	}
	recency_free(&recency);
}

static void each_pass_may_be_a_new_process(void **state)
{
	const struct bps_context *loop;

	(void)state;
	for (thread = 1; thread <= 3; thread++)
		for (uint32_t file = 0; file < 500; file++)
			read_bytes(A, file, 0, 100 + file % 2 * PAGE);
	loop = expect(A, AMP_PATTERN_LOOP, "oldest-first");
	assert_int_equal(loop->pages, 750);
	assert_int_equal(loop->files, 500);
	assert_int_equal(loop->accesses, 3 * 750);
	assert_int_equal(loop->repeats, 2 * 750);
	assert_int_equal(loop->reused, 750);
	assert_float_equal(loop->recency, 0, 0);
}

static void small_reads_count_once_between_files_and_threads(void **state)
{
	(void)state;
	for (int pass = 0; pass < 2; pass++) {
		for (uint64_t offset = 0; offset < 100 * PAGE; offset += 100) {
			thread = 1;
			read_bytes(A, 0, offset, 100);
			read_bytes(A, 1, offset, 100);
			for (thread = 2; thread < 4; thread++)
				read_bytes(B, thread, offset, 10);
		}
	}
	assert_int_equal(expect(A, AMP_PATTERN_LOOP, "oldest-first")->accesses, 400);
	assert_int_equal(expect(B, AMP_PATTERN_LOOP, "oldest-first")->accesses, 400);
}

static void shuffled_epochs_are_a_loop(void **state)
{
	uint64_t order[PAGES] = { 0 };

	(void)state;
	for (size_t epoch = 0; epoch < 4; epoch++) {
		for (size_t i = 0; i < PAGES; i++) {
			size_t other = random_below(i + 1);

			order[i] = order[other];
			order[other] = i;
		}
		/* The last is cut short. */
		for (size_t i = 0; i < PAGES / (1 + epoch / 3); i++)
			read_page(A, order[i]);
	}
	assert_float_equal(expect(A, AMP_PATTERN_LOOP, "oldest-first")->recency, 0.27, 0.02);
}

static void a_hot_header_does_not_hide_a_loop(void **state)
{
	(void)state;
	for (int i = 0; i < 3 * PAGES; i++) {
		read_bytes(A, 1, 0, PAGE);
		read_page(A, i % PAGES);
	}
	expect(A, AMP_PATTERN_LOOP, "beside-hot");
}

static void lookups_and_a_scan_of_one_table_differ(void **state)
{
	(void)state;
	for (int i = 0; i < 5 * PAGES; i++) {
		read_page(A, i % PAGES);
		read_page(B, random_below(PAGES));
	}
	assert_float_equal(expect(A, AMP_PATTERN_LOOP, "oldest-first")->recency, 0, 0);
	assert_float_equal(expect(B, AMP_PATTERN_DEFAULT, "random")->recency, 0.5, 0.02);
}

static void a_buffer_pool_does_not_make_lookups_a_loop(void **state)
{
	/* A context for each size of pool, in tenths of the table, and length of run. */
	for (uint64_t tenths = 3; tenths <= 7; tenths++) {
		for (uint64_t rounds = 3; rounds <= 30; rounds *= 10) {
			struct recency pool = { .count_consecutive = true };

			start(state);
			for (uint64_t misses = 0; misses < rounds * PAGES;) {
				uint64_t page = random_below(PAGES);
				uint64_t depth = recency_depth(&pool, page);

				recency_access(&pool, page);
				if (!depth || depth > PAGES * tenths / 10) {
					read_page(A, page);
					misses++;
				}
			}
			assert_true(expect(A, AMP_PATTERN_DEFAULT, "buffered")->recency < 0.4);
			recency_free(&pool);
		}
	}
}

static void skewed_and_reversing_reads_are_no_loops(void **state)
{
	(void)state;
	for (int i = 0; i < 10 * PAGES; i++) {
		read_page(A, random_below(1 + random_below(1 + random_below(PAGES))));
		read_page(B, i / PAGES % 2 ? PAGES - 1 - i % PAGES : i % PAGES);
	}
	expect(A, AMP_PATTERN_DEFAULT, "clustered");
	expect(B, AMP_PATTERN_DEFAULT, "random");
}

static void a_later_pass_by_other_code_makes_a_loop(void **state)
{
	(void)state;
	scan(A);
	scan(B);
	assert_int_equal(expect(A, AMP_PATTERN_LOOP, "relay")->reused, PAGES);
	assert_int_equal(expect(B, AMP_PATTERN_ONESHOT, "once")->reused, 0);
}

static void a_close_follower_is_neither_loop_nor_oneshot(void **state)
{
	(void)state;
	for (int page = 0; page < PAGES; page++) {
		read_page(A, page);
		read_page(B, page);
	}
	expect(A, AMP_PATTERN_DEFAULT, "shared");
}

static void a_scan_is_oneshot_only_if_most_pages_are_its_own(void **state)
{
	for (int hot = PAGES / 5; hot <= PAGES; hot += PAGES * 4 / 5) {
		start(state);
		for (int i = 0; i < 20 * hot; i++) {
			read_page(B, random_below(hot));
			if (i == 10 * hot)
				scan(A);
		}
		if (hot < PAGES)
			expect(A, AMP_PATTERN_ONESHOT, "crossing");
		else
			expect(A, AMP_PATTERN_DEFAULT, "shared");
	}
}

static void a_reversed_pass_is_no_relay(void **state)
{
	(void)state;
	scan(A);
	for (int page = PAGES; page--;)
		read_page(B, page);
	expect(A, AMP_PATTERN_DEFAULT, "shared");
}

static void two_readers_at_once_are_left_alone(void **state)
{
	(void)state;
	for (int page = 0; page < PAGES; page++)
		for (thread = 1; thread <= 2; thread++)
			read_page(A, page);
	expect(A, AMP_PATTERN_DEFAULT, "clustered");
}

static void unknown_stacks_and_single_pages_are_left_alone(void **state)
{
	(void)state;
	scan(TRACE_CONTEXT_UNKNOWN);
	scan(TRACE_CONTEXT_UNKNOWN);
	read_page(A, 0);
	read_page(A, 0);
	expect(TRACE_CONTEXT_UNKNOWN, AMP_PATTERN_DEFAULT, "unnamed");
	expect(A, AMP_PATTERN_DEFAULT, "one-page");
}

static void only_accesses_count(void **state)
{
	struct trace *trace;

	(void)state;
	recording_start();
	for (enum trace_kind kind = TRACE_READ; kind <= TRACE_DISCARD; kind++)
		recording_add((struct trace_event){ .kind = kind,
						    .context = A,
						    .file = kind,
						    .bytes = 2 * PAGE,
						    .miss = kind == TRACE_FAULT });
	trace = recording_finish();
	assert_int_equal(classify_trace(trace, &bps), 0);
	assert_int_equal(bps.contexts[0].accesses, 8);
	assert_int_equal(bps.contexts[0].misses, 2);
	assert_int_equal(bps.trace_events, 8);
	trace_close(trace);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_accesses_count),
		cmocka_unit_test(recency_matches_a_plain_list),
		cmocka_unit_test_setup(the_papers_examples, start),
		cmocka_unit_test_setup(each_pass_may_be_a_new_process, start),
		cmocka_unit_test_setup(small_reads_count_once_between_files_and_threads, start),
		cmocka_unit_test_setup(shuffled_epochs_are_a_loop, start),
		cmocka_unit_test_setup(a_hot_header_does_not_hide_a_loop, start),
		cmocka_unit_test_setup(lookups_and_a_scan_of_one_table_differ, start),
		cmocka_unit_test(a_buffer_pool_does_not_make_lookups_a_loop),
		cmocka_unit_test_setup(skewed_and_reversing_reads_are_no_loops, start),
		cmocka_unit_test_setup(a_later_pass_by_other_code_makes_a_loop, start),
		cmocka_unit_test_setup(a_close_follower_is_neither_loop_nor_oneshot, start),
		cmocka_unit_test(a_scan_is_oneshot_only_if_most_pages_are_its_own),
		cmocka_unit_test_setup(a_reversed_pass_is_no_relay, start),
		cmocka_unit_test_setup(two_readers_at_once_are_left_alone, start),
		cmocka_unit_test_setup(unknown_stacks_and_single_pages_are_left_alone, start),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
