/* SPDX-License-Identifier: GPL-2.0 */
/* Which cgroups take part. */
#ifndef _MM_AMP_SCOPE_H
#define _MM_AMP_SCOPE_H

#include <linux/memcontrol.h>

#include "engine/policy.h"

/* These two sleep. */
int amp_scope_check(const struct amp_policy *policy, struct amp_refusal *refusal);
bool amp_rule_has_cgroup(const struct amp_cgroup_rule *rule);

/* Needs rcu_read_lock(). Takes NULL where there are no memory cgroups. */
bool amp_scope_covers(const struct amp_policy *policy, struct mem_cgroup *memcg);

#endif /* _MM_AMP_SCOPE_H */
