// SPDX-License-Identifier: GPL-2.0
/* What one access to a sample, or its deletion, teaches. */
#include "../engine/score.h"
#include "engine_stage.h"

#define RESIDENT	AMP_SAMPLE_RESIDENT
#define IN_LRU		AMP_SAMPLE_IN_LRU
#define IN_STOCK	AMP_SAMPLE_IN_STOCK
#define PENDING		AMP_SAMPLE_PENDING
#define DIRTY		AMP_SAMPLE_DIRTY
#define FLUSHED		AMP_SAMPLE_FLUSHED

/* To a page like the idle one, but for its flags. */
static void score_access(struct stage *stage, u16 sample_flags)
{
	struct amp_sample sample = *stage->idle;

	sample.flags = sample_flags;
	sample.stamp = stage->fetch.sample->stamp;
	with_lock(stage->cache,
		  amp_score_access(stage->fetch.engine, stage->cache, &sample, stage->fetcher));
}

/* Returns the writes that this has saved. */
static s64 score_deletion(struct stage *stage, u16 sample_flags)
{
	struct amp_sample sample = *stage->idle;
	s64 before = stage->cache->saved.writes;

	sample.flags = sample_flags;
	with_lock(stage->cache,
		  (amp_score_deletion(stage->fetch.engine, stage->cache, &sample), true));
	return stage->cache->saved.writes - before;
}

static void hit_is_a_saving_only_if_we_have_acted(struct kunit *test)
{
	struct stage stage = new_stage(test);

	score_access(&stage, RESIDENT);
	KUNIT_EXPECT_EQ(test, stage.cache->saved.reads, 0);
	make_answerable(&stage);
	score_access(&stage, RESIDENT);
	KUNIT_EXPECT_EQ(test, stage.cache->saved.reads, 1);
	KUNIT_EXPECT_EQ(test, stage.neighbour->saved.reads, 1);
}

static void reclaim_is_judged_where_it_alone_differs_from_lru(struct kunit *test)
{
	struct stage stage = new_stage(test);

	score_access(&stage, IN_LRU);
	KUNIT_EXPECT_EQ(test, stage.cache->lag, 1);
	score_access(&stage, RESIDENT | IN_LRU);
	KUNIT_EXPECT_EQ(test, stage.cache->lag, 1);
	score_access(&stage, RESIDENT);
	KUNIT_EXPECT_EQ(test, stage.cache->lag, 0);
	make_answerable(&stage);
	score_access(&stage, IN_LRU);
	KUNIT_EXPECT_EQ(test, stage.cache->lag, 0);
}

static void only_the_first_reuse_is_evidence_and_for_who_fetched_it(struct kunit *test)
{
	struct stage stage = new_stage(test);

	score_access(&stage, RESIDENT | IN_LRU | PENDING);
	score_access(&stage, RESIDENT | IN_LRU);
	KUNIT_EXPECT_EQ(test, stage.owner->counts.near, 1);
	KUNIT_EXPECT_EQ(test, stage.owner->evidence.reuses, 1);
	KUNIT_EXPECT_EQ(test, stage.fetcher->evidence.reuses, 0);
}

static void only_hits_on_idle_pages_give_them_worth(struct kunit *test)
{
	struct stage stage = new_stage(test);

	score_access(&stage, RESIDENT | IN_LRU);
	KUNIT_EXPECT_EQ(test, stage.owner->worth.hits, 0);
	score_access(&stage, RESIDENT);
	KUNIT_EXPECT_EQ(test, stage.owner->worth.hits, 1);
	stage.idle->partition = AMP_NO_PARTITION;
	score_access(&stage, RESIDENT);
	KUNIT_EXPECT_EQ(test, stage.owner->worth.hits, 1);
}

static void refault_shows_demand_only_in_a_second_pass(struct kunit *test)
{
	struct stage stage = new_stage(test);

	score_access(&stage, PENDING);
	stage.owner->evidence = of_a_loop(16, 2 * CACHE);
	score_access(&stage, 0);
	KUNIT_EXPECT_EQ(test, stage.cache->demand, 0);
	score_access(&stage, PENDING);
	KUNIT_EXPECT_GT(test, stage.cache->demand, 0);
}

static void only_an_early_deletion_marks_a_temporary_file(struct kunit *test)
{
	struct stage stage = new_stage(test);

	while (!amp_evidence_outlives_cache(&stage.owner->evidence))
		amp_evidence_aged_out(&stage.owner->evidence);
	score_deletion(&stage, RESIDENT);
	KUNIT_EXPECT_TRUE(test, amp_evidence_outlives_cache(&stage.owner->evidence));
	score_deletion(&stage, RESIDENT | IN_LRU);
	KUNIT_EXPECT_FALSE(test, amp_evidence_outlives_cache(&stage.owner->evidence));
	stage.idle->partition = AMP_NO_PARTITION;
	KUNIT_EXPECT_EQ(test, score_deletion(&stage, RESIDENT | IN_LRU), 0);
}

static void write_is_ours_if_we_flushed_what_stock_would_have_kept(struct kunit *test)
{
	struct stage stage = new_stage(test);

	KUNIT_EXPECT_EQ(test, score_deletion(&stage, IN_STOCK | FLUSHED), -1);
	KUNIT_EXPECT_EQ(test, score_deletion(&stage, IN_STOCK | FLUSHED | DIRTY), 0);
	KUNIT_EXPECT_EQ(test, score_deletion(&stage, IN_STOCK), 0);
	KUNIT_EXPECT_EQ(test, score_deletion(&stage, FLUSHED), 0);
}

static void write_is_saved_if_we_kept_what_stock_would_have_written(struct kunit *test)
{
	struct stage stage = new_stage(test);

	KUNIT_EXPECT_EQ(test, score_deletion(&stage, RESIDENT | DIRTY), 0);
	make_answerable(&stage);
	KUNIT_EXPECT_EQ(test, score_deletion(&stage, RESIDENT | DIRTY), 1);
	KUNIT_EXPECT_EQ(test, score_deletion(&stage, RESIDENT | DIRTY | IN_STOCK), 0);
	KUNIT_EXPECT_EQ(test, score_deletion(&stage, RESIDENT), 0);
}

static void old_hits_give_idle_pages_no_worth(struct kunit *test)
{
	struct amp_worth worth = { .idle = 16 };

	for (unsigned int hit = 0; hit < 1000; hit++)
		amp_worth_idle_hit(&worth, CACHE, CACHE);
	KUNIT_EXPECT_TRUE(test, amp_worth_exceeds(&worth, 1, 2 * CACHE, 1, CACHE));
	KUNIT_EXPECT_FALSE(test, amp_worth_exceeds(&worth, 1, 5 * CACHE, 1, CACHE));
	amp_worth_idle_hit(&worth, 5 * CACHE, CACHE);
	KUNIT_EXPECT_FALSE(test, amp_worth_exceeds(&worth, 1, 5 * CACHE, 1, CACHE));
}

static struct kunit_case engine_score_cases[] = {
	KUNIT_CASE(hit_is_a_saving_only_if_we_have_acted),
	KUNIT_CASE(reclaim_is_judged_where_it_alone_differs_from_lru),
	KUNIT_CASE(only_the_first_reuse_is_evidence_and_for_who_fetched_it),
	KUNIT_CASE(only_hits_on_idle_pages_give_them_worth),
	KUNIT_CASE(refault_shows_demand_only_in_a_second_pass),
	KUNIT_CASE(only_an_early_deletion_marks_a_temporary_file),
	KUNIT_CASE(write_is_ours_if_we_flushed_what_stock_would_have_kept),
	KUNIT_CASE(write_is_saved_if_we_kept_what_stock_would_have_written),
	KUNIT_CASE(old_hits_give_idle_pages_no_worth),
	{}
};

static struct kunit_suite engine_score_suite = {
	.name = "amp_engine_score",
	.exit = model_exit,
	.test_cases = engine_score_cases,
};
kunit_test_suite(engine_score_suite);
