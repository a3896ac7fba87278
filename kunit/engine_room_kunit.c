// SPDX-License-Identifier: GPL-2.0
/* Which older pages make room for new ones, and how much room there is. */
#include "engine_model.h"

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

static void scan_makes_room_for_its_next_file(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, LOOKUP, 0, CACHE / 4, 3);
	loop(model, SCAN, CACHE, 4 * CACHE, 1);
	KUNIT_EXPECT_EQ(test, loop(model, SCAN, FILE_PAGES, CACHE / 2, 2), CACHE / 2);
	KUNIT_EXPECT_EQ(test, loop(model, LOOKUP, 0, CACHE / 4, 1), 0);
}

static void new_work_takes_the_room_of_a_scan(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, LOOKUP, 0, CACHE / 2, 3);
	loop(model, SCAN, CACHE, 4 * CACHE, 1);
	for (unsigned int page = 0; page < CACHE / 4; page += 8)
		loop(model, OTHER, FILE_PAGES + page, 8, 2);
	KUNIT_EXPECT_EQ(test, loop(model, LOOKUP, 0, CACHE / 2, 1), 0);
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

static void pinned_loop_follows_its_data(struct kunit *test)
{
	struct model *model = test->priv;

	pin(model, SCAN, AMP_PATTERN_LOOP);
	loop(model, SCAN, 0, 512, 3);
	loop(model, SCAN, FILE_PAGES, CACHE / 2, 2);
	KUNIT_EXPECT_LT(test, loop(model, SCAN, FILE_PAGES, CACHE / 2, 1), CACHE / 2);
	KUNIT_EXPECT_EQ(test, loop(model, SCAN, FILE_PAGES, CACHE / 2, 1), 0);
}

static void scan_keeps_the_start_of_its_file(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, LOOKUP, FILE_PAGES, CACHE / 4, 3);
	loop(model, SCAN, 0, 4 * CACHE, 1);
	KUNIT_EXPECT_EQ(test, loop(model, OTHER, 0, CACHE / 2, 1), 0);
}

static void loop_takes_the_room_of_a_scan_at_once(struct kunit *test)
{
	struct model *model = test->priv;

	loop(model, LOOKUP, FILE_PAGES, CACHE / 4, 3);
	loop(model, OTHER, FILE_PAGES + CACHE, 2 * CACHE, 1);
	pin(model, SCAN, AMP_PATTERN_LOOP);
	amp_engine_enrol(model->engine, model->cache,
			 &(struct amp_user){ .context = SCAN, .cgroup = CGROUP });
	partition_of(model, SCAN)->evidence = (struct amp_evidence){
		.returns = 1,
		.period = U32_MAX / 2,
	};
	KUNIT_EXPECT_EQ(test, loop(model, SCAN, 0, CACHE / 2, 2), CACHE / 2);
}

static void loop_takes_the_room_of_pages_that_were_never_seen(struct kunit *test)
{
	struct model *model = test->priv;
	u64 demoted;

	model->shared = true;
	loop(model, SCAN, 0, 400, 3);
	demoted = partition_of(model, SCAN)->counts.demoted;
	model->cache->unseen = 8;
	model->cache->unseen_granted = 0;
	loop(model, SCAN, FILE_PAGES, 16, 1);
	KUNIT_EXPECT_EQ(test, partition_of(model, SCAN)->counts.demoted, demoted + 8);
}

static void loop_spares_unseen_pages_while_others_of_them_are_hit(struct kunit *test)
{
	struct model *model = test->priv;

	model->shared = true;
	model->request_pages = 32;
	loop(model, SCAN, 0, 400, 3);
	amp_cache_set_contents(model->cache, &(struct amp_contents){ .unmapped_file = 2 * CACHE });
	model->cache->unseen_granted = 0;
	model->unseen = true;
	loop(model, LOOKUP, FILE_PAGES, CACHE / 8, 1);
	model->unseen = false;
	loop(model, SCAN, FILE_PAGES + CACHE, 16, 1);
	KUNIT_EXPECT_EQ(test, model->cache->unseen, CACHE * 3 / 4);
}

static void loop_spares_unseen_pages_that_have_just_come_to_light(struct kunit *test)
{
	struct model *model = test->priv;

	model->shared = true;
	loop(model, SCAN, 0, 400, 3);
	amp_cache_set_contents(model->cache, &(struct amp_contents){ .unmapped_file = 2 * CACHE });
	loop(model, SCAN, FILE_PAGES, 16, 1);
	KUNIT_EXPECT_EQ(test, model->cache->unseen, CACHE * 3 / 4);
}

static void loop_takes_the_room_of_mapped_pages_slowly(struct kunit *test)
{
	struct model *model = test->priv;

	model->shared = true;
	model->mapped = true;
	loop(model, LOOKUP, FILE_PAGES, CACHE / 2, 1);
	model->mapped = false;
	list_del_init(&model->lru);
	loop(model, SCAN, 0, 400, 2);
	KUNIT_EXPECT_GT(test, model->releases, 0);
	KUNIT_EXPECT_LE(test, model->releases, CACHE / 4);
}

static void scan_not_yet_known_costs_the_idlest_pages(struct kunit *test)
{
	struct model *model = test->priv;
	LIST_HEAD(passed_over);

	loop(model, OTHER, CACHE, CACHE / 2, 1);
	list_splice_init(&model->lru, &passed_over);
	loop(model, LOOKUP, 0, CACHE / 2, 2);
	loop(model, SCAN, FILE_PAGES, CACHE / 4, 1);
	KUNIT_EXPECT_LE(test, loop(model, LOOKUP, 0, CACHE / 2, 1), 8);
}

static void reclaim_is_not_led_to_what_a_second_pass_will_need(struct kunit *test)
{
	struct model *model = test->priv;
	LIST_HEAD(passed_over);

	loop(model, SCAN, 0, 400, 1);
	list_splice_init(&model->lru, &passed_over);
	for (unsigned int page = 400 - CACHE; page < 400 - CACHE + 16; page++)
		evict(model, page);
	loop(model, LOOKUP, 0, 15, 1);
	model->cache->lag_ends = U64_MAX / 2;
	loop(model, LOOKUP, 15, 64, 1);
	KUNIT_EXPECT_EQ(test, model->releases, 0);
}

static struct kunit_case engine_room_cases[] = {
	KUNIT_CASE(reclaim_that_clings_to_dead_pages_is_led_to_them),
	KUNIT_CASE(scan_makes_room_for_its_next_file),
	KUNIT_CASE(new_work_takes_the_room_of_a_scan),
	KUNIT_CASE(loop_grows_into_dead_pages),
	KUNIT_CASE(loop_leaves_room_for_live_pages),
	KUNIT_CASE(page_that_returns_within_a_period_takes_room_from_the_loop),
	KUNIT_CASE(pinned_loop_follows_its_data),
	KUNIT_CASE(scan_keeps_the_start_of_its_file),
	KUNIT_CASE(loop_takes_the_room_of_a_scan_at_once),
	KUNIT_CASE(loop_takes_the_room_of_pages_that_were_never_seen),
	KUNIT_CASE(loop_spares_unseen_pages_while_others_of_them_are_hit),
	KUNIT_CASE(loop_spares_unseen_pages_that_have_just_come_to_light),
	KUNIT_CASE(loop_takes_the_room_of_mapped_pages_slowly),
	KUNIT_CASE(scan_not_yet_known_costs_the_idlest_pages),
	KUNIT_CASE(reclaim_is_not_led_to_what_a_second_pass_will_need),
	{}
};

static struct kunit_suite engine_room_suite = {
	.name = "amp_engine_room",
	.init = model_init,
	.exit = model_exit,
	.test_cases = engine_room_cases,
};
kunit_test_suite(engine_room_suite);
