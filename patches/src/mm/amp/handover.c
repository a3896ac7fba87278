// SPDX-License-Identifier: GPL-2.0
/* From observing to acting, with all that was learned. */
#include "control.h"
#include "services.h"

/* Each kind of rule ends in the number of its line, which "observe" may have moved. */
#define SAME_RULES(one, other, kind) ({							\
	bool same = (one)->nr_##kind == (other)->nr_##kind;				\
											\
	for (unsigned int i = 0; same && i < (one)->nr_##kind; i++)			\
		same = !memcmp(&(one)->kind[i], &(other)->kind[i],			\
			       offsetof(typeof(*(one)->kind), line));			\
	same;										\
})

/* So far these were predictions. */
static void forget_savings(struct amp_engine *engine, struct amp_services *services)
{
	spin_lock(&services->lock);
	spin_lock_irq(&engine->lock);
	engine->saved = (struct amp_saving){};
	engine->ahead = (struct amp_readahead_counts){};
	for (u32 i = 0; i <= engine->record_mask; i++) {
		engine->records[i].saved = engine->saved;
		engine->records[i].refetched = 0;
	}
	for (u32 i = 0; i < engine->nr_accounts; i++)
		engine->accounts[i].saved = engine->saved;
	for (u32 i = 0; i < services->count; i++) {
		services->all[i].saved = engine->saved;
		services->all[i].observed = services->all[i].read;
		services->all[i].read = 0;
	}
	spin_unlock_irq(&engine->lock);
	services->read = 0;
	services->since = ktime_get_seconds();
	spin_unlock(&services->lock);
}

/* Returns false, and does nothing, unless @policy is the one that @state has been observing. */
bool amp_hand_over(struct amp_state *state, const struct amp_policy *policy)
{
	struct amp_engine *engine = state->engine;
	struct amp_policy *old = &state->policy;

	if (!old->observe || policy->observe || old->mode != policy->mode ||
	    old->unlisted != policy->unlisted || old->give_back != policy->give_back ||
	    amp_policy_names(old) != amp_policy_names(policy) ||
	    !SAME_RULES(old, policy, rules) || !SAME_RULES(old, policy, windows) ||
	    !SAME_RULES(old, policy, cgroups))
		return false;

	scoped_guard(spinlock_irqsave, &engine->lock)
		WRITE_ONCE(old->observe, false);
	for (u32 set = 0; set < engine->samples.nr_sets; set++) {
		amp_engine_start_acting(engine, set);
		cond_resched();
	}
	forget_savings(engine, state->services);
	return true;
}
