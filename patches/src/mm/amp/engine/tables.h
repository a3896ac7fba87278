/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* All that the engine knows, and how a user finds its place in that. */
#ifndef _MM_AMP_TABLES_H
#define _MM_AMP_TABLES_H

#include "cgroups.h"
#include "partitions.h"

/* The first cache is the whole machine's. */
struct amp_engine {
	struct amp_samples samples;
	struct amp_cgroups cgroups;
	struct amp_cache *caches;
	unsigned int nr_caches;
	unsigned int shift;	/* one page in 1 << shift is sampled */
	const struct amp_policy *policy;
	bool rule_matched[AMP_POLICY_MAX_RULES];
	struct amp_partitions partitions;
	atomic_long_t unmanaged;	/* sampled fetches for which some table had no room */
};

/* Who is using a page. */
struct amp_user {
	u64 context;		/* 0 if unknown */
	u64 cgroup;		/* that the page is charged to; never 0 */
	u32 handle;		/* the caller's own name for that cgroup */
	u64 file;
	const char *comm;	/* AMP_COMM_SIZE bytes, or NULL */
	u32 request_pages;	/* that came in together with this one; 0 if unknown */
	bool unseen;		/* it was cached before the engine started */
	bool hole;		/* it alone was read, and the pages that it stands for stay */
	bool mapped;
	bool writing;
};

size_t amp_engine_bytes(u64 memory_pages);
struct amp_engine *amp_engine_init(void *zeroed, u64 memory_pages, const struct amp_policy *policy,
				   bool (*cgroup_is_gone)(u32 handle, u64 id));

struct amp_partition *amp_engine_partition(struct amp_engine *engine, struct amp_cache *cache,
					   const struct amp_user *user);

/* These two return NULL for what has been replaced, or has left @cache. */
static inline struct amp_partition *amp_sample_partition(struct amp_engine *engine,
							 const struct amp_cache *cache,
							 const struct amp_sample *sample)
{
	return amp_partition_by_id(&engine->partitions, cache, sample->partition);
}

static inline struct amp_cgroup *amp_sample_cgroup(struct amp_engine *engine,
						   const struct amp_cache *cache,
						   const struct amp_sample *sample)
{
	struct amp_cgroup *cgroup = amp_cgroup_by_name(&engine->cgroups, sample->cgroup);

	return cgroup && READ_ONCE(cgroup->cache) == cache->index ? cgroup : NULL;
}

#endif /* _MM_AMP_TABLES_H */
