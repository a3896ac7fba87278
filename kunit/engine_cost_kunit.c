// SPDX-License-Identifier: GPL-2.0
/* What the engine takes stock reclaim to do, what it counts as saved, and when it stops. */
#include "engine_model.h"

#define STREAM_PAGES	32

/* Returns how many of these pages stock reclaim would hold. */
static unsigned int in_stock(struct model *model, unsigned int first, unsigned int pages)
{
	unsigned int held = 0;

	for (unsigned int page = first; page < first + pages; page++) {
		struct amp_sample *sample = amp_samples_find(&model->engine->samples, key_of(page));

		held += sample && (sample->flags & AMP_SAMPLE_IN_STOCK);
	}
	return held;
}

/* Reads a set, a quarter of the cache, so many times, and then scans past it. */
static void scan_past_a_set(struct model *model, enum amp_reclaim reclaim, unsigned int times)
{
	model->reclaim = reclaim;
	for (unsigned int time = 0; time < times; time++) {
		loop(model, LOOKUP, 0, CACHE / 4, 1);
		loop(model, SCAN, FILE_PAGES + 4 * time, 4, 1);
	}
	loop(model, SCAN, FILE_PAGES + 4 * times, 2 * CACHE, 1);
}

static void keeping_what_classic_lru_keeps_is_no_saving(struct kunit *test)
{
	struct model *model = test->priv;

	scan_past_a_set(model, AMP_RECLAIM_CLASSIC, 2);
	KUNIT_EXPECT_EQ(test, loop(model, LOOKUP, 0, CACHE / 4, 1), 0);
	KUNIT_EXPECT_EQ(test, model->cache->saved.reads, 0);
}

static void keeping_what_mglru_loses_is_a_saving(struct kunit *test)
{
	struct model *model = test->priv;

	scan_past_a_set(model, AMP_RECLAIM_MGLRU, 2);
	KUNIT_EXPECT_EQ(test, loop(model, LOOKUP, 0, CACHE / 4, 1), 0);
	KUNIT_EXPECT_EQ(test, model->cache->saved.reads, CACHE / 4);
}

static void mglru_protects_its_last_tier(struct kunit *test)
{
	scan_past_a_set(test->priv, AMP_RECLAIM_MGLRU, 5);
	KUNIT_EXPECT_EQ(test, in_stock(test->priv, 0, CACHE / 4), CACHE / 4);
}

static void mglru_protects_a_tier_that_refaults(struct kunit *test)
{
	struct model *model = test->priv;

	scan_past_a_set(model, AMP_RECLAIM_MGLRU, 2);
	loop(model, LOOKUP, 0, CACHE / 4, 1);
	loop(model, SCAN, CACHE, 4, 1);
	loop(model, LOOKUP, 0, CACHE / 4, 1);
	loop(model, SCAN, CACHE + 4, 2 * CACHE, 1);
	KUNIT_EXPECT_EQ(test, in_stock(model, 0, CACHE / 4), CACHE / 4);
}

static void classic_lru_activates_a_short_refault(struct kunit *test)
{
	struct model *model = test->priv;
	unsigned int oldest = FILE_PAGES + 8 + 2 * CACHE - CACHE * 3 / 4;

	scan_past_a_set(model, AMP_RECLAIM_CLASSIC, 2);
	touch(model, OTHER, oldest - 8);
	touch(model, OTHER, oldest - CACHE / 2);
	loop(model, SCAN, CACHE, 2 * CACHE, 1);
	KUNIT_EXPECT_EQ(test, in_stock(model, oldest - 8, 1), 1);
	KUNIT_EXPECT_EQ(test, in_stock(model, oldest - CACHE / 2, 1), 0);
}

static void requests_are_saved_along_with_pages(struct kunit *test)
{
	struct model *model = test->priv;
	const struct amp_saving *saved = &model->cache->saved;

	model->request_pages = 8;
	loop(model, SCAN, 0, 400, 4);
	KUNIT_EXPECT_EQ(test, saved->reads, 4 * 400 - (s64)model->misses);
	KUNIT_EXPECT_EQ(test, saved->request_parts, saved->reads * AMP_REQUEST_PARTS / 8);
}

static void observing_predicts_a_loop_and_changes_nothing(struct kunit *test)
{
	struct model *model = test->priv;

	observe(model);
	KUNIT_EXPECT_EQ(test, loop(model, SCAN, 0, 400, 10), 4000);
	KUNIT_EXPECT_EQ(test, partition_of(model, SCAN)->verdict, AMP_PATTERN_LOOP);
	KUNIT_EXPECT_LE(test, abs(model->cache->saved.reads - 9 * CACHE), CACHE / 8);
	KUNIT_EXPECT_EQ(test, model->releases, 0);
}

static void observing_predicts_that_a_hot_set_outlasts_a_scan(struct kunit *test)
{
	struct model *model = test->priv;

	observe(model);
	scan_past_a_set(model, AMP_RECLAIM_PLAIN, 2);
	KUNIT_EXPECT_EQ(test, loop(model, LOOKUP, 0, CACHE / 4, 1), CACHE / 4);
	KUNIT_EXPECT_EQ(test, model->cache->saved.reads, CACHE / 4);
}

/* Each page of the set is hit in every other pass, so by bytes alone the loop would earn more. */
static unsigned int small_reads_missed_beside_a_loop(struct model *model)
{
	unsigned int misses = 0;

	loop(model, OTHER, FILE_PAGES, CACHE / 2, 2);
	for (unsigned int part = 0; part < 8 * 4; part++) {
		model->request_pages = STREAM_PAGES;
		loop(model, SCAN, part % 4 * 100, 100, 1);
		model->request_pages = 1;
		misses += look_up(model, CACHE / 2, CACHE / 16);
	}
	return misses;
}

static void pages_that_are_dear_to_fetch_stay_beside_a_loop(struct kunit *test)
{
	struct model *model = test->priv;

	model->request_pages = 1;
	KUNIT_EXPECT_LE(test, small_reads_missed_beside_a_loop(model), CACHE / 8);
}

static void pages_that_stock_would_keep_stay_beside_a_loop(struct kunit *test)
{
	struct model *model = test->priv;

	model->request_pages = STREAM_PAGES;
	model->reclaim = AMP_RECLAIM_CLASSIC;
	KUNIT_EXPECT_LE(test, small_reads_missed_beside_a_loop(model), CACHE / 8);
}

static void write_pages(struct model *model, unsigned int first, unsigned int pages)
{
	model->writing = true;
	loop(model, SCAN, first, pages, 1);
	model->writing = false;
}

static void delete_pages(struct model *model, unsigned int first, unsigned int pages)
{
	for (unsigned int page = first; page < first + pages; page++) {
		if (list_empty(&model->pages[page]))
			continue;
		amp_engine_remove(model->engine, key_of(page), false);
		list_del_init(&model->pages[page]);
		model->resident--;
	}
}

static void nothing_is_flushed_while_there_is_room(struct kunit *test)
{
	struct model *model = test->priv;

	pin(model, SCAN, AMP_PATTERN_ONESHOT);
	write_pages(model, 0, CACHE - 1);
	KUNIT_EXPECT_EQ(test, model->flushes, 0);
}

static void temporary_file_that_fits_is_never_flushed(struct kunit *test)
{
	struct model *model = test->priv;

	for (unsigned int job = 0; job < 3; job++) {
		loop(model, LOOKUP, 0, CACHE / 2, 2);
		write_pages(model, FILE_PAGES, CACHE * 3 / 4);
		KUNIT_EXPECT_EQ(test, loop(model, OTHER, FILE_PAGES, CACHE * 3 / 4, 1), 0);
		delete_pages(model, FILE_PAGES, CACHE * 3 / 4);
	}
	KUNIT_EXPECT_EQ(test, model->flushes, 0);
}

static void log_is_flushed_and_deleting_it_shows_the_cost(struct kunit *test)
{
	struct model *model = test->priv;

	for (unsigned int first = 0; first < 4 * CACHE; first += CACHE / 4) {
		loop(model, LOOKUP, 0, CACHE / 2, 1);
		write_pages(model, FILE_PAGES + first, CACHE / 4);
	}
	KUNIT_EXPECT_GT(test, model->flushes, 0);
	KUNIT_EXPECT_EQ(test, model->cache->saved.writes, 0);

	amp_engine_clean(model->engine, key_of(FILE_PAGES + 4 * CACHE - 1));
	delete_pages(model, FILE_PAGES + 4 * CACHE - 1, 1);
	KUNIT_EXPECT_EQ(test, model->cache->saved.writes, -1);

	/* Its next file may be a temporary one. */
	write_pages(model, 4 * CACHE, 1);
	KUNIT_EXPECT_FALSE(test, partition_of(model, SCAN)->gives_way);
}

static void loop_regains_the_room_that_late_writeback_took(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, OTHER, 0, 400, 3);
	model->policy.rules[model->policy.nr_rules++] = (struct amp_context_rule){
		.context = SCAN,
		.pattern = AMP_PATTERN_ONESHOT,
	};
	for (unsigned int page = 0; page < CACHE / 2; page++) {
		evict(model, model->lru.next - model->pages);
		write_pages(model, FILE_PAGES + page, 1);
		list_del_init(&model->pages[FILE_PAGES + page]);
	}
	for (unsigned int page = FILE_PAGES; page < FILE_PAGES + CACHE / 2; page++) {
		amp_engine_clean(model->engine, key_of(page));
		list_add(&model->pages[page], &model->lru);
	}
	loop(model, OTHER, 0, 400, 1);
	KUNIT_EXPECT_LE(test, model->cache->flushed, CACHE / 8);
}

/* Linux leaves a written page where it is at its first read, and so does this. */
static void consumer_two_thirds_of_a_cache_behind_still_hits(struct kunit *test)
{
	struct model *model = test->priv;
	unsigned int lag = CACHE * 2 / 3;

	model->reclaim = AMP_RECLAIM_CLASSIC;
	write_pages(model, 0, lag);
	for (unsigned int page = 0; page < 4 * CACHE; page++) {
		write_pages(model, page + lag, 1);
		KUNIT_ASSERT_EQ(test, amp_engine_hit(model->engine, key_of(page), false), true);
	}
	KUNIT_EXPECT_EQ(test, model->flushes, 0);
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

static void many_streamed_pages_do_not_pay_for_a_small_read(struct kunit *test)
{
	u32 streamed = amp_page_cost(AMP_REQUEST_PARTS / STREAM_PAGES);
	struct amp_guard guard = {};

	for (unsigned int round = 0; round < CACHE; round++) {
		for (unsigned int i = 0; i < 8; i++)
			amp_guard_won(&guard, streamed, CACHE);
		amp_guard_lost(&guard, amp_page_cost(AMP_REQUEST_PARTS), 0, CACHE);
	}
	KUNIT_EXPECT_EQ(test, guard.backoffs, 1);
}

static struct kunit_case engine_cost_cases[] = {
	KUNIT_CASE(keeping_what_classic_lru_keeps_is_no_saving),
	KUNIT_CASE(keeping_what_mglru_loses_is_a_saving),
	KUNIT_CASE(mglru_protects_its_last_tier),
	KUNIT_CASE(mglru_protects_a_tier_that_refaults),
	KUNIT_CASE(classic_lru_activates_a_short_refault),
	KUNIT_CASE(requests_are_saved_along_with_pages),
	KUNIT_CASE(observing_predicts_a_loop_and_changes_nothing),
	KUNIT_CASE(observing_predicts_that_a_hot_set_outlasts_a_scan),
	KUNIT_CASE(pages_that_are_dear_to_fetch_stay_beside_a_loop),
	KUNIT_CASE(pages_that_stock_would_keep_stay_beside_a_loop),
	KUNIT_CASE(nothing_is_flushed_while_there_is_room),
	KUNIT_CASE(temporary_file_that_fits_is_never_flushed),
	KUNIT_CASE(log_is_flushed_and_deleting_it_shows_the_cost),
	KUNIT_CASE(loop_regains_the_room_that_late_writeback_took),
	KUNIT_CASE(consumer_two_thirds_of_a_cache_behind_still_hits),
	KUNIT_CASE(guard_backs_off_for_ever_longer),
	KUNIT_CASE(old_wins_do_not_cover_many_losses),
	KUNIT_CASE(many_streamed_pages_do_not_pay_for_a_small_read),
	{}
};

static struct kunit_suite engine_cost_suite = {
	.name = "amp_engine_cost",
	.init = model_init,
	.exit = model_exit,
	.test_cases = engine_cost_cases,
};
kunit_test_suite(engine_cost_suite);
