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

static void loop_recovers_from_a_burst_of_near_reuses(struct kunit *test)
{
	struct amp_evidence evidence = {};

	for (u32 stamp = 0; stamp < 200; stamp++)
		amp_evidence_reused(&evidence, stamp, stamp + 400, stamp >= 100, CACHE);
	KUNIT_EXPECT_EQ(test, amp_evidence_verdict(&evidence, CACHE), AMP_PATTERN_DEFAULT);
	for (unsigned int i = 0; i < 8; i++)
		amp_evidence_refetched(&evidence);
	KUNIT_EXPECT_EQ(test, amp_evidence_verdict(&evidence, CACHE), AMP_PATTERN_LOOP);
}

static void random_reads_are_no_loop(struct kunit *test)
{
	struct model *model = test->priv;

	for (unsigned int i = 0; i < 8000; i++)
		touch(model, LOOKUP, pick(model, 600));
	KUNIT_EXPECT_LE(test, partition_of(model, LOOKUP)->counts.demoted, model->misses / 10);
}

static void even_timing_makes_no_loop_of_code_that_fetches_new_pages(struct kunit *test)
{
	static const u32 ages[] = { 600, 1400 };
	struct amp_evidence evidence = {};

	for (u32 now = 2000; now < 2100; now++) {
		amp_evidence_reused(&evidence, now - ages[now % 2], now, false, CACHE);
		amp_evidence_fetched(&evidence, now % 4, CACHE);
		KUNIT_ASSERT_EQ(test, amp_evidence_verdict(&evidence, CACHE), AMP_PATTERN_DEFAULT);
	}
	for (unsigned int i = 0; i < 16; i++)
		amp_evidence_fetched(&evidence, true, CACHE);
	KUNIT_EXPECT_EQ(test, amp_evidence_verdict(&evidence, CACHE), AMP_PATTERN_LOOP);
}

/* Pages return in order, each after 400 ticks and @slowing more than the one before. */
static enum amp_pattern verdict_on_returns(u32 returns, u32 slowing)
{
	struct amp_evidence evidence = {};

	for (u32 stamp = 0; stamp < returns; stamp++) {
		amp_evidence_reused(&evidence, stamp, stamp + 400 + stamp * slowing, false, CACHE);
		amp_evidence_fetched(&evidence, true, CACHE);
	}
	return amp_evidence_verdict(&evidence, CACHE);
}

static void few_returns_in_order_must_be_evenly_timed(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, verdict_on_returns(4, 0), AMP_PATTERN_LOOP);
	KUNIT_EXPECT_EQ(test, verdict_on_returns(4, 400), AMP_PATTERN_DEFAULT);
	KUNIT_EXPECT_EQ(test, verdict_on_returns(12, 400), AMP_PATTERN_LOOP);
}

static void reclaim_that_clings_to_dead_pages_is_led_to_them(struct kunit *test)
{
	struct model *model = test->priv;
	unsigned int misses;
	LIST_HEAD(clung_to);

	loop(model, LOOKUP, FILE_PAGES, CACHE - 16, 1);
	list_splice_init(&model->lru, &clung_to);
	KUNIT_EXPECT_EQ(test, loop(model, SCAN, 0, 32, 2), 64);
	for (unsigned int first = 32; first < 2 * CACHE; first += 32)
		misses = loop(model, SCAN, first, 32, 2);
	KUNIT_EXPECT_EQ(test, misses, 32);
}

static bool lags_with_a_loss_every(unsigned int ticks)
{
	struct amp_cache cache = { .resident = CACHE };

	for (unsigned int tick = 0; tick < 4 * CACHE; tick++) {
		amp_cache_tick(&cache);
		if (tick % ticks == 0)
			amp_cache_score_reclaim(&cache, false);
	}
	return amp_cache_reclaim_lags(&cache);
}

static void reclaim_that_loses_little_is_left_alone(struct kunit *test)
{
	KUNIT_EXPECT_FALSE(test, lags_with_a_loss_every(10));
	KUNIT_EXPECT_TRUE(test, lags_with_a_loss_every(3));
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

static void loop_grows_into_dead_pages(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, LOOKUP, FILE_PAGES, CACHE, 2);
	loop(model, SCAN, 0, 400, 5);
	KUNIT_EXPECT_LE(test, loop(model, SCAN, 0, 400, 1), (400 - CACHE) * 110 / 100);
}

static void loop_leaves_room_for_live_pages(struct kunit *test)
{
	struct model *model = test->priv;
	unsigned int hot_misses = 0;

	for (unsigned int pass = 0; pass < 8; pass++) {
		loop(model, SCAN, 0, 400, 1);
		hot_misses = loop(model, LOOKUP, FILE_PAGES, CACHE / 2, 2);
	}
	KUNIT_EXPECT_LE(test, hot_misses, CACHE / 32);
}

static void page_that_returns_within_a_period_takes_room_from_the_loop(struct kunit *test)
{
	struct model *model = test->priv;
	unsigned int releases;

	loop(model, SCAN, 0, 400, 4);
	releases = model->releases;
	touch(model, LOOKUP, FILE_PAGES);
	evict(model, FILE_PAGES);
	loop(model, SCAN, 0, 400, 1);
	KUNIT_EXPECT_EQ(test, model->releases, releases);

	touch(model, LOOKUP, FILE_PAGES);
	KUNIT_EXPECT_EQ(test, model->releases, releases + 1);
	KUNIT_EXPECT_LT(test, model->lru.next - model->pages, FILE_PAGES);
}

static void idleness_counts_for_less_while_stale_pages_return(struct kunit *test)
{
	struct amp_cache cache = { .clock = 1000, .resident = CACHE, .loop_period = 400 };
	struct amp_sample idle = { .stamp = 0 }, taken = { .stamp = 1000 - CACHE };

	KUNIT_EXPECT_TRUE(test, amp_cache_is_stale(&cache, &idle, 500));
	for (unsigned int i = 0; i < CACHE; i++) {
		amp_cache_mark_stale(&cache, &taken);
		amp_cache_note_stale_reuse(&cache, &taken);
	}
	KUNIT_EXPECT_FALSE(test, amp_cache_is_stale(&cache, &idle, 500));
	for (unsigned int i = 0; i < CACHE; i++)
		amp_cache_mark_stale(&cache, &taken);
	KUNIT_EXPECT_TRUE(test, amp_cache_is_stale(&cache, &idle, 500));
}

static void pinned_loop_follows_its_data(struct kunit *test)
{
	struct model *model = test->priv;

	pin(model, SCAN, AMP_PATTERN_LOOP);
	loop(model, SCAN, 0, 512, 3);
	loop(model, SCAN, FILE_PAGES, CACHE / 2, 2);
	KUNIT_EXPECT_LT(test, loop(model, SCAN, FILE_PAGES, CACHE / 2, 1), CACHE / 2);
	KUNIT_EXPECT_EQ(test, loop(model, SCAN, FILE_PAGES, CACHE / 2, 1), 0);
}

static void file_that_fits_outweighs_its_context(struct kunit *test)
{
	struct model *model = test->priv;
	unsigned int small_misses = 0;

	loop(model, SCAN, 0, 400, 3);
	for (unsigned int i = 0; i < 4000; i++) {
		loop(model, SCAN, i % 400, 1, 1);
		small_misses += loop(model, SCAN, FILE_PAGES + i % 64, 1, 1);
	}
	KUNIT_EXPECT_LE(test, small_misses, 3 * 64);
}

static void observing_predicts_and_changes_nothing(struct kunit *test)
{
	struct model *model = test->priv;

	model->policy.observe = true;
	KUNIT_EXPECT_EQ(test, loop(model, SCAN, 0, 400, 10), 4000);
	KUNIT_EXPECT_EQ(test, partition_of(model, SCAN)->verdict, AMP_PATTERN_LOOP);
	KUNIT_EXPECT_LE(test, abs(model->cache->saved.reads - 9 * CACHE), CACHE / 2);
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

static u64 lose_until_backoff(struct amp_guard *guard, u64 now)
{
	while (!amp_guard_lost(guard, 1, now, CACHE))
		;
	return guard->resume_at - now;
}

static void guard_backs_off_for_ever_longer(struct kunit *test)
{
	struct amp_guard guard = {};
	u64 first = lose_until_backoff(&guard, 0);

	KUNIT_EXPECT_TRUE(test, amp_guard_backing_off(&guard, first - 1));
	KUNIT_EXPECT_FALSE(test, amp_guard_backing_off(&guard, first));
	KUNIT_EXPECT_EQ(test, lose_until_backoff(&guard, first), 2 * first);
}

static void old_wins_do_not_cover_many_losses(struct kunit *test)
{
	struct amp_guard guard = {};
	unsigned int losses = 1;

	for (unsigned int i = 0; i < 100 * CACHE; i++)
		amp_guard_won(&guard, 1, CACHE);
	while (!amp_guard_lost(&guard, 1, 0, CACHE))
		losses++;
	KUNIT_EXPECT_LE(test, losses, CACHE);
}

static struct kunit_case engine_cases[] = {
	KUNIT_CASE(loop_is_known_early_in_its_second_pass),
	KUNIT_CASE(loop_comes_close_to_its_floor),
	KUNIT_CASE(loop_that_fits_is_left_alone),
	KUNIT_CASE(shuffled_passes_are_a_loop),
	KUNIT_CASE(loop_recovers_from_a_burst_of_near_reuses),
	KUNIT_CASE(random_reads_are_no_loop),
	KUNIT_CASE(even_timing_makes_no_loop_of_code_that_fetches_new_pages),
	KUNIT_CASE(few_returns_in_order_must_be_evenly_timed),
	KUNIT_CASE(reclaim_that_clings_to_dead_pages_is_led_to_them),
	KUNIT_CASE(reclaim_that_loses_little_is_left_alone),
	KUNIT_CASE(back_and_forth_is_left_alone),
	KUNIT_CASE(scan_spares_a_hot_set),
	KUNIT_CASE(scan_gives_way_early_to_pages_in_demand),
	KUNIT_CASE(second_pass_by_other_code_finds_what_the_first_left),
	KUNIT_CASE(new_work_may_have_free_memory),
	KUNIT_CASE(loop_grows_into_dead_pages),
	KUNIT_CASE(loop_leaves_room_for_live_pages),
	KUNIT_CASE(page_that_returns_within_a_period_takes_room_from_the_loop),
	KUNIT_CASE(idleness_counts_for_less_while_stale_pages_return),
	KUNIT_CASE(pinned_loop_follows_its_data),
	KUNIT_CASE(file_that_fits_outweighs_its_context),
	KUNIT_CASE(observing_predicts_and_changes_nothing),
	KUNIT_CASE(contexts_with_neighbouring_names_stay_apart),
	KUNIT_CASE(flood_of_contexts_spares_a_busy_one),
	KUNIT_CASE(dropped_pages_are_forgotten),
	KUNIT_CASE(what_finds_no_room_is_counted),
	KUNIT_CASE(guard_backs_off_for_ever_longer),
	KUNIT_CASE(old_wins_do_not_cover_many_losses),
	{}
};

static struct kunit_suite engine_suite = {
	.name = "amp_engine",
	.init = model_init,
	.exit = model_exit,
	.test_cases = engine_cases,
};
kunit_test_suite(engine_suite);
