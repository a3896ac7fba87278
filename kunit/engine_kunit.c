// SPDX-License-Identifier: GPL-2.0
/* What the engine decides for the contexts of one cgroup. */
#include "engine_model.h"

static void loop_is_known_early_in_its_second_pass(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, SCAN, 0, 400, 1);
	KUNIT_EXPECT_NE(test, partition_of(model, SCAN)->verdict, AMP_PATTERN_LOOP);
	loop(model, SCAN, 0, 8, 1);
	KUNIT_EXPECT_EQ(test, partition_of(model, SCAN)->verdict, AMP_PATTERN_LOOP);
}

static void loop_comes_close_to_its_floor(struct kunit *test)
{
	struct model *model = test->priv;
	unsigned int floor = 400 + 9 * (400 - CACHE);

	KUNIT_EXPECT_LE(test, loop(model, SCAN, 0, 400, 10), floor * 105 / 100);
	KUNIT_EXPECT_EQ(test, model->cache->saved.reads, 4000 - (s64)model->misses);
}

static void loop_that_fits_is_left_alone(struct kunit *test)
{
	struct model *model = test->priv;

	KUNIT_EXPECT_EQ(test, loop(model, SCAN, 0, CACHE - 8, 10), CACHE - 8);
	KUNIT_EXPECT_EQ(test, partition_of(model, SCAN)->counts.demoted, 0);
}

static void shuffled_passes_are_a_loop(struct kunit *test)
{
	struct model *model = test->priv;
	static u16 order[400];

	for (unsigned int i = 0; i < ARRAY_SIZE(order); i++)
		order[i] = i;
	for (unsigned int pass = 0; pass < 6; pass++) {
		for (unsigned int i = 0; i < ARRAY_SIZE(order); i++) {
			unsigned int other = i + pick(model, ARRAY_SIZE(order) - i);

			swap(order[i], order[other]);
			touch(model, SCAN, order[i]);
		}
	}
	KUNIT_EXPECT_EQ(test, partition_of(model, SCAN)->verdict, AMP_PATTERN_LOOP);
	KUNIT_EXPECT_GT(test, model->cache->saved.reads, 0);
}

static void random_reads_are_no_loop(struct kunit *test)
{
	struct model *model = test->priv;

	for (unsigned int i = 0; i < 8000; i++)
		touch(model, LOOKUP, pick(model, 600));
	KUNIT_EXPECT_LE(test, partition_of(model, LOOKUP)->counts.demoted, model->misses / 10);
}

static void back_and_forth_is_left_alone(struct kunit *test)
{
	struct model *model = test->priv;

	for (unsigned int i = 0; i < 4000; i++)
		touch(model, SCAN, i / 400 % 2 ? 399 - i % 400 : i % 400);
	KUNIT_EXPECT_LE(test, model->misses, (400 + 9 * (400 - CACHE)) * 103 / 100);
}

static void scan_spares_a_hot_set(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, LOOKUP, 0, CACHE / 2, 3);
	loop(model, SCAN, FILE_PAGES, 5 * CACHE, 1);
	KUNIT_EXPECT_EQ(test, partition_of(model, SCAN)->verdict, AMP_PATTERN_ONESHOT);
	KUNIT_EXPECT_EQ(test, loop(model, LOOKUP, 0, CACHE / 2, 1), 0);
}

static void two_scans_at_once_spare_a_hot_set(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, LOOKUP, 0, CACHE / 4, 3);
	for (unsigned int page = 0; page < 4 * CACHE; page++) {
		touch(model, SCAN, FILE_PAGES + page);
		touch(model, OTHER, CACHE + page);
	}
	KUNIT_EXPECT_EQ(test, loop(model, LOOKUP, 0, CACHE / 4, 1), 0);
}

static void scan_gives_way_early_to_pages_in_demand(struct kunit *test)
{
	struct model *model = test->priv;
	unsigned int hot = CACHE * 7 / 8, hot_misses = 0;

	look_up(model, hot, 10 * hot);
	for (unsigned int page = 0; page < 4 * CACHE; page++) {
		touch(model, SCAN, page);
		hot_misses += look_up(model, hot, 1);
	}
	KUNIT_EXPECT_LE(test, hot_misses, CACHE / 16);
}

static void demand_that_has_ended_does_not_hurry_new_work(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, OTHER, CACHE, CACHE, 1);
	loop(model, LOOKUP, CACHE, 8, 1);
	KUNIT_EXPECT_EQ(test, loop(model, SCAN, 0, CACHE / 2, 2), CACHE / 2);
}

static void second_pass_by_other_code_finds_what_the_first_left(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, SCAN, 0, 400, 1);
	KUNIT_EXPECT_LE(test, loop(model, LOOKUP, 0, 400, 1), 400 - CACHE * 3 / 4);
}

static void new_work_may_have_free_memory(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, LOOKUP, 0, CACHE / 8, 3);
	loop(model, SCAN, FILE_PAGES, CACHE * 3 / 4, 1);
	KUNIT_EXPECT_EQ(test, partition_of(model, SCAN)->counts.demoted, 0);
}

/* One context reads hot pages from @first on, and four cold ones for each. Returns hot misses. */
static unsigned int mix_hot_and_cold(struct model *model, unsigned int first, unsigned int rounds)
{
	unsigned int misses = 0;

	for (unsigned int i = 0; i < rounds * CACHE / 2; i++) {
		misses += loop(model, LOOKUP, first + pick(model, CACHE / 2), 1, 1);
		for (unsigned int cold = 0; cold < 4; cold++)
			touch(model, LOOKUP, CACHE + pick(model, NR_FILES * FILE_PAGES - CACHE));
	}
	return misses;
}

/* Neither order nor timing shows a loop, and plain LRU misses the hot pages two times in three. */
static void hot_pages_stay_among_cold_ones_of_their_context(struct kunit *test)
{
	struct model *model = test->priv;

	for (unsigned int first = 0; first < CACHE; first += CACHE / 2) {
		mix_hot_and_cold(model, first, 30);
		KUNIT_EXPECT_LE(test, mix_hot_and_cold(model, first, 10), 10 * CACHE / 2 * 3 / 5);
	}
	KUNIT_EXPECT_NE(test, partition_of(model, LOOKUP)->verdict, AMP_PATTERN_LOOP);
}

static void uniform_reads_are_left_alone_once_demoting_them_has_failed(struct kunit *test)
{
	struct model *model = test->priv;
	u64 demoted;

	look_up(model, FILE_PAGES, 8 * FILE_PAGES);
	demoted = partition_of(model, LOOKUP)->counts.demoted;
	look_up(model, FILE_PAGES, 4 * FILE_PAGES);
	KUNIT_EXPECT_LE(test, partition_of(model, LOOKUP)->counts.demoted - demoted, FILE_PAGES);
}

/* Uniform reads. Returns how many of them have been demoted so far. */
static u64 look_up_from(struct model *model, unsigned int contexts, unsigned int count)
{
	u64 demoted = 0;

	while (count--)
		touch(model, LOOKUP + pick(model, contexts), FILE_PAGES + pick(model, FILE_PAGES));
	while (contexts--)
		demoted += partition_of(model, LOOKUP + contexts)->counts.demoted;
	return demoted;
}

static void many_contexts_share_one_trial(struct kunit *test)
{
	struct model *model = test->priv;
	u64 demoted = look_up_from(model, 16, 8 * FILE_PAGES);

	KUNIT_EXPECT_GT(test, demoted, FILE_PAGES);
	KUNIT_EXPECT_LE(test, look_up_from(model, 16, 8 * FILE_PAGES) - demoted, FILE_PAGES / 2);
}

static void new_code_gets_a_trial_after_one_has_failed(struct kunit *test)
{
	struct model *model = test->priv;

	look_up(model, FILE_PAGES, 8 * FILE_PAGES);
	for (unsigned int i = 0; i < 2 * FILE_PAGES; i++)
		touch(model, OTHER, pick(model, FILE_PAGES));
	KUNIT_EXPECT_GT(test, partition_of(model, OTHER)->counts.demoted, CACHE);
}

static void mapped_pages_without_a_pattern_are_left_alone(struct kunit *test)
{
	struct model *model = test->priv;

	model->mapped = true;
	look_up(model, FILE_PAGES, 2 * FILE_PAGES);
	KUNIT_EXPECT_LE(test, partition_of(model, LOOKUP)->counts.demoted, model->misses / 2);
}

static void reads_that_a_loop_makes_late_are_left_alone(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, SCAN, 0, 400, 2);
	for (unsigned int part = 0; part < 500; part++) {
		loop(model, SCAN, part % 50 * 8, 8, 1);
		look_up(model, CACHE, 1);
	}
	KUNIT_EXPECT_EQ(test, partition_of(model, LOOKUP)->counts.demoted, 0);
}

static void scan_goes_on_giving_way_once_demand_is_out_of_sight(struct kunit *test)
{
	struct model *model = test->priv;

	look_up(model, CACHE, 10 * CACHE);
	for (unsigned int page = 0; page < CACHE / 6; page++) {
		touch(model, SCAN, page);
		look_up(model, CACHE, 4);
	}
	model->cache->demand = 0;
	touch(model, SCAN, CACHE);
	KUNIT_EXPECT_TRUE(test, partition_of(model, SCAN)->demoting);
}

static void loop_that_never_comes_round_again_is_a_scan(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, SCAN, 0, 400, 3);
	loop(model, SCAN, FILE_PAGES, FILE_PAGES, 1);
	KUNIT_EXPECT_EQ(test, partition_of(model, SCAN)->verdict, AMP_PATTERN_ONESHOT);
}

/* One context reads each page of a file twice, and soon @gap pages of a loop between them. */
static unsigned int loop_and_reread(struct model *model, unsigned int gap)
{
	unsigned int rereads_missed = 0;

	for (unsigned int i = 0; i < FILE_PAGES - 8; i++) {
		for (unsigned int page = i * gap; i > CACHE && page < (i + 1) * gap; page++)
			touch(model, SCAN, page % 400);
		touch(model, SCAN, FILE_PAGES + i + 8);
		rereads_missed += loop(model, SCAN, FILE_PAGES + i, 1, 1);
	}
	return rereads_missed;
}

static void file_that_fits_outweighs_its_context(struct kunit *test)
{
	KUNIT_EXPECT_LE(test, loop_and_reread(test->priv, 16), FILE_PAGES / 8);
}

static void file_that_loops_outweighs_its_context(struct kunit *test)
{
	struct model *model = test->priv;

	loop_and_reread(model, 2);
	KUNIT_EXPECT_GT(test, model->cache->saved.reads, CACHE);
}

static void contexts_with_neighbouring_names_stay_apart(struct kunit *test)
{
	struct model *model = test->priv;

	for (u64 context = 1; context <= 8; context++) {
		touch(model, context, context);
		KUNIT_EXPECT_EQ(test, partition_of(model, context)->context, context);
	}
}

static void flood_of_contexts_spares_a_busy_one(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, SCAN, 0, 400, 3);
	for (u64 i = 1; i <= 4 * AMP_NR_PARTITIONS; i++)
		touch(model, i * AMP_GOLDEN_RATIO, FILE_PAGES + i % FILE_PAGES);
	KUNIT_EXPECT_NOT_NULL(test, partition_of(model, SCAN));
}

static void dropped_pages_are_forgotten(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, SCAN, 0, 400, 3);
	for (unsigned int page = 0; page < 400; page++)
		amp_engine_remove(model->engine, key_of(page), false);
	KUNIT_EXPECT_EQ(test, model->cache->resident, 0);
}

static void what_finds_no_room_is_counted(struct kunit *test)
{
	const struct amp_user user = { .context = SCAN, .cgroup = CGROUP };
	struct model *model = test->priv;
	const struct amp_load load = {};

	/* These keys all choose one set, which is not the first. */
	for (u64 i = 0; i < AMP_SAMPLE_WAYS + 3; i++)
		amp_engine_fetch(model->engine, model->cache, BIT_ULL(63) + 2 * i, BIT_ULL(39) + i,
				 &user, &load);
	KUNIT_EXPECT_EQ(test, atomic_long_read(&model->engine->unmanaged), 3);
	KUNIT_EXPECT_EQ(test, BIT_ULL(39),
			amp_sample_place(amp_samples_find(&model->engine->samples, BIT_ULL(63))));
}

static struct kunit_case engine_cases[] = {
	KUNIT_CASE(loop_is_known_early_in_its_second_pass),
	KUNIT_CASE(loop_comes_close_to_its_floor),
	KUNIT_CASE(loop_that_fits_is_left_alone),
	KUNIT_CASE(shuffled_passes_are_a_loop),
	KUNIT_CASE(random_reads_are_no_loop),
	KUNIT_CASE(back_and_forth_is_left_alone),
	KUNIT_CASE(scan_spares_a_hot_set),
	KUNIT_CASE(two_scans_at_once_spare_a_hot_set),
	KUNIT_CASE(scan_gives_way_early_to_pages_in_demand),
	KUNIT_CASE(demand_that_has_ended_does_not_hurry_new_work),
	KUNIT_CASE(second_pass_by_other_code_finds_what_the_first_left),
	KUNIT_CASE(new_work_may_have_free_memory),
	KUNIT_CASE(hot_pages_stay_among_cold_ones_of_their_context),
	KUNIT_CASE(uniform_reads_are_left_alone_once_demoting_them_has_failed),
	KUNIT_CASE(many_contexts_share_one_trial),
	KUNIT_CASE(new_code_gets_a_trial_after_one_has_failed),
	KUNIT_CASE(mapped_pages_without_a_pattern_are_left_alone),
	KUNIT_CASE(reads_that_a_loop_makes_late_are_left_alone),
	KUNIT_CASE(scan_goes_on_giving_way_once_demand_is_out_of_sight),
	KUNIT_CASE(loop_that_never_comes_round_again_is_a_scan),
	KUNIT_CASE(file_that_fits_outweighs_its_context),
	KUNIT_CASE(file_that_loops_outweighs_its_context),
	KUNIT_CASE(contexts_with_neighbouring_names_stay_apart),
	KUNIT_CASE(flood_of_contexts_spares_a_busy_one),
	KUNIT_CASE(dropped_pages_are_forgotten),
	KUNIT_CASE(what_finds_no_room_is_counted),
	{}
};

static struct kunit_suite engine_suite = {
	.name = "amp_engine",
	.init = model_init,
	.exit = model_exit,
	.test_cases = engine_cases,
};
kunit_test_suite(engine_suite);
