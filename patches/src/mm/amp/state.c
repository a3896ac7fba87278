// SPDX-License-Identifier: GPL-2.0
/* Makes and frees what the partitions know between two resets. */
#include <linux/amp.h>
#include <linux/moduleparam.h>
#include <linux/random.h>
#include <linux/sched/isolation.h>

#include "backend.h"
#include "balance.h"
#include "compat.h"
#include "context/context.h"
#include "memory.h"
#include "readahead.h"
#include "services.h"

struct amp_state __rcu *amp_state __read_mostly;
DEFINE_SRCU(amp_state_srcu);
DEFINE_STATIC_KEY_FALSE(amp_partitions_key);
EXPORT_SYMBOL_GPL(amp_partitions_key);

/* For tests and benchmarks: unless it is 0, every reset samples the same pages. */
static unsigned long fixed_secret;
module_param_named(secret, fixed_secret, ulong, 0600);

static void free_state(struct amp_state *state)
{
	if (state->workqueue)
		destroy_workqueue(state->workqueue);
	amp_readahead_destroy(state);
	amp_services_destroy(state->services);
	amp_limits_destroy(&state->limits);
	amp_tags_destroy(&state->tags);
	amp_free_percpu(AMP_MEMORY_SAMPLES, state->cpus, sizeof(struct amp_cpu));
	amp_free(AMP_MEMORY_SAMPLES, state->engine, state->engine_bytes);
	amp_free(AMP_MEMORY_POLICY, state, sizeof(*state));
}

static int fill_state(struct amp_state *state, void (*fail)(const char *cause),
		      struct amp_refusal *refusal)
{
	unsigned long memory_pages = totalram_pages();
	int error;

	error = amp_scope_check(&state->policy, refusal) ?: amp_tags_init(&state->tags, fail);
	if (error)
		return error;

	state->secret = READ_ONCE(fixed_secret) ?: get_random_u64();
	state->cpus = amp_alloc_percpu(AMP_MEMORY_SAMPLES, sizeof(struct amp_cpu));
	state->engine_bytes = amp_engine_bytes(memory_pages);
	state->engine = amp_alloc(AMP_MEMORY_SAMPLES, state->engine_bytes, GFP_KERNEL);
	state->workqueue = alloc_workqueue("amp", AMP_WQ_PERCPU | WQ_HIGHPRI, 0);
	if (!state->cpus || !state->engine || !state->workqueue)
		return -ENOMEM;

	amp_engine_init(state->engine, memory_pages, &state->policy, amp_memcg_is_gone);
	error = amp_limits_init(&state->limits, state->engine) ?: amp_readahead_init(state) ?:
		amp_services_init(state);
	if (error)
		return error;

	amp_passed_init(state);
	amp_balance_init(state);
	state->names_stacks = amp_policy_names(&state->policy) == AMP_NAMES_STACKS;
	return state->names_stacks ? amp_context_start() : 0;
}

/* @fail is called, in any context, if an invariant breaks. Returns an ERR_PTR() on failure. */
struct amp_state *amp_state_create(const struct amp_policy *policy,
				   void (*fail)(const char *cause), struct amp_refusal *refusal)
{
	struct amp_state *state = amp_alloc(AMP_MEMORY_POLICY, sizeof(*state), GFP_KERNEL);
	int error;

	if (!state)
		return ERR_PTR(-ENOMEM);

	state->policy = *policy;
	error = fill_state(state, fail, refusal);
	if (error) {
		free_state(state);
		return ERR_PTR(error);
	}
	return state;
}

/* No hook may be using @state any more. */
void amp_state_destroy(struct amp_state *state)
{
	if (state->names_stacks)
		amp_context_stop();
	amp_balance_stop(state);
	free_state(state);
}

/*
 * On the caller's CPU, unless that is isolated. The worker then holds up the reader that
 * needs it, which would otherwise outrun it and leave the choice of victims to reclaim.
 */
void amp_queue_work(struct amp_state *state, struct work_struct *work)
{
	int cpu = get_cpu();

	if (!housekeeping_cpu(cpu, HK_TYPE_WQ))
		cpu = housekeeping_any_cpu(HK_TYPE_WQ);
	else if (!housekeeping_cpu(cpu, HK_TYPE_DOMAIN))
		cpu = housekeeping_any_cpu(HK_TYPE_DOMAIN);
	queue_work_on(cpu, state->workqueue, work);
	put_cpu();
}
