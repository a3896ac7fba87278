/* SPDX-License-Identifier: GPL-2.0 */
/* Which cgroups take part, and what they hold. */
#ifndef _MM_AMP_SCOPE_H
#define _MM_AMP_SCOPE_H

#include <linux/memcontrol.h>

#include "engine/cache.h"
#include "engine/policy.h"

struct amp_scope {
	unsigned int nr_rules;
	bool only_listed;
	struct {
		struct cgroup *cgroup;
		bool skip;
	} rules[AMP_POLICY_MAX_CGROUPS];
};

int amp_scope_init(struct amp_scope *scope, const struct amp_policy *policy,
		   struct amp_refusal *refusal);
void amp_scope_destroy(struct amp_scope *scope);

/* These take NULL where there are no memory cgroups, and need rcu_read_lock(). */
bool amp_scope_covers(const struct amp_scope *scope, struct mem_cgroup *memcg);
void amp_cgroup_load(struct mem_cgroup *memcg, unsigned int shift, struct amp_load *load);

static inline u64 amp_cgroup_id(struct mem_cgroup *memcg)
{
#ifdef CONFIG_MEMCG
	if (memcg)
		return cgroup_id(memcg->css.cgroup);
#endif
	return 1;
}

#endif /* _MM_AMP_SCOPE_H */
