// SPDX-License-Identifier: GPL-2.0
/* Each condition on which a context's next pages leave early, taken alone. */
#include "../engine/advice.h"
#include "engine_stage.h"

#define LONG_PERIOD	(8 * CACHE)

static bool demotes(struct stage *stage)
{
	return with_lock(stage->cache,
			 (amp_advice_update(&stage->fetch), stage->fetch.outcome.demoting));
}

/* It is too short for a verdict, but the oldest pages are being asked for. */
static struct stage costly_scan(struct kunit *test)
{
	struct stage stage = new_stage(test);

	stage.fetcher->evidence = of_a_scan(CACHE / 4);
	stage.fetcher->dry_since = stage.cache->clock - CACHE / 4;
	stage.cache->last_reuse = stage.cache->clock;
	stage.cache->last_reuse_age = CACHE;
	raise_demand(&stage);
	return stage;
}

static void short_scan_gives_way_only_in_a_full_cache(struct kunit *test)
{
	struct stage stage = costly_scan(test);

	KUNIT_EXPECT_TRUE(test, demotes(&stage));
	stage = costly_scan(test);
	stage.cache->free = CACHE / 2;
	KUNIT_EXPECT_FALSE(test, demotes(&stage));
}

static void short_scan_is_not_hurried_just_after_a_reuse(struct kunit *test)
{
	struct stage stage = costly_scan(test);

	stage.fetcher->evidence.dry_run = 0;
	KUNIT_EXPECT_FALSE(test, demotes(&stage));
}

static void scan_stops_giving_way_once_its_pages_are_reused(struct kunit *test)
{
	struct stage stage = costly_scan(test);

	KUNIT_EXPECT_TRUE(test, demotes(&stage));
	add_reuses(&stage.fetcher->evidence, 3, 10, true);
	KUNIT_EXPECT_FALSE(test, demotes(&stage));
}

static void file_does_not_give_way_because_its_context_did(struct kunit *test)
{
	struct amp_file file = { .evidence = of_a_scan(CACHE / 4 + 1) };
	struct stage stage = new_stage(test);

	stage.fetch.file = &file;
	stage.fetcher->gives_way = true;
	KUNIT_EXPECT_FALSE(test, demotes(&stage));
}

static void late_returns_are_demoted_while_nobody_else_gives_way(struct kunit *test)
{
	struct stage stage = new_stage(test);

	stage.fetcher->evidence = of_returns_in_reverse();
	KUNIT_EXPECT_TRUE(test, demotes(&stage));
	stage.cache->last_demoter = stage.owner->id;
	KUNIT_EXPECT_FALSE(test, demotes(&stage));
}

static void loop_that_a_policy_names_needs_one_return(struct kunit *test)
{
	struct stage stage = new_stage(test);

	stage.fetcher->evidence = of_a_loop(1, LONG_PERIOD);
	KUNIT_EXPECT_FALSE(test, demotes(&stage));
	stage.fetcher->rule = AMP_PATTERN_LOOP;
	KUNIT_EXPECT_TRUE(test, demotes(&stage));
}

static void only_a_large_file_loops_apart_from_its_context(struct kunit *test)
{
	struct amp_file file = { .evidence = of_a_loop(CACHE / 8, LONG_PERIOD) };
	struct stage stage = new_stage(test);

	stage.fetch.file = &file;
	KUNIT_EXPECT_FALSE(test, demotes(&stage));
	file.evidence = of_a_loop(CACHE / 2, LONG_PERIOD);
	KUNIT_EXPECT_TRUE(test, demotes(&stage));
	KUNIT_EXPECT_FALSE(test, stage.fetcher->gives_way);
	KUNIT_EXPECT_FALSE(test, stage.fetcher->demoting);
}

static void loop_that_comes_to_fit_stops_demoting(struct kunit *test)
{
	struct stage stage = new_stage(test);

	stage.fetcher->evidence = of_a_loop(16, LONG_PERIOD);
	KUNIT_EXPECT_TRUE(test, demotes(&stage));
	stage.fetcher->evidence = of_data_that_fits();
	KUNIT_EXPECT_FALSE(test, demotes(&stage));
	KUNIT_EXPECT_FALSE(test, stage.fetcher->demoting);
}

/* Its pages outlive the cache unused, and reclaim has just taken a hot one. */
static struct stage known_scan(struct kunit *test, bool written)
{
	struct stage stage = new_stage(test);

	stage.fetcher->evidence = of_a_scan(2 * CACHE);
	while (!amp_evidence_outlives_cache(&stage.fetcher->evidence))
		amp_evidence_aged_out(&stage.fetcher->evidence);
	stage.cache->last_demotion = stage.cache->clock;
	stage.cache->last_hot_eviction = stage.cache->clock;
	stage.fetch.written = written;
	return stage;
}

static unsigned int flushes_of(struct stage stage, unsigned int fetches)
{
	unsigned int flushes = 0;

	while (fetches--)
		flushes += demotes(&stage) && stage.fetch.outcome.flush;
	return flushes;
}

static void only_a_writer_is_flushed_and_in_batches(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, flushes_of(known_scan(test, true), CACHE), 16);
	KUNIT_EXPECT_EQ(test, flushes_of(known_scan(test, false), CACHE), 0);
}

static void demoted_page_needs_room_only_if_it_is_dirty(struct kunit *test)
{
	for (int written = 0; written < 2; written++) {
		struct stage stage = known_scan(test, written);

		KUNIT_EXPECT_TRUE(test, demotes(&stage));
		KUNIT_EXPECT_EQ(test, stage.fetch.outcome.release, written);
	}
}

static struct kunit_case engine_advice_cases[] = {
	KUNIT_CASE(short_scan_gives_way_only_in_a_full_cache),
	KUNIT_CASE(short_scan_is_not_hurried_just_after_a_reuse),
	KUNIT_CASE(scan_stops_giving_way_once_its_pages_are_reused),
	KUNIT_CASE(file_does_not_give_way_because_its_context_did),
	KUNIT_CASE(late_returns_are_demoted_while_nobody_else_gives_way),
	KUNIT_CASE(loop_that_a_policy_names_needs_one_return),
	KUNIT_CASE(only_a_large_file_loops_apart_from_its_context),
	KUNIT_CASE(loop_that_comes_to_fit_stops_demoting),
	KUNIT_CASE(only_a_writer_is_flushed_and_in_batches),
	KUNIT_CASE(demoted_page_needs_room_only_if_it_is_dirty),
	{}
};

static struct kunit_suite engine_advice_suite = {
	.name = "amp_engine_advice",
	.exit = model_exit,
	.test_cases = engine_advice_cases,
};
kunit_test_suite(engine_advice_suite);
