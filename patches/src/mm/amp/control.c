// SPDX-License-Identifier: GPL-2.0
/* Turning the partitions on and off. */
#define pr_fmt(fmt) "amp: " fmt

#include <linux/amp.h>
#include <linux/init.h>
#include <linux/workqueue.h>

#include "census.h"
#include "control.h"
#include "memory.h"

DEFINE_MUTEX(amp_state_mutex);

static const char *fault;

static void install(struct amp_state *state)
{
	struct amp_state *old = amp_state_locked();

	/* Every hook must be live before the first tag is set, or a removal could be missed. */
	if (state)
		static_branch_enable(&amp_partitions_key);
	rcu_assign_pointer(amp_state, state);
	if (!state)
		static_branch_disable(&amp_partitions_key);

	if (old) {
		synchronize_rcu();
		amp_state_destroy(old);
	}
}

static void turn_off(struct work_struct *work)
{
	guard(mutex)(&amp_state_mutex);
	if (amp_last_fault()) {
		pr_err("turned off: %s\n", amp_last_fault());
		install(NULL);
	}
}

static DECLARE_WORK(turn_off_work, turn_off);

/* An invariant is broken: go back to stock behaviour. */
static void fail(const char *cause)
{
	if (!cmpxchg(&fault, NULL, cause))
		schedule_work(&turn_off_work);
}

/**
 * amp_state_switch() - Reset the partitions, and start a policy or stop.
 * @policy: What to do from now on; it is copied.
 * @refusal: Receives the cause of a failure, after which nothing has changed.
 *
 * Return: 0 or a negative error.
 */
int amp_state_switch(const struct amp_policy *policy, struct amp_refusal *refusal)
{
	struct amp_state *state = NULL;

	guard(mutex)(&amp_state_mutex);
	if (policy->mode != AMP_MODE_OFF) {
		state = amp_state_create(policy, fail, refusal);
		if (PTR_ERR(state) == -ENOMEM)
			strscpy(refusal->cause, "not enough memory");
		if (IS_ERR(state))
			return PTR_ERR(state);
		WRITE_ONCE(fault, NULL);
	}

	if (policy->mode == AMP_MODE_POLICY && !policy->observe && amp_state_locked())
		amp_free_loop_pages(amp_state_locked());
	install(state);
	return 0;
}

const char *amp_last_fault(void)
{
	return READ_ONCE(fault);
}

static bool auto_at_boot __initdata;

static int __init parse_boot_option(char *value)
{
	auto_at_boot = !strcmp(value, "auto");
	if (!auto_at_boot && strcmp(value, "off"))
		pr_warn("amp=%s is neither auto nor off\n", value);
	return 1;
}
__setup("amp=", parse_boot_option);

static int __init start_at_boot(void)
{
	struct amp_refusal refusal = {};
	struct amp_policy *policy;
	int error;

	if (!auto_at_boot)
		return 0;

	policy = amp_alloc(AMP_MEMORY_POLICY, sizeof(*policy), GFP_KERNEL);
	if (!policy)
		return -ENOMEM;
	policy->mode = AMP_MODE_AUTO;
	policy->unlisted = AMP_PATTERN_AUTO;
	error = amp_state_switch(policy, &refusal);
	if (error)
		pr_warn("amp=auto failed: %s\n", refusal.cause);
	amp_free(AMP_MEMORY_POLICY, policy, sizeof(*policy));
	return error;
}
late_initcall_sync(start_at_boot);
