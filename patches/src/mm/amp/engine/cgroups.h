/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Each cgroup's share of the cache that it is in, and its own score. */
#ifndef _MM_AMP_CGROUPS_H
#define _MM_AMP_CGROUPS_H

#include "cache.h"

#define AMP_CGROUP_WAYS		8
/* A sample outlives the entry that it names, so a name is a slot and its generation. */
#define AMP_MAX_CGROUPS		(1 << 14)

/* Counts are in samples. */
struct amp_cgroup {
	u64 id;			/* 0 in an unused slot */
	u32 handle;		/* by which the caller finds it */
	u16 name;
	u16 cache;		/* whose lock covers the entry */
	u32 resident;
	bool is_protected;	/* reclaim for its cache would spare it; set without the lock */
	u64 last_demotion;
	struct amp_saving saved;
	struct amp_guard guard;	/* so that it does not pay for its neighbours' wins */
};

struct amp_cgroups {
	struct amp_cgroup *slots;
	u32 size;
	bool (*is_gone)(u32 handle, u64 id);
};

struct amp_cgroup *amp_cgroup_find(const struct amp_cgroups *cgroups, u64 id);
struct amp_cgroup *amp_cgroup_get(struct amp_cgroups *cgroups, struct amp_cache *cache, u64 id,
				  u32 handle);
bool amp_cgroup_is_gone(const struct amp_cgroups *cgroups, const struct amp_cgroup *cgroup);

/* Returns NULL if it has been replaced. It may have moved to another cache. */
static inline struct amp_cgroup *amp_cgroup_by_name(const struct amp_cgroups *cgroups, u16 name)
{
	struct amp_cgroup *cgroup = &cgroups->slots[name % AMP_MAX_CGROUPS];

	return READ_ONCE(cgroup->name) == name ? cgroup : NULL;
}

#endif /* _MM_AMP_CGROUPS_H */
