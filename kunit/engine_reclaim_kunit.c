// SPDX-License-Identifier: GPL-2.0
/* The model of stock reclaim, rule by rule. */
#include <kunit/test.h>

#include "../engine/model.h"

#define PAGES	9

struct lists {
	struct amp_model model;
	struct amp_samples samples;
	struct amp_sample page[1 + PAGES];	/* 0 stands for none */
};

static int lists_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct lists), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

/* Each page has been read once, from the first to the last. */
static struct lists *new_lists(struct kunit *test, enum amp_reclaim kind)
{
	struct lists *lists = memset(test->priv, 0, sizeof(*lists));

	lists->model = (struct amp_model){ .kind = kind, .inactive_ratio = 1 };
	lists->samples.table = lists->page;
	for (unsigned int page = 1; page <= PAGES; page++)
		amp_model_add(&lists->model, &lists->samples, &lists->page[page], false);
	return lists;
}

static void hit(struct lists *lists, unsigned int page, unsigned int times)
{
	while (times--)
		amp_model_hit(&lists->model, &lists->samples, &lists->page[page]);
}

static long victim(struct lists *lists)
{
	return (amp_model_victim(&lists->model, &lists->samples) ?: lists->page) - lists->page;
}

static bool is_active(struct lists *lists, unsigned int page)
{
	return lists->page[page].flags & AMP_SAMPLE_ACTIVE;
}

/* Returns whether it is then active. */
static bool refault(struct lists *lists, unsigned int page, bool written)
{
	amp_model_evict(&lists->model, &lists->samples, &lists->page[page]);
	amp_model_add(&lists->model, &lists->samples, &lists->page[page], written);
	return is_active(lists, page);
}

static void only_classic_lru_activates_a_refault_and_only_a_read(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, refault(new_lists(test, AMP_RECLAIM_CLASSIC), 1, false));
	KUNIT_EXPECT_FALSE(test, refault(new_lists(test, AMP_RECLAIM_CLASSIC), 1, true));
	KUNIT_EXPECT_FALSE(test, refault(new_lists(test, AMP_RECLAIM_MGLRU), 1, false));
}

static struct lists *after_a_hit(struct kunit *test, enum amp_reclaim kind, u16 flags)
{
	struct lists *lists = new_lists(test, kind);

	lists->page[1].flags = flags;
	hit(lists, 1, 1);
	return lists;
}

static void hit_saves_a_page_but_for_a_read_under_mglru(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, victim(after_a_hit(test, AMP_RECLAIM_PLAIN, 0)), 2);
	KUNIT_EXPECT_EQ(test, victim(after_a_hit(test, AMP_RECLAIM_MGLRU, 0)), 1);
	KUNIT_EXPECT_EQ(test, victim(after_a_hit(test, AMP_RECLAIM_MGLRU, AMP_SAMPLE_MAPPED)), 2);
	KUNIT_EXPECT_TRUE(test,
			  is_active(after_a_hit(test, AMP_RECLAIM_CLASSIC, AMP_SAMPLE_MAPPED), 1));
}

static void classic_lru_activates_a_written_page_at_its_second_read(struct kunit *test)
{
	struct lists *lists = new_lists(test, AMP_RECLAIM_CLASSIC);

	refault(lists, 1, true);
	hit(lists, 1, 1);
	KUNIT_EXPECT_FALSE(test, is_active(lists, 1));
	hit(lists, 1, 1);
	KUNIT_EXPECT_TRUE(test, is_active(lists, 1));
}

static void classic_lru_balances_its_lists_whatever_the_hits(struct kunit *test)
{
	struct lists *lists = new_lists(test, AMP_RECLAIM_CLASSIC);

	for (unsigned int page = 1; page <= PAGES; page++)
		hit(lists, page, 1);
	hit(lists, 1, 8);
	KUNIT_EXPECT_EQ(test, victim(lists), 1);
	KUNIT_EXPECT_EQ(test, lists->model.active.length, PAGES / 2);
}

static void deactivation_that_is_owed_may_find_no_active_page(struct kunit *test)
{
	struct lists *lists = new_lists(test, AMP_RECLAIM_CLASSIC);

	refault(lists, 2, false);
	amp_model_demote(&lists->model, &lists->samples, &lists->page[2]);
	KUNIT_EXPECT_EQ(test, victim(lists), 2);
}

static void mglru_ages_what_it_protected_once_little_else_is_left(struct kunit *test)
{
	struct lists *lists = new_lists(test, AMP_RECLAIM_MGLRU);

	for (unsigned int page = 1; page < PAGES - 1; page++)
		hit(lists, page, 4);
	KUNIT_EXPECT_EQ(test, victim(lists), PAGES - 1);
	KUNIT_EXPECT_EQ(test, lists->model.active.length, 0);
}

static bool second_tier_is_protected(struct kunit *test, u32 refaults, u32 of_first_tier)
{
	struct lists *lists = after_a_hit(test, AMP_RECLAIM_MGLRU, 0);

	lists->model.tiers[0] = (struct amp_tier){ .reached = 100, .refaulted = of_first_tier };
	lists->model.tiers[1] = (struct amp_tier){ .reached = 100, .refaulted = refaults };
	return victim(lists) != 1;
}

static void mglru_protects_a_tier_that_refaults_twice_as_often(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, second_tier_is_protected(test, 25, 10));
	KUNIT_EXPECT_FALSE(test, second_tier_is_protected(test, 15, 10));
	KUNIT_EXPECT_FALSE(test, second_tier_is_protected(test, 1, 0));
}

static struct kunit_case engine_reclaim_cases[] = {
	KUNIT_CASE(only_classic_lru_activates_a_refault_and_only_a_read),
	KUNIT_CASE(hit_saves_a_page_but_for_a_read_under_mglru),
	KUNIT_CASE(classic_lru_activates_a_written_page_at_its_second_read),
	KUNIT_CASE(classic_lru_balances_its_lists_whatever_the_hits),
	KUNIT_CASE(deactivation_that_is_owed_may_find_no_active_page),
	KUNIT_CASE(mglru_ages_what_it_protected_once_little_else_is_left),
	KUNIT_CASE(mglru_protects_a_tier_that_refaults_twice_as_often),
	{}
};

static struct kunit_suite engine_reclaim_suite = {
	.name = "amp_engine_reclaim",
	.init = lists_init,
	.test_cases = engine_reclaim_cases,
};
kunit_test_suite(engine_reclaim_suite);
