// SPDX-License-Identifier: GPL-2.0
/* What becomes of the live partitions when an invariant breaks, or a reload is killed. */

#include <kunit/test.h>
#include <linux/delay.h>
#include <linux/sched/signal.h>

#include "../control.h"

#define PATIENCE_MS	30000

static void switch_to(struct kunit *test, enum amp_mode mode)
{
	struct amp_policy *policy = kunit_kzalloc(test, sizeof(*policy), GFP_KERNEL);
	struct amp_refusal refusal = {};

	KUNIT_ASSERT_NOT_NULL(test, policy);
	policy->mode = mode;
	policy->unlisted = AMP_PATTERN_AUTO;
	KUNIT_ASSERT_EQ(test, amp_state_switch(policy, &refusal), 0);
}

static void a_broken_invariant_turns_amp_off(struct kunit *test)
{
	switch_to(test, AMP_MODE_AUTO);
	scoped_guard(mutex, &amp_state_mutex)
		while (!amp_last_fault())
			amp_tags_count(&amp_state_locked()->tags, amp_tag(1, 0, 0), -1);

	for (int waited = 0; rcu_access_pointer(amp_state) && waited < PATIENCE_MS; waited += 20)
		msleep(20);
	KUNIT_EXPECT_NULL(test, rcu_access_pointer(amp_state));
	KUNIT_EXPECT_STREQ(test, amp_last_fault() ?: "", "a partition's size fell below zero");

	switch_to(test, AMP_MODE_AUTO);
	KUNIT_EXPECT_NULL(test, amp_last_fault());
	switch_to(test, AMP_MODE_OFF);
}

static void a_killed_reload_changes_nothing(struct kunit *test)
{
	struct amp_policy *policy = kunit_kzalloc(test, sizeof(*policy), GFP_KERNEL);
	struct amp_refusal refusal = {};
	const void *before;
	int error;

	KUNIT_ASSERT_NOT_NULL(test, policy);
	switch_to(test, AMP_MODE_AUTO);
	before = rcu_access_pointer(amp_state);
	policy->mode = AMP_MODE_POLICY;

	allow_signal(SIGKILL);
	send_sig(SIGKILL, current, 1);
	error = amp_state_switch(policy, &refusal);
	flush_signals(current);
	KUNIT_EXPECT_EQ(test, error, -EINTR);
	KUNIT_EXPECT_PTR_EQ(test, (const void *)rcu_access_pointer(amp_state), before);
	switch_to(test, AMP_MODE_OFF);
}

static struct kunit_case state_cases[] = {
	KUNIT_CASE(a_broken_invariant_turns_amp_off),
	KUNIT_CASE(a_killed_reload_changes_nothing),
	{}
};

static struct kunit_suite state_suite = {
	.name = "amp_state",
	.test_cases = state_cases,
};
kunit_test_suite(state_suite);
