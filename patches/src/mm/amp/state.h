/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that the partitions know. A reset replaces it whole. */
#ifndef _MM_AMP_STATE_H
#define _MM_AMP_STATE_H

#include <linux/mutex.h>
#include <linux/pagemap.h>
#include <linux/rcupdate.h>
#include <linux/spinlock.h>

#include "engine.h"
#include "scope.h"
#include "tags.h"

#define AMP_RECENT_HITS	32

/* Sampled hits that one CPU has reported, each with the time of the last fetch. */
struct amp_recent_hits {
	u64 entries[AMP_RECENT_HITS];
};

/**
 * struct amp_state - the partitions between two resets
 * @tags: Every page's partition.
 * @engine: Decides.
 * @engine_bytes: Its size.
 * @recent: Spares @lock when a sampled page is very hot.
 * @scope: The cgroups that take part.
 * @lock: Serializes @engine. A leaf, taken inside the i_pages lock.
 * @policy: What was loaded; constant.
 */
struct amp_state {
	struct amp_tags tags;
	struct amp_engine *engine;
	size_t engine_bytes;
	struct amp_recent_hits __percpu *recent;
	struct amp_scope scope;
	spinlock_t lock ____cacheline_aligned_in_smp;
	struct amp_policy policy ____cacheline_aligned_in_smp;
};

/* NULL when off. Hooks read it under RCU; amp_state_mutex keeps it in place. */
extern struct amp_state __rcu *amp_state;
extern struct mutex amp_state_mutex;

static inline struct amp_state *amp_state_locked(void)
{
	return rcu_dereference_protected(amp_state, lockdep_is_held(&amp_state_mutex));
}

int amp_state_switch(const struct amp_policy *policy, struct amp_refusal *refusal);
void amp_fail(const char *cause);
const char *amp_last_fault(void);

#endif /* _MM_AMP_STATE_H */
