// SPDX-License-Identifier: GPL-2.0
/*
 * Which cgroups take part. A service gets a new cgroup each time that it starts, so a rule
 * is matched against the path of each memcg, and holds no cgroup.
 */
#include <linux/cgroup.h>

#include "scope.h"

#ifdef CONFIG_MEMCG
/* Returns -ENOENT for no cgroup, and -EOPNOTSUPP for one that can own no page. */
static int look_up(const struct amp_cgroup_rule *rule)
{
	struct cgroup *cgroup;
	bool has_memory;

	if (mem_cgroup_disabled() || !cgroup_subsys_on_dfl(memory_cgrp_subsys))
		return -EOPNOTSUPP;
	cgroup = cgroup_get_from_path(rule->path);
	if (IS_ERR(cgroup))
		return -ENOENT;
	has_memory = rcu_access_pointer(cgroup->subsys[memory_cgrp_id]);
	cgroup_put(cgroup);
	return has_memory ? 0 : -EOPNOTSUPP;
}

/* Returns the level of the ancestor of @memcg that has this @path, or -1. */
static int level_of(const char *path, struct mem_cgroup *memcg)
{
	struct cgroup *cgroup = memcg->css.cgroup;
	int level = 0;

	while (path[0] && path[1]) {
		size_t length = strcspn(++path, "/");
		const char *name;

		if (++level > cgroup->level)
			return -1;
		/* Version 2 renames no cgroup. */
		name = (__force const char *)READ_ONCE(cgroup->ancestors[level]->kn->name);
		if (strncmp(name, path, length) || name[length])
			return -1;
		path += length;
	}
	return level;
}
#else
static int look_up(const struct amp_cgroup_rule *rule)
{
	return -EOPNOTSUPP;
}

static int level_of(const char *path, struct mem_cgroup *memcg)
{
	return -1;
}
#endif

/* Refuses a rule that would be accepted and then not hold. */
int amp_scope_check(const struct amp_policy *policy, struct amp_refusal *refusal)
{
	for (unsigned int i = 0; i < policy->nr_cgroups; i++) {
		if (look_up(&policy->cgroups[i]) != -EOPNOTSUPP)
			continue;
		refusal->line = policy->cgroups[i].line;
		strscpy(refusal->cause, "the memory controller is not enabled for this cgroup");
		return -EINVAL;
	}
	return 0;
}

bool amp_rule_has_cgroup(const struct amp_cgroup_rule *rule)
{
	return !look_up(rule);
}

/* The rule for the nearest ancestor decides. */
bool amp_scope_covers(const struct amp_policy *policy, struct mem_cgroup *memcg)
{
	const struct amp_cgroup_rule *nearest = NULL;
	bool only_listed = false;
	int nearest_level = -1;

	for (unsigned int i = 0; memcg && i < policy->nr_cgroups; i++) {
		const struct amp_cgroup_rule *rule = &policy->cgroups[i];
		int level = level_of(rule->path, memcg);

		only_listed |= !rule->skip;
		if (level > nearest_level) {
			nearest_level = level;
			nearest = rule;
		}
	}
	return nearest ? !nearest->skip : !only_listed;
}
