// SPDX-License-Identifier: GPL-2.0
/* What a cache remembers of its size, of demand, and of where spent pages may lie. */
#include "engine_stage.h"

static bool lags_with_a_loss_every(unsigned int ticks, u32 swappable)
{
	struct amp_cache cache = {
		.resident = CACHE,
		.swappable = swappable,
		.lru.length = CACHE + swappable,
	};

	for (unsigned int tick = 0; tick < 4 * CACHE; tick++) {
		amp_cache_tick(&cache);
		if (tick % ticks == 0)
			amp_cache_score_reclaim(&cache, false);
	}
	return amp_cache_reclaim_lags(&cache);
}

static void reclaim_that_loses_little_is_left_alone(struct kunit *test)
{
	KUNIT_EXPECT_FALSE(test, lags_with_a_loss_every(10, 0));
	KUNIT_EXPECT_TRUE(test, lags_with_a_loss_every(3, 0));
}

static void reclaim_is_not_judged_against_room_that_swap_has_yet_to_give(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, lags_with_a_loss_every(3, 2));
	KUNIT_EXPECT_FALSE(test, lags_with_a_loss_every(3, CACHE / 2));
}

static void scan_gives_way_to_a_loop_that_has_had_no_hit_yet(struct kunit *test)
{
	struct amp_cache cache = { .clock = 1000, .resident = CACHE };

	KUNIT_EXPECT_FALSE(test, amp_cache_worth_protecting(&cache, CACHE));
	cache.last_demotion = cache.clock;
	KUNIT_EXPECT_TRUE(test, amp_cache_worth_protecting(&cache, CACHE));
}

static void evict_samples(struct amp_cache *cache, unsigned int count)
{
	const struct amp_sample victim = {};

	while (count--)
		amp_cache_note_eviction(cache, NULL, &victim);
}

static u32 capacity_with_swappable(struct amp_cache *cache, u32 swappable)
{
	amp_cache_set_contents(cache, &(struct amp_contents){ .swappable = swappable });
	return amp_cache_capacity(cache);
}

static void swap_counts_as_room_until_it_has_failed_to_give_any(struct kunit *test)
{
	struct amp_cache cache = { .resident = CACHE };

	KUNIT_EXPECT_EQ(test, capacity_with_swappable(&cache, CACHE), 2 * CACHE);
	evict_samples(&cache, 16 * CACHE);
	KUNIT_EXPECT_EQ(test, capacity_with_swappable(&cache, CACHE), CACHE);

	/* It gets another chance when some has been swapped out, or much more has come. */
	KUNIT_EXPECT_EQ(test, capacity_with_swappable(&cache, CACHE / 2), CACHE * 3 / 2);
	evict_samples(&cache, 16 * CACHE);
	KUNIT_EXPECT_EQ(test, capacity_with_swappable(&cache, 2 * CACHE), 3 * CACHE);
}

static bool yields(u16 index, u32 below_limit, unsigned int evictions)
{
	struct amp_cache cache = { .index = index, .resident = CACHE, .below_limit = below_limit };

	evict_samples(&cache, evictions);
	return cache.yielded;
}

static void limit_that_loses_many_pages_while_it_has_room_yields(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, yields(1, CACHE, CACHE / 4));
	KUNIT_EXPECT_FALSE(test, yields(1, CACHE, 4));
	KUNIT_EXPECT_FALSE(test, yields(1, 4, CACHE / 4));
	KUNIT_EXPECT_FALSE(test, yields(0, CACHE, CACHE / 4));
}

static void limit_that_binds_again_takes_its_pages_back(struct kunit *test)
{
	struct amp_cache cache = { .index = 1, .resident = CACHE, .yielded = true };

	amp_cache_set_load(&cache, &(struct amp_load){
		.binds = true,
		.contents.swappable = CACHE,
	});
	KUNIT_EXPECT_FALSE(test, cache.yielded);
	KUNIT_EXPECT_EQ(test, amp_cache_capacity(&cache), 2 * CACHE);
}

static bool unseen_pages_are_idle(struct amp_cache *cache, u32 unmapped_file)
{
	cache->clock += 2 * CACHE;
	cache->unseen_credit = 0;
	amp_cache_set_contents(cache, &(struct amp_contents){ .unmapped_file = unmapped_file });
	return amp_cache_take_unseen_room(cache, CACHE);
}

static void unseen_pages_are_idle_unless_they_have_just_doubled(struct kunit *test)
{
	struct amp_cache cache = {};

	KUNIT_EXPECT_FALSE(test, unseen_pages_are_idle(&cache, CACHE));
	KUNIT_EXPECT_TRUE(test, unseen_pages_are_idle(&cache, CACHE));
	KUNIT_EXPECT_TRUE(test, unseen_pages_are_idle(&cache, CACHE / 8));
	KUNIT_EXPECT_FALSE(test, unseen_pages_are_idle(&cache, CACHE));
}

static void demand_fades(struct kunit *test)
{
	struct stage stage = new_stage(test);

	raise_demand(&stage);
	for (unsigned int tick = 0; tick < CACHE; tick++)
		amp_cache_tick(stage.cache);
	KUNIT_EXPECT_FALSE(test, amp_cache_in_demand(stage.cache));
}

static void leading_reclaim_shows_for_one_turnover(struct kunit *test)
{
	struct amp_cache cache = { .resident = CACHE, .clock = 1 };

	KUNIT_EXPECT_FALSE(test, amp_cache_differs(&cache));
	KUNIT_EXPECT_FALSE(test, amp_cache_lately(&cache, cache.last_demotion));
	cache.lag_ends = cache.clock;
	KUNIT_EXPECT_TRUE(test, amp_cache_differs(&cache));
	cache.clock += CACHE;
	KUNIT_EXPECT_FALSE(test, amp_cache_differs(&cache));
}

static void eviction_is_hot_only_if_lru_would_have_kept_the_page(struct kunit *test)
{
	struct stage stage = new_stage(test);
	struct amp_samples *samples = &stage.fetch.engine->samples;
	struct amp_sample victim = { .stamp = stage.cache->clock, .flags = AMP_SAMPLE_REUSED };

	amp_cache_note_eviction(stage.cache, samples, &victim);
	KUNIT_EXPECT_EQ(test, stage.cache->last_hot_eviction, 0);
	victim.flags |= AMP_SAMPLE_IN_LRU;
	amp_cache_note_eviction(stage.cache, samples, &victim);
	KUNIT_EXPECT_EQ(test, stage.cache->last_hot_eviction, stage.cache->clock);
}

static void hand_goes_round_from_the_idlest_page_and_off_one_that_leaves(struct kunit *test)
{
	struct stage stage = new_stage(test);
	struct amp_samples *samples = &stage.fetch.engine->samples;
	struct amp_cache *cache = stage.cache;
	u32 steps = 0;

	KUNIT_ASSERT_PTR_EQ(test, amp_cache_hand(cache, samples), stage.idle);
	do
		amp_cache_advance_hand(cache, samples);
	while (++steps < 2 * CACHE && amp_cache_hand(cache, samples) != stage.idle);
	KUNIT_EXPECT_EQ(test, steps, cache->kept.length + cache->lru.length);

	evict(test->priv, 0);
	KUNIT_EXPECT_PTR_EQ(test, amp_cache_hand(cache, samples),
			    amp_queue_oldest(samples, &cache->lru));
}

static void writeback_makes_a_page_ready_to_leave_but_no_younger(struct kunit *test)
{
	struct stage stage = new_stage(test);
	struct amp_samples *samples = &stage.fetch.engine->samples;
	struct model *model = test->priv;

	stage.fetch.sample->flags |= AMP_SAMPLE_WRITTEN | AMP_SAMPLE_FLUSHED | AMP_SAMPLE_DIRTY;
	touch(model, 0, FILE_PAGES + 1);
	amp_engine_clean(model->engine, key_of(FILE_PAGES));
	KUNIT_EXPECT_EQ(test, stage.cache->flushed, 1);
	KUNIT_EXPECT_PTR_NE(test, amp_queue_newest(samples, &stage.cache->lru), stage.fetch.sample);
}

static struct kunit_case engine_cache_cases[] = {
	KUNIT_CASE(reclaim_that_loses_little_is_left_alone),
	KUNIT_CASE(reclaim_is_not_judged_against_room_that_swap_has_yet_to_give),
	KUNIT_CASE(scan_gives_way_to_a_loop_that_has_had_no_hit_yet),
	KUNIT_CASE(swap_counts_as_room_until_it_has_failed_to_give_any),
	KUNIT_CASE(limit_that_loses_many_pages_while_it_has_room_yields),
	KUNIT_CASE(limit_that_binds_again_takes_its_pages_back),
	KUNIT_CASE(unseen_pages_are_idle_unless_they_have_just_doubled),
	KUNIT_CASE(demand_fades),
	KUNIT_CASE(leading_reclaim_shows_for_one_turnover),
	KUNIT_CASE(eviction_is_hot_only_if_lru_would_have_kept_the_page),
	KUNIT_CASE(hand_goes_round_from_the_idlest_page_and_off_one_that_leaves),
	KUNIT_CASE(writeback_makes_a_page_ready_to_leave_but_no_younger),
	{}
};

static struct kunit_suite engine_cache_suite = {
	.name = "amp_engine_cache",
	.exit = model_exit,
	.test_cases = engine_cache_cases,
};
kunit_test_suite(engine_cache_suite);
