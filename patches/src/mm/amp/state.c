// SPDX-License-Identifier: GPL-2.0
/* Turning the partitions on and off. */
#define pr_fmt(fmt) "amp: " fmt

#include <linux/amp.h>
#include <linux/init.h>
#include <linux/random.h>
#include <linux/workqueue.h>

#include "census.h"
#include "context.h"
#include "memory.h"
#include "state.h"

DEFINE_STATIC_KEY_FALSE(amp_partitions_key);
DEFINE_MUTEX(amp_state_mutex);
struct amp_state __rcu *amp_state __read_mostly;

static const char *fault;

static void free_state(struct amp_state *state)
{
	amp_scope_destroy(&state->scope);
	amp_tags_destroy(&state->tags);
	amp_free_percpu(AMP_MEMORY_SAMPLES, state->recent, sizeof(struct amp_recent));
	amp_free(AMP_MEMORY_SAMPLES, state->engine, state->engine_bytes);
	amp_free(AMP_MEMORY_POLICY, state, sizeof(*state));
}

static int fill_state(struct amp_state *state, struct amp_refusal *refusal)
{
	unsigned long memory_pages = totalram_pages();
	int error;

	error = amp_scope_init(&state->scope, &state->policy, refusal) ?:
		amp_tags_init(&state->tags);
	if (error)
		return error;

	spin_lock_init(&state->lock);
	state->secret = get_random_u64();
	state->recent = amp_alloc_percpu(AMP_MEMORY_SAMPLES, sizeof(struct amp_recent));
	state->engine_bytes = amp_engine_bytes(memory_pages);
	state->engine = amp_alloc(AMP_MEMORY_SAMPLES, state->engine_bytes, GFP_KERNEL);
	if (!state->recent || !state->engine)
		return -ENOMEM;

	amp_engine_init(state->engine, memory_pages, &state->policy);
	return amp_context_start();
}

static struct amp_state *new_state(const struct amp_policy *policy, struct amp_refusal *refusal)
{
	struct amp_state *state = amp_alloc(AMP_MEMORY_POLICY, sizeof(*state), GFP_KERNEL);
	int error;

	if (!state)
		return ERR_PTR(-ENOMEM);

	state->policy = *policy;
	error = fill_state(state, refusal);
	if (error) {
		free_state(state);
		return ERR_PTR(error);
	}
	return state;
}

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
		amp_context_stop();
		free_state(old);
	}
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
		state = new_state(policy, refusal);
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

static void turn_off(struct work_struct *work)
{
	guard(mutex)(&amp_state_mutex);
	if (amp_last_fault()) {
		pr_err("turned off: %s\n", amp_last_fault());
		install(NULL);
	}
}

static DECLARE_WORK(turn_off_work, turn_off);

void amp_fail(const char *cause)
{
	if (!cmpxchg(&fault, NULL, cause))
		schedule_work(&turn_off_work);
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
