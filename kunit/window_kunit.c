// SPDX-License-Identifier: GPL-2.0
/* Tests of probes, and of the windows that a habit chooses from them. */
#include <kunit/test.h>

#include "../engine/window.h"

#define FILE_KEY	0x1234567890abcdefULL
#define FILE_PAGES	BIT_ULL(30)
#define STOCK_PAGES	32
#define MOST_PAGES	320
/* Far enough for misses to have nothing to do with each other. */
#define APART		10000

struct reader {
	struct amp_habit habit;
	struct amp_probe probe;
	u64 place;
};

static int window_test_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct reader), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static struct amp_span page_at(u64 index)
{
	return (struct amp_span){ index, index + 1 };
}

static u64 elsewhere(struct reader *reader)
{
	return reader->place += APART;
}

static u64 start_probe(struct reader *reader)
{
	u64 index = elsewhere(reader);

	amp_probe_start(&reader->probe, FILE_KEY, page_at(index), FILE_PAGES);
	return index;
}

static void finish_probe(struct reader *reader)
{
	while (amp_probe_use(&reader->probe, FILE_KEY, page_at(elsewhere(reader))))
		;
	amp_habit_learn(&reader->habit, &reader->probe);
}

static void show_records(struct reader *reader, int probes, u64 behind, u64 ahead)
{
	while (probes--) {
		u64 index = start_probe(reader);

		amp_probe_use(&reader->probe, FILE_KEY,
			      amp_span_widen(page_at(index), behind, ahead));
		finish_probe(reader);
	}
}

static struct reader *wasteful_reader(struct kunit *test, u64 behind, u64 ahead)
{
	struct reader *reader = memset(test->priv, 0, sizeof(*reader));

	show_records(reader, 2, behind, ahead);
	amp_habit_account(&reader->habit, 0, 2);
	return reader;
}

static struct amp_window miss_at(struct reader *reader, u64 index, bool refault)
{
	return amp_habit_choose(&reader->habit, &(struct amp_miss){
		.file = FILE_KEY,
		.wanted = page_at(index),
		.stock_pages = STOCK_PAGES,
		.most_pages = MOST_PAGES,
		.refault = refault,
	});
}

static void expect_window(struct kunit *test, enum amp_window_kind kind, u64 behind, u64 ahead)
{
	u64 index = elsewhere(test->priv);
	struct amp_window window = miss_at(test->priv, index, false);

	KUNIT_ASSERT_EQ(test, window.kind, kind);
	if (kind == AMP_WINDOW_STOCK)
		return;
	KUNIT_EXPECT_EQ(test, window.pages.start, index - behind);
	KUNIT_EXPECT_EQ(test, window.pages.end, index + 1 + ahead);
}

static void linux_chooses_until_its_readahead_is_wasted(struct kunit *test)
{
	struct reader *reader = test->priv;

	show_records(reader, 8, 0, 0);
	expect_window(test, AMP_WINDOW_STOCK, 0, 0);
	for (int round = 0; round < 100; round++)
		amp_habit_account(&reader->habit, 4, 1);
	expect_window(test, AMP_WINDOW_STOCK, 0, 0);
	for (int round = 0; round < 10; round++)
		amp_habit_account(&reader->habit, 1, 1);
	expect_window(test, AMP_WINDOW_RECORD, 0, 0);
}

static void waste_alone_is_not_enough(struct kunit *test)
{
	amp_habit_account(&((struct reader *)test->priv)->habit, 0, 100);
	expect_window(test, AMP_WINDOW_STOCK, 0, 0);
}

static void a_window_has_the_size_and_direction_of_a_record(struct kunit *test)
{
	wasteful_reader(test, 0, 36);
	expect_window(test, AMP_WINDOW_RECORD, 0, 36);
	wasteful_reader(test, 9, 0);
	expect_window(test, AMP_WINDOW_RECORD, 9, 0);
	wasteful_reader(test, 200, 200);
	expect_window(test, AMP_WINDOW_RECORD, MOST_PAGES - 1 - 200, 200);
}

static void a_stream_gets_the_full_window_at_once(struct kunit *test)
{
	show_records(test->priv, 2, 0, 1000);
	expect_window(test, AMP_WINDOW_STREAM, 0, STOCK_PAGES - 1);
}

static void a_stream_that_turns_round_is_left_to_linux(struct kunit *test)
{
	struct reader *reader = test->priv;
	const struct amp_miss miss = {
		.wanted = page_at(APART),
		.stock_pages = STOCK_PAGES,
		.most_pages = MOST_PAGES,
		.next_cached = true,
	};

	show_records(reader, 2, 0, 1000);
	KUNIT_EXPECT_EQ(test, amp_habit_choose(&reader->habit, &miss).kind, AMP_WINDOW_STOCK);
}

static void cached_pages_tell_nothing(struct kunit *test)
{
	struct reader *reader = wasteful_reader(test, 0, 7);

	for (int probe = 0; probe < 20; probe++) {
		u64 index = start_probe(reader);

		amp_probe_cached(&reader->probe, (struct amp_span){ index + 1, index + 100 });
		finish_probe(reader);
	}
	expect_window(test, AMP_WINDOW_RECORD, 0, 7);
}

static void a_chance_use_widens_nothing(struct kunit *test)
{
	struct reader *reader = wasteful_reader(test, 0, 0);
	u64 index = start_probe(reader);

	amp_probe_use(&reader->probe, FILE_KEY, page_at(index + 1));
	amp_probe_use(&reader->probe, FILE_KEY, page_at(index - 40));
	finish_probe(reader);
	expect_window(test, AMP_WINDOW_RECORD, 0, 0);
}

static void probes_and_windows_stay_inside_the_file(struct kunit *test)
{
	struct reader *reader = wasteful_reader(test, 9, 9);

	for (int probe = 0; probe < 20; probe++) {
		amp_probe_start(&reader->probe, FILE_KEY, page_at(0), 1);
		finish_probe(reader);
	}
	expect_window(test, AMP_WINDOW_RECORD, 9, 9);
	KUNIT_EXPECT_EQ(test, miss_at(reader, 3, false).pages.start, 0);
}

static void probes_grow_rare_until_one_brings_news(struct kunit *test)
{
	struct reader *reader = wasteful_reader(test, 0, 36);
	int probes = 0;

	for (int miss = 0; miss < 1000; miss++) {
		if (amp_habit_wants_probe(&reader->habit)) {
			show_records(reader, 1, 0, 36);
			probes++;
		}
	}
	KUNIT_EXPECT_LE(test, probes, 25);

	for (int probe = 0; probe < 5; probe++) {
		show_records(reader, 1, 0, 0);
		KUNIT_EXPECT_TRUE(test, amp_habit_wants_probe(&reader->habit));
	}
	expect_window(test, AMP_WINDOW_RECORD, 0, 0);
}

static void lookups_that_turn_into_scans_are_followed_at_once(struct kunit *test)
{
	struct reader *reader = wasteful_reader(test, 0, 0);
	struct amp_window windows[12];

	for (int scan = 0; scan < ARRAY_SIZE(windows); scan++)
		windows[scan] = miss_at(reader, elsewhere(reader), false);
	for (int round = 0; round < 5; round++)
		for (int scan = 0; scan < ARRAY_SIZE(windows); scan++)
			windows[scan] = miss_at(reader, windows[scan].pages.end, false);
	for (int scan = 0; scan < ARRAY_SIZE(windows); scan++)
		KUNIT_EXPECT_EQ(test, windows[scan].kind, AMP_WINDOW_STREAM);
	expect_window(test, AMP_WINDOW_RECORD, 0, 0);
}

static void a_scan_backwards_is_followed_too(struct kunit *test)
{
	struct reader *reader = wasteful_reader(test, 0, 0);
	struct amp_window window = miss_at(reader, elsewhere(reader), false);

	for (int round = 0; round < 4; round++)
		window = miss_at(reader, window.pages.start - 1, false);
	KUNIT_EXPECT_EQ(test, window.pages.end - window.pages.start, STOCK_PAGES);
	KUNIT_EXPECT_EQ(test, miss_at(reader, window.pages.start - 1, false).kind,
			AMP_WINDOW_SEQUEL);
}

/* Returns the wasted samples that it then takes to win the context again. */
static int stride_until_back_off(struct kunit *test, struct reader *reader)
{
	u64 index = elsewhere(reader);
	int misses = 0, wasted = 0;

	while (misses < 100 && miss_at(reader, index += 5, true).kind != AMP_WINDOW_STOCK)
		misses++;
	KUNIT_EXPECT_LE(test, misses, 40);
	for (; wasted < 1000 && !amp_habit_narrows(&reader->habit); wasted++)
		amp_habit_account(&reader->habit, 0, 1);
	return wasted;
}

static void the_guard_backs_off_for_longer_each_time(struct kunit *test)
{
	struct reader *reader = wasteful_reader(test, 0, 0);
	int first = stride_until_back_off(test, reader);

	KUNIT_EXPECT_GT(test, stride_until_back_off(test, reader), first * 3 / 2);
	KUNIT_EXPECT_EQ(test, reader->habit.backoffs, 2);
}

static bool narrows_after_filling(struct kunit *test, bool refaults, u16 evicted)
{
	struct reader *reader = wasteful_reader(test, 0, 0);
	u64 index;

	for (int miss = 0; miss < 100; miss++)
		miss_at(reader, elsewhere(reader), refaults && miss % 20 == 0);
	index = start_probe(reader);
	amp_probe_cached(&reader->probe, (struct amp_span){ index + 50, index + 80 });
	reader->probe.evicted = evicted;
	finish_probe(reader);
	return amp_habit_narrows(&reader->habit);
}

static void data_that_comes_to_fit_goes_back_to_linux(struct kunit *test)
{
	KUNIT_EXPECT_FALSE(test, narrows_after_filling(test, false, 0));
	KUNIT_EXPECT_TRUE(test, narrows_after_filling(test, true, 0));
	KUNIT_EXPECT_TRUE(test, narrows_after_filling(test, false, 1));
}

static void one_probe_makes_no_stream_and_a_stream_is_never_narrowed(struct kunit *test)
{
	struct reader *reader = test->priv;

	show_records(reader, 1, 0, 1000);
	expect_window(test, AMP_WINDOW_STOCK, 0, 0);
	KUNIT_EXPECT_FALSE(test, amp_habit_narrows(&wasteful_reader(test, 0, 1000)->habit));
}

static void large_reads_of_a_stream_are_left_to_linux(struct kunit *test)
{
	struct reader *reader = wasteful_reader(test, 0, 1000);
	const struct amp_miss miss = {
		.wanted = { APART, APART + STOCK_PAGES },
		.stock_pages = STOCK_PAGES,
		.most_pages = MOST_PAGES,
	};

	KUNIT_EXPECT_EQ(test, amp_habit_choose(&reader->habit, &miss).kind, AMP_WINDOW_STOCK);
}

static void use_of_our_own_windows_does_not_bring_linuxs_back(struct kunit *test)
{
	amp_habit_account(&wasteful_reader(test, 0, 7)->habit, 100, 0);
	expect_window(test, AMP_WINDOW_RECORD, 0, 7);
}

static bool probes_again_after(struct kunit *test, u64 behind, u64 ahead)
{
	struct reader *reader = wasteful_reader(test, 8, 8);

	show_records(reader, 4, 8, 8);
	amp_habit_wants_probe(&reader->habit);
	show_records(reader, 1, behind, ahead);
	return amp_habit_wants_probe(&reader->habit);
}

static void a_longer_record_is_news_on_either_side(struct kunit *test)
{
	KUNIT_EXPECT_FALSE(test, probes_again_after(test, 8, 8));
	KUNIT_EXPECT_TRUE(test, probes_again_after(test, 8, 30));
	KUNIT_EXPECT_TRUE(test, probes_again_after(test, 30, 8));
}

static void a_scan_takes_a_few_sequels_to_begin_and_is_soon_forgotten(struct kunit *test)
{
	struct reader *reader = wasteful_reader(test, 0, 0);
	struct amp_window window = miss_at(reader, elsewhere(reader), false);
	int sequels = 0;

	KUNIT_EXPECT_FALSE(test, amp_habit_began_stream(&reader->habit));
	while ((window = miss_at(reader, window.pages.end, false)).kind == AMP_WINDOW_SEQUEL)
		sequels++;
	KUNIT_EXPECT_EQ(test, sequels, 4);
	KUNIT_EXPECT_TRUE(test, amp_habit_began_stream(&reader->habit));

	for (int miss = 0; miss < AMP_RECENT_WINDOWS; miss++)
		miss_at(reader, elsewhere(reader), false);
	KUNIT_EXPECT_FALSE(test, amp_habit_began_stream(&reader->habit));
}

static void the_next_page_of_another_file_is_no_sequel(struct kunit *test)
{
	struct reader *reader = wasteful_reader(test, 0, 0);
	const struct amp_miss miss = {
		.file = FILE_KEY + 1,
		.wanted = page_at(miss_at(reader, APART, false).pages.end),
		.stock_pages = STOCK_PAGES,
		.most_pages = MOST_PAGES,
	};

	KUNIT_EXPECT_EQ(test, amp_habit_choose(&reader->habit, &miss).kind, AMP_WINDOW_RECORD);
}

static void a_long_run_of_lookups_backwards_forgives_a_back_off(struct kunit *test)
{
	struct reader *reader = wasteful_reader(test, 0, 0);

	stride_until_back_off(test, reader);
	for (u64 index = 5000 * APART; index; index -= APART)
		miss_at(reader, index, true);
	KUNIT_EXPECT_EQ(test, reader->habit.backoffs, 1);
	KUNIT_EXPECT_EQ(test, reader->habit.strikes, 0);
}

static void a_sparse_or_wasteful_part_of_a_file_is_not_filling(struct kunit *test)
{
	struct reader *reader = wasteful_reader(test, 0, 0);

	for (int miss = 0; miss < 100; miss++)
		miss_at(reader, elsewhere(reader), false);
	show_records(reader, 1, 0, 0);
	amp_habit_account(&reader->habit, 0, 1);
	start_probe(reader);
	amp_probe_cached(&reader->probe, amp_span_widen(page_at(reader->place), 0, 50));
	finish_probe(reader);
	KUNIT_EXPECT_TRUE(test, amp_habit_narrows(&reader->habit));
}

static void probes_come_soon_at_first_and_when_waste_shows(struct kunit *test)
{
	struct reader *reader = test->priv;

	show_records(reader, 1, 0, 0);
	amp_habit_wants_probe(&reader->habit);
	KUNIT_EXPECT_TRUE(test, amp_habit_wants_probe(&reader->habit));
	show_records(reader, 4, 0, 0);
	amp_habit_wants_probe(&reader->habit);
	amp_habit_account(&reader->habit, 0, 2);
	KUNIT_EXPECT_TRUE(test, amp_habit_wants_probe(&reader->habit));
}

static void a_context_is_given_back_once_for_filling(struct kunit *test)
{
	struct reader *reader = test->priv;

	narrows_after_filling(test, false, 0);
	reader->habit.calm = U32_MAX;
	amp_habit_learn(&reader->habit, &reader->probe);
	KUNIT_EXPECT_EQ(test, reader->habit.backoffs, 1);
}

static void windows_from_before_a_back_off_have_no_sequel(struct kunit *test)
{
	struct reader *reader = wasteful_reader(test, 0, 0);

	stride_until_back_off(test, reader);
	KUNIT_EXPECT_EQ(test, miss_at(reader, reader->place + 101, true).kind, AMP_WINDOW_RECORD);
}

static struct kunit_case window_test_cases[] = {
	KUNIT_CASE(linux_chooses_until_its_readahead_is_wasted),
	KUNIT_CASE(waste_alone_is_not_enough),
	KUNIT_CASE(a_window_has_the_size_and_direction_of_a_record),
	KUNIT_CASE(a_stream_gets_the_full_window_at_once),
	KUNIT_CASE(a_stream_that_turns_round_is_left_to_linux),
	KUNIT_CASE(cached_pages_tell_nothing),
	KUNIT_CASE(a_chance_use_widens_nothing),
	KUNIT_CASE(probes_and_windows_stay_inside_the_file),
	KUNIT_CASE(probes_grow_rare_until_one_brings_news),
	KUNIT_CASE(lookups_that_turn_into_scans_are_followed_at_once),
	KUNIT_CASE(a_scan_backwards_is_followed_too),
	KUNIT_CASE(the_guard_backs_off_for_longer_each_time),
	KUNIT_CASE(data_that_comes_to_fit_goes_back_to_linux),
	KUNIT_CASE(one_probe_makes_no_stream_and_a_stream_is_never_narrowed),
	KUNIT_CASE(large_reads_of_a_stream_are_left_to_linux),
	KUNIT_CASE(use_of_our_own_windows_does_not_bring_linuxs_back),
	KUNIT_CASE(a_longer_record_is_news_on_either_side),
	KUNIT_CASE(a_scan_takes_a_few_sequels_to_begin_and_is_soon_forgotten),
	KUNIT_CASE(the_next_page_of_another_file_is_no_sequel),
	KUNIT_CASE(a_long_run_of_lookups_backwards_forgives_a_back_off),
	KUNIT_CASE(a_sparse_or_wasteful_part_of_a_file_is_not_filling),
	KUNIT_CASE(probes_come_soon_at_first_and_when_waste_shows),
	KUNIT_CASE(a_context_is_given_back_once_for_filling),
	KUNIT_CASE(windows_from_before_a_back_off_have_no_sequel),
	{}
};

static struct kunit_suite window_test_suite = {
	.name = "amp_window",
	.init = window_test_init,
	.test_cases = window_test_cases,
};

kunit_test_suite(window_test_suite);
