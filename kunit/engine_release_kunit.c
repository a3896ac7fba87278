// SPDX-License-Identifier: GPL-2.0
/* Each condition on which an older page is released for a new one, taken alone. */
#include "../engine/room.h"
#include "engine_stage.h"

/* Its period is far shorter than the idle page has been unused. */
static bool loop_grows(struct stage *stage)
{
	struct amp_evidence evidence = of_a_loop(16, CACHE / 2);

	return with_lock(stage->cache, amp_room_for_loop(&stage->fetch, &evidence));
}

static bool scan_grows(struct stage *stage, struct amp_evidence evidence)
{
	return with_lock(stage->cache, amp_room_for_scan(&stage->fetch, &evidence));
}

static bool is_released(const struct stage *stage)
{
	return stage->idle->flags & AMP_SAMPLE_DEMOTED;
}

static bool makes_room(struct stage *stage)
{
	return with_lock(stage->cache, (amp_room_make(&stage->fetch), is_released(stage)));
}

static void loop_releases_only_what_we_kept_or_what_a_neighbour_has(struct kunit *test)
{
	struct stage stage = new_stage(test);

	KUNIT_EXPECT_TRUE(test, loop_grows(&stage) && !is_released(&stage));
	stage = new_stage(test);
	stage.owner->counts.demoted = stage.owner->counts.fetched;
	KUNIT_EXPECT_TRUE(test, loop_grows(&stage) && is_released(&stage));
	stage = new_stage(test);
	stage.cache->shared = true;
	KUNIT_EXPECT_TRUE(test, loop_grows(&stage) && is_released(&stage));
	stage = new_stage(test);
	stage.idle->partition = AMP_NO_PARTITION;
	stage.idle->cgroup += AMP_MAX_CGROUPS;
	KUNIT_EXPECT_TRUE(test, loop_grows(&stage) && !is_released(&stage));
}

static void loop_does_not_count_on_a_mapped_page(struct kunit *test)
{
	struct stage stage = new_stage(test);

	stage.idle->flags |= AMP_SAMPLE_MAPPED;
	stage.cache->clock |= 1;
	KUNIT_EXPECT_FALSE(test, loop_grows(&stage));
}

static void protection_holds_against_neighbours_only(struct kunit *test)
{
	struct stage stage = new_stage(test);

	stage.neighbour->is_protected = true;
	KUNIT_EXPECT_FALSE(test, loop_grows(&stage));
	stage = new_stage(test);
	stage.neighbour->is_protected = true;
	stage.fetch.cgroup = stage.neighbour;
	KUNIT_EXPECT_TRUE(test, loop_grows(&stage));
}

static struct stage idle_pages_that_are_often_hit(struct kunit *test)
{
	struct stage stage = new_stage(test);

	for (unsigned int hit = 0; hit < CACHE; hit++)
		amp_worth_idle_hit(&stage.owner->worth, stage.cache->clock, CACHE / 4);
	return stage;
}

static void hits_on_their_like_save_no_idle_pages_of_a_loop(struct kunit *test)
{
	struct stage stage = idle_pages_that_are_often_hit(test);

	KUNIT_EXPECT_FALSE(test, loop_grows(&stage));
	stage = idle_pages_that_are_often_hit(test);
	stage.owner->verdict = AMP_PATTERN_LOOP;
	KUNIT_EXPECT_TRUE(test, loop_grows(&stage));
	stage = idle_pages_that_are_often_hit(test);
	stage.fetch.partition = stage.owner;
	KUNIT_EXPECT_TRUE(test, loop_grows(&stage));
}

static struct stage spent_page(struct kunit *test)
{
	struct stage stage = new_stage(test);

	stage.owner->verdict = AMP_PATTERN_ONESHOT;
	stage.owner->gives_way = true;
	stage.idle->file = stage.fetch.sample->file;
	return stage;
}

static void only_a_reader_without_returns_scans_into_spent_pages(struct kunit *test)
{
	struct stage stage = spent_page(test);

	KUNIT_EXPECT_FALSE(test, scan_grows(&stage, of_returns_in_reverse()));
	stage.fetch.written = true;
	KUNIT_EXPECT_FALSE(test, scan_grows(&stage, of_a_scan(CACHE)));
	stage.fetch.written = false;
	KUNIT_EXPECT_TRUE(test, scan_grows(&stage, of_a_scan(CACHE)));
}

static void protected_pages_are_not_spent(struct kunit *test)
{
	struct stage stage = spent_page(test);

	stage.neighbour->is_protected = true;
	KUNIT_EXPECT_FALSE(test, scan_grows(&stage, of_a_scan(CACHE)));
}

static void spent_pages_make_room_while_we_act_for_code_that_keeps_its_own(struct kunit *test)
{
	struct stage stage = spent_page(test);

	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	make_answerable(&stage);
	stage.fetcher->gives_way = true;
	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	stage.fetcher->gives_way = false;
	KUNIT_EXPECT_TRUE(test, makes_room(&stage));
}

static struct stage reclaim_that_lags(struct kunit *test)
{
	struct stage stage = new_stage(test);

	stage.cache->lag_ends = stage.cache->clock + CACHE;
	return stage;
}

static void reclaim_is_led_once_a_fetch_and_never_in_a_back_off(struct kunit *test)
{
	struct stage stage = reclaim_that_lags(test);

	stage.fetch.outcome.release = true;
	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	stage.fetch.outcome.release = false;
	stage.cache->guard.resume_at = U64_MAX;
	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	stage.cache->guard.resume_at = 0;
	KUNIT_EXPECT_TRUE(test, makes_room(&stage));
}

static struct stage loss_in_a_back_off(struct kunit *test)
{
	struct stage stage = new_stage(test);

	stage.cache->guard.resume_at = U64_MAX;
	stage.owner->counts.demoted = stage.owner->counts.fetched;
	stage.fetch.lost = true;
	return stage;
}

static void back_off_gives_back_what_only_we_kept(struct kunit *test)
{
	struct stage stage = loss_in_a_back_off(test);

	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	stage.idle->flags &= ~AMP_SAMPLE_IN_STOCK;
	stage.fetch.lost = false;
	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	stage.fetch.lost = true;
	stage.owner->counts.demoted = 0;
	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	stage.owner->counts.demoted = stage.owner->counts.fetched;
	KUNIT_EXPECT_TRUE(test, makes_room(&stage));
}

static void reclaim_is_not_led_to_a_mapped_page_nor_for_a_named_context(struct kunit *test)
{
	struct stage stage = reclaim_that_lags(test);

	stage.idle->flags |= AMP_SAMPLE_MAPPED;
	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	stage = reclaim_that_lags(test);
	stage.fetcher->rule = AMP_PATTERN_DEFAULT;
	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
}

static struct stage second_pass(struct kunit *test)
{
	struct stage stage = reclaim_that_lags(test);

	stage.owner->verdict = AMP_PATTERN_ONESHOT;
	raise_demand(&stage);
	return stage;
}

static void only_unused_pages_of_another_scan_wait_for_a_second_pass(struct kunit *test)
{
	struct stage stage = second_pass(test);

	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	stage.idle->flags &= ~AMP_SAMPLE_PENDING;
	KUNIT_EXPECT_TRUE(test, makes_room(&stage));
	stage = second_pass(test);
	stage.owner->verdict = AMP_PATTERN_DEFAULT;
	KUNIT_EXPECT_TRUE(test, makes_room(&stage));
	stage = second_pass(test);
	stage.fetch.partition = stage.owner;
	KUNIT_EXPECT_TRUE(test, makes_room(&stage));
	stage = second_pass(test);
	stage.idle->partition = AMP_NO_PARTITION;
	KUNIT_EXPECT_TRUE(test, makes_room(&stage));
}

static void hot_eviction_is_blamed_only_on_new_pages_of_a_possible_scan(struct kunit *test)
{
	struct stage stage = new_stage(test);

	stage.cache->last_hot_eviction = stage.cache->clock;
	stage.fetcher->evidence = of_data_that_fits();
	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	stage.fetcher->evidence = of_a_scan(1);
	stage.fetch.lost = true;
	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	stage.fetch.lost = false;
	KUNIT_EXPECT_TRUE(test, makes_room(&stage));
}

static struct stage quick_return_beside_a_loop(struct kunit *test)
{
	struct stage stage = new_stage(test);

	make_answerable(&stage);
	stage.owner->verdict = AMP_PATTERN_LOOP;
	stage.owner->counts.demoted = stage.owner->counts.fetched;
	stage.cache->loop_period = 2 * CACHE;
	stage.fetch.absence = CACHE;
	return stage;
}

static void only_a_loop_that_we_keep_pays_for_a_return_and_not_to_a_loop(struct kunit *test)
{
	struct stage stage = quick_return_beside_a_loop(test);

	KUNIT_EXPECT_TRUE(test, makes_room(&stage));
	stage = quick_return_beside_a_loop(test);
	stage.owner->counts.demoted = 0;
	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	stage = quick_return_beside_a_loop(test);
	stage.idle->partition = AMP_NO_PARTITION;
	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	stage = quick_return_beside_a_loop(test);
	stage.owner->verdict = AMP_PATTERN_DEFAULT;
	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
	stage = quick_return_beside_a_loop(test);
	stage.fetcher->verdict = AMP_PATTERN_LOOP;
	KUNIT_EXPECT_FALSE(test, makes_room(&stage));
}

static struct kunit_case engine_release_cases[] = {
	KUNIT_CASE(loop_releases_only_what_we_kept_or_what_a_neighbour_has),
	KUNIT_CASE(loop_does_not_count_on_a_mapped_page),
	KUNIT_CASE(protection_holds_against_neighbours_only),
	KUNIT_CASE(hits_on_their_like_save_no_idle_pages_of_a_loop),
	KUNIT_CASE(only_a_reader_without_returns_scans_into_spent_pages),
	KUNIT_CASE(protected_pages_are_not_spent),
	KUNIT_CASE(spent_pages_make_room_while_we_act_for_code_that_keeps_its_own),
	KUNIT_CASE(reclaim_is_led_once_a_fetch_and_never_in_a_back_off),
	KUNIT_CASE(back_off_gives_back_what_only_we_kept),
	KUNIT_CASE(reclaim_is_not_led_to_a_mapped_page_nor_for_a_named_context),
	KUNIT_CASE(only_unused_pages_of_another_scan_wait_for_a_second_pass),
	KUNIT_CASE(hot_eviction_is_blamed_only_on_new_pages_of_a_possible_scan),
	KUNIT_CASE(only_a_loop_that_we_keep_pays_for_a_return_and_not_to_a_loop),
	{}
};

static struct kunit_suite engine_release_suite = {
	.name = "amp_engine_release",
	.exit = model_exit,
	.test_cases = engine_release_cases,
};
kunit_test_suite(engine_release_suite);
