/* SPDX-License-Identifier: GPL-2.0 */
/* Which cgroups take part. */
#ifndef _MM_AMP_SCOPE_H
#define _MM_AMP_SCOPE_H

#include <linux/memcontrol.h>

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

/* Takes NULL where there are no memory cgroups. */
bool amp_scope_covers(const struct amp_scope *scope, struct mem_cgroup *memcg);

#endif /* _MM_AMP_SCOPE_H */
