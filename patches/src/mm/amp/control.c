// SPDX-License-Identifier: GPL-2.0
/* Turning the partitions on and off. */
#define pr_fmt(fmt) "amp: " fmt

#include <linux/amp.h>
#include <linux/init.h>
#include <linux/workqueue.h>

#include "backend.h"
#include "census.h"
#include "control.h"
#include "memory.h"
#include "rest.h"

/* Held for a whole switch or recount, which takes long on a large machine. */
static DEFINE_MUTEX(switch_mutex);
DEFINE_MUTEX(amp_state_mutex);

static const char *fault;

static struct amp_state *current_state(void)
{
	return rcu_dereference_protected(amp_state, lockdep_is_held(&switch_mutex));
}

static void install(struct amp_state *state)
{
	struct amp_state *old = current_state();

	lockdep_assert_held(&switch_mutex);

	/* Every hook must be live before the first tag is set, or a removal could be missed. */
	if (state)
		static_branch_enable(&amp_partitions_key);
	scoped_guard(mutex, &amp_state_mutex)
		rcu_assign_pointer(amp_state, state);
	if (!state)
		static_branch_disable(&amp_partitions_key);

	if (old) {
		synchronize_rcu();
		synchronize_srcu(&amp_state_srcu);
		amp_state_destroy(old);
		amp_detach(AMP_CLIENT_PARTITIONS);
	}
}

static void turn_off(struct work_struct *work)
{
	guard(mutex)(&switch_mutex);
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

static int check_windows(const struct amp_policy *policy, struct amp_refusal *refusal)
{
	for (unsigned int i = 0; !IS_ENABLED(CONFIG_AMP_READAHEAD) && i < policy->nr_windows; i++) {
		if (policy->windows[i].mode == AMP_WINDOW_MODE_STOCK)
			continue;
		refusal->line = policy->windows[i].line;
		strscpy(refusal->cause, "readahead needs a kernel with CONFIG_AMP_READAHEAD");
		return -EINVAL;
	}
	return 0;
}

static int prepare(const struct amp_policy *policy, struct amp_refusal *refusal)
{
	int error;

	if (policy->mode == AMP_MODE_POLICY && !policy->observe && current_state() &&
	    amp_free_loop_pages(current_state()))
		return -EINTR;
	amp_wake_hooks();
	error = amp_attach(AMP_CLIENT_PARTITIONS);
	if (error)
		strscpy(refusal->cause, amp_attach_refusal(AMP_CLIENT_PARTITIONS));
	return error;
}

static int start(const struct amp_policy *policy, struct amp_refusal *refusal)
{
	struct amp_state *state = amp_state_create(policy, fail, refusal);
	int error;

	if (IS_ERR(state))
		return PTR_ERR(state);
	error = prepare(policy, refusal);
	if (error) {
		amp_state_destroy(state);
		return error;
	}
	WRITE_ONCE(fault, NULL);
	install(state);
	return 0;
}

/**
 * amp_state_switch() - Reset the partitions, and start a policy or stop.
 * @policy: What to do from now on; it is copied.
 * @refusal: Receives the cause of a failure, after which the old policy stands.
 *
 * Context: Sleeps, and can be killed. The status can be read meanwhile.
 * Return: 0 or a negative error.
 */
int amp_state_switch(const struct amp_policy *policy, struct amp_refusal *refusal)
{
	int error = mutex_lock_killable(&switch_mutex);

	if (!error) {
		if (policy->mode == AMP_MODE_OFF)
			install(NULL);
		else if (!current_state() || amp_last_fault() ||
			 !amp_hand_over(current_state(), policy))
			error = check_windows(policy, refusal) ?: start(policy, refusal);
		mutex_unlock(&switch_mutex);
	}
	if (error == -ENOMEM)
		strscpy(refusal->cause, "not enough memory");
	else if (error == -EINTR)
		strscpy(refusal->cause, "the writer was killed");
	return error;
}

/* Checks the partitions' sizes against their pages. */
int amp_state_recount(struct amp_refusal *refusal)
{
	int error = mutex_lock_killable(&switch_mutex);

	if (error) {
		strscpy(refusal->cause, "the writer was killed");
		return error;
	}
	if (current_state())
		error = amp_recount(current_state(), refusal);
	mutex_unlock(&switch_mutex);
	return error;
}

const char *amp_last_fault(void)
{
	return READ_ONCE(fault);
}

#ifdef MODULE
/* Nobody may be able to start a policy any more. */
void amp_state_exit(void)
{
	scoped_guard(mutex, &switch_mutex)
		install(NULL);
	cancel_work_sync(&turn_off_work);
}
#else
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
#endif /* MODULE */
