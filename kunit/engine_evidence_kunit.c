// SPDX-License-Identifier: GPL-2.0
/* What the detector makes of a given history. */
#include "engine_evidence.h"

#define PERIOD	400

static bool is_loop(struct amp_evidence evidence)
{
	return amp_evidence_verdict(&evidence, CACHE) == AMP_PATTERN_LOOP;
}

static bool bears_out(struct amp_evidence evidence, enum amp_pattern claim)
{
	return amp_evidence_bears_out(&evidence, claim);
}

static bool in_order(struct amp_evidence evidence)
{
	return amp_evidence_in_order(&evidence);
}

static bool may_be_scan(struct amp_evidence evidence)
{
	return amp_evidence_may_be_scan(&evidence);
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

static void loop_is_borne_out_by_a_return_unless_it_mostly_fits(struct kunit *test)
{
	struct amp_evidence mostly_fits = of_data_that_fits();

	add_reuses(&mostly_fits, 1, PERIOD, false);
	KUNIT_EXPECT_TRUE(test, bears_out(of_a_loop(1, PERIOD), AMP_PATTERN_LOOP));
	KUNIT_EXPECT_FALSE(test, bears_out(of_a_loop(1, PERIOD), AMP_PATTERN_DEFAULT));
	KUNIT_EXPECT_FALSE(test, bears_out(of_a_scan(CACHE), AMP_PATTERN_LOOP));
	KUNIT_EXPECT_FALSE(test, bears_out(mostly_fits, AMP_PATTERN_LOOP));
}

static void returns_in_reverse_do_not_bear_out_a_loop(struct kunit *test)
{
	struct amp_evidence evidence = of_returns_in_reverse();

	KUNIT_EXPECT_FALSE(test, bears_out(evidence, AMP_PATTERN_LOOP));
	/* Pages that were fetched together say nothing for either order. */
	for (u32 i = 0; i < 100; i++)
		amp_evidence_reused(&evidence, evidence.last_stamp, 600, false, CACHE);
	KUNIT_EXPECT_FALSE(test, bears_out(evidence, AMP_PATTERN_LOOP));
}

static void order_takes_several_returns_and_ends_when_the_data_fits(struct kunit *test)
{
	struct amp_evidence evidence = of_a_loop(4, PERIOD);

	KUNIT_EXPECT_TRUE(test, in_order(evidence));
	KUNIT_EXPECT_FALSE(test, in_order(of_a_loop(3, PERIOD)));
	KUNIT_EXPECT_FALSE(test, in_order(of_returns_in_reverse()));
	add_reuses(&evidence, 200, 10, true);
	KUNIT_EXPECT_FALSE(test, in_order(evidence));
}

static void order_makes_no_loop_of_code_that_often_hits(struct kunit *test)
{
	struct amp_evidence evidence = of_a_loop(16, PERIOD);

	KUNIT_EXPECT_TRUE(test, is_loop(evidence));
	add_reuses(&evidence, 8, 10, true);
	KUNIT_EXPECT_FALSE(test, is_loop(evidence));
}

static void few_returns_make_no_loop_of_code_that_fetches_new_pages(struct kunit *test)
{
	struct amp_evidence evidence = of_a_loop(4, PERIOD);

	KUNIT_EXPECT_TRUE(test, is_loop(evidence));
	add_fetches(&evidence, 1, false);
	KUNIT_EXPECT_FALSE(test, is_loop(evidence));
}

static void old_hits_in_order_do_not_stand_in_for_returns(struct kunit *test)
{
	struct amp_evidence evidence = of_data_that_fits();

	for (unsigned int page = 0; page < CACHE; page++)
		amp_evidence_aged_out(&evidence);
	add_reuses(&evidence, 3, PERIOD, false);
	KUNIT_EXPECT_FALSE(test, is_loop(evidence));
	add_reuses(&evidence, 1, PERIOD, false);
	KUNIT_EXPECT_TRUE(test, is_loop(evidence));
}

static void first_returns_are_remembered_through_a_long_pass(struct kunit *test)
{
	struct amp_evidence evidence = of_a_loop(3, PERIOD);

	add_fetches(&evidence, 4 * PERIOD, true);
	add_reuses(&evidence, 1, PERIOD, false);
	KUNIT_EXPECT_TRUE(test, is_loop(evidence));
}

static void possible_scan_has_fetched_and_had_nothing_back(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, may_be_scan(of_a_scan(1)));
	KUNIT_EXPECT_FALSE(test, may_be_scan(of_a_scan(0)));
	KUNIT_EXPECT_FALSE(test, may_be_scan(of_a_loop(1, PERIOD)));
	KUNIT_EXPECT_FALSE(test, may_be_scan(of_data_that_fits()));
}

static struct kunit_case engine_evidence_cases[] = {
	KUNIT_CASE(even_timing_makes_no_loop_of_code_that_fetches_new_pages),
	KUNIT_CASE(few_returns_in_order_must_be_evenly_timed),
	KUNIT_CASE(loop_is_borne_out_by_a_return_unless_it_mostly_fits),
	KUNIT_CASE(returns_in_reverse_do_not_bear_out_a_loop),
	KUNIT_CASE(order_takes_several_returns_and_ends_when_the_data_fits),
	KUNIT_CASE(order_makes_no_loop_of_code_that_often_hits),
	KUNIT_CASE(few_returns_make_no_loop_of_code_that_fetches_new_pages),
	KUNIT_CASE(old_hits_in_order_do_not_stand_in_for_returns),
	KUNIT_CASE(first_returns_are_remembered_through_a_long_pass),
	KUNIT_CASE(possible_scan_has_fetched_and_had_nothing_back),
	{}
};

static struct kunit_suite engine_evidence_suite = {
	.name = "amp_engine_evidence",
	.test_cases = engine_evidence_cases,
};
kunit_test_suite(engine_evidence_suite);
