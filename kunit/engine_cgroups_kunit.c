// SPDX-License-Identifier: GPL-2.0
/* What the engine decides as cgroups share a cache, come and go. */
#include "engine_model.h"

static void loop_is_found_when_each_pass_has_a_new_cgroup(struct kunit *test)
{
	struct model *model = test->priv;

	for (model->cgroup = FIRST_JOB; model->cgroup < FIRST_JOB + 10; model->cgroup++)
		loop(model, SCAN, 0, 400, 1);
	KUNIT_EXPECT_LE(test, model->misses, (400 + 9 * (400 - CACHE)) * 105 / 100);
}

static void loop_is_found_when_live_cgroups_take_turns(struct kunit *test)
{
	struct model *model = test->priv;

	for (unsigned int pass = 0; pass < 5; pass++) {
		model->cgroup = CGROUP + pass;
		loop(model, SCAN, 0, 400, 1);
	}
	KUNIT_EXPECT_LE(test, model->misses, (400 + 4 * (400 - CACHE)) * 105 / 100);
}

static enum amp_pattern verdict_after_a_scan_in(struct model *model, u64 scanner, u64 newcomer,
						u64 context)
{
	model->cgroup = scanner;
	loop(model, context, 0, 2 * CACHE, 1);
	for (unsigned int page = 0; page < 2 * CACHE; page++)
		if (!list_empty(&model->pages[page]))
			evict(model, page);
	model->cgroup = newcomer;
	touch(model, context, FILE_PAGES + newcomer);
	return partition_of(model, context)->verdict;
}

static void only_a_removed_cgroup_hands_its_evidence_on(struct kunit *test)
{
	struct model *model = test->priv;

	KUNIT_EXPECT_EQ(test, verdict_after_a_scan_in(model, FIRST_JOB, CGROUP, SCAN),
			AMP_PATTERN_ONESHOT);
	KUNIT_EXPECT_EQ(test, verdict_after_a_scan_in(model, CGROUP + 1, CGROUP + 2, LOOKUP),
			AMP_PATTERN_DEFAULT);
}

/* Returns the releases that a loop makes beside another cgroup's idle pages. */
static unsigned int releases_of_idle_pages(struct model *model, bool is_protected)
{
	struct amp_cgroup *idle;

	model->shared = true;
	loop(model, LOOKUP, FILE_PAGES, CACHE / 2, 1);
	idle = amp_cgroup_find(&model->engine->cgroups, model->cgroup);
	idle->is_protected = is_protected;
	/* As reclaim would spare them, were they active. */
	list_del_init(&model->lru);
	model->cgroup++;
	loop(model, SCAN, 0, 400, 4);
	return model->releases;
}

static void loop_takes_an_idle_neighbours_room(struct kunit *test)
{
	KUNIT_EXPECT_GE(test, releases_of_idle_pages(test->priv, false), CACHE / 2);
}

static void protected_pages_are_never_released(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, releases_of_idle_pages(test->priv, true), 0);
}

static void pages_of_a_context_pinned_default_are_never_released(struct kunit *test)
{
	struct model *model = test->priv;

	pin(model, LOOKUP, AMP_PATTERN_DEFAULT);
	model->policy.unlisted = AMP_PATTERN_AUTO;
	KUNIT_EXPECT_EQ(test, releases_of_idle_pages(model, false), 0);
}

static void cgroup_that_loses_stops_whatever_its_neighbour_wins(struct kunit *test)
{
	struct model *model = test->priv;
	struct amp_cgroup *loser;

	pin(model, SCAN, AMP_PATTERN_ONESHOT);
	for (unsigned int page = 0; page < CACHE; page++) {
		touch(model, SCAN, page);
		touch(model, SCAN, FILE_PAGES + page);
		evict(model, page);
		model->cache->guard.balance = CACHE / 2 * amp_page_cost(0);
		touch(model, LOOKUP, page);
	}
	loser = amp_cgroup_find(&model->engine->cgroups, CGROUP);
	KUNIT_EXPECT_EQ(test, model->cache->guard.backoffs, 0);
	KUNIT_EXPECT_GE(test, loser->guard.backoffs, 1);
	KUNIT_EXPECT_FALSE(test, partition_of(model, SCAN)->demoting);
}

static void only_a_successor_inherits_the_guard(struct kunit *test)
{
	struct model *model = test->priv;

	model->cache = &model->engine->caches[1];
	loop(model, SCAN, 0, 400, 2);
	model->cache->guard.resume_at = U64_MAX;
	while (!amp_engine_renew(model->engine, model->cache, true))
		;
	KUNIT_EXPECT_EQ(test, model->cache->resident, 0);
	KUNIT_EXPECT_TRUE(test, amp_guard_backing_off(&model->cache->guard, model->cache->clock));
	KUNIT_EXPECT_TRUE(test, amp_engine_renew(model->engine, model->cache, false));
	KUNIT_EXPECT_FALSE(test, amp_guard_backing_off(&model->cache->guard, model->cache->clock));
}

static void samples_follow_their_cgroup_to_another_cache(struct kunit *test)
{
	struct model *model = test->priv;
	struct amp_cache *first = model->cache;

	loop(model, SCAN, 0, 16, 1);
	model->cache = &model->engine->caches[1];
	touch(model, SCAN, 16);
	for (unsigned int page = 0; page < 16; page++)
		KUNIT_EXPECT_FALSE(test, amp_engine_hit(model->engine, key_of(page), false));
	KUNIT_EXPECT_EQ(test, first->resident, 0);
	KUNIT_EXPECT_EQ(test, model->cache->resident, 1);
}

static struct kunit_case engine_cgroups_cases[] = {
	KUNIT_CASE(loop_is_found_when_each_pass_has_a_new_cgroup),
	KUNIT_CASE(loop_is_found_when_live_cgroups_take_turns),
	KUNIT_CASE(only_a_removed_cgroup_hands_its_evidence_on),
	KUNIT_CASE(loop_takes_an_idle_neighbours_room),
	KUNIT_CASE(protected_pages_are_never_released),
	KUNIT_CASE(pages_of_a_context_pinned_default_are_never_released),
	KUNIT_CASE(cgroup_that_loses_stops_whatever_its_neighbour_wins),
	KUNIT_CASE(only_a_successor_inherits_the_guard),
	KUNIT_CASE(samples_follow_their_cgroup_to_another_cache),
	{}
};

static struct kunit_suite engine_cgroups_suite = {
	.name = "amp_engine_cgroups",
	.init = model_init,
	.exit = model_exit,
	.test_cases = engine_cgroups_cases,
};
kunit_test_suite(engine_cgroups_suite);
