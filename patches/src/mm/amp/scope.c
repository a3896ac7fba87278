// SPDX-License-Identifier: GPL-2.0
/* Which cgroups take part. */
#include <linux/cgroup.h>

#include "scope.h"

#ifdef CONFIG_MEMCG
static struct cgroup *get_cgroup(const char *path)
{
	struct cgroup *cgroup = cgroup_get_from_path(path);

	/* Without the memory controller it owns no page, and the rule would never apply. */
	if (!IS_ERR(cgroup) && !rcu_access_pointer(cgroup->subsys[memory_cgrp_id])) {
		cgroup_put(cgroup);
		return ERR_PTR(-EOPNOTSUPP);
	}
	return cgroup;
}

void amp_scope_destroy(struct amp_scope *scope)
{
	for (unsigned int i = 0; i < scope->nr_rules; i++)
		cgroup_put(scope->rules[i].cgroup);
}

/* The rule for the nearest ancestor decides. */
bool amp_scope_covers(const struct amp_scope *scope, struct mem_cgroup *memcg)
{
	bool covered = !scope->only_listed;
	int level = -1;

	for (unsigned int i = 0; memcg && i < scope->nr_rules; i++) {
		struct cgroup *cgroup = scope->rules[i].cgroup;

		if (cgroup->level > level && cgroup_is_descendant(memcg->css.cgroup, cgroup)) {
			level = cgroup->level;
			covered = !scope->rules[i].skip;
		}
	}
	return covered;
}
#else
static struct cgroup *get_cgroup(const char *path)
{
	return ERR_PTR(-EOPNOTSUPP);
}

void amp_scope_destroy(struct amp_scope *scope)
{
}

bool amp_scope_covers(const struct amp_scope *scope, struct mem_cgroup *memcg)
{
	return true;
}
#endif

/* After a failure, call amp_scope_destroy() all the same. */
int amp_scope_init(struct amp_scope *scope, const struct amp_policy *policy,
		   struct amp_refusal *refusal)
{
	for (unsigned int i = 0; i < policy->nr_cgroups; i++) {
		const struct amp_cgroup_rule *rule = &policy->cgroups[i];
		struct cgroup *cgroup = get_cgroup(rule->path);

		if (IS_ERR(cgroup)) {
			refusal->line = rule->line;
			strscpy(refusal->cause, PTR_ERR(cgroup) == -EOPNOTSUPP ?
				"the memory controller is not enabled for this cgroup" :
				"no such cgroup (its path starts at the root of cgroup v2)");
			return -EINVAL;
		}
		scope->rules[i].cgroup = cgroup;
		scope->rules[i].skip = rule->skip;
		scope->only_listed |= !rule->skip;
		scope->nr_rules++;
	}
	return 0;
}
