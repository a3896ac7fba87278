/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A partition is one context in one cgroup: the same loop may fit in another. */
#ifndef _MM_AMP_PARTITIONS_H
#define _MM_AMP_PARTITIONS_H

#include "cache.h"

#define AMP_NR_PARTITIONS		2048
#define AMP_PARTITION_WAYS		8

/*
 * Samples and page tags outlive the partition that they name, so a name is a slot
 * and the slot's generation. After a wrap, leftovers count for the newcomer.
 */
#define AMP_PARTITION_GENERATIONS	3
#define AMP_NR_PARTITION_IDS	(AMP_NR_PARTITIONS * AMP_PARTITION_GENERATIONS)
#define AMP_NO_PARTITION		AMP_NR_PARTITION_IDS

#define AMP_COMM_SIZE		16

/* In samples. */
struct amp_partition_counts {
	u64 fetched;
	u64 near;
	u64 far;
	u64 returned;
	u64 demoted;
	struct amp_saving saved;
};

/* The lock of @cache covers it. */
struct amp_partition {
	u64 context;
	u64 cgroup;
	u16 id;
	u16 cache;
	u16 cache_generation;
	bool has_heir;	/* its cgroup is gone, and another has taken up its evidence */
	u8 rule;	/* enum amp_pattern, from the policy */
	u8 verdict;	/* enum amp_pattern */
	bool gives_way;	/* its pages stay only where room is found for them */
	bool demoting;	/* read without the lock */
	bool tried;	/* its pages have been demoted though they had no pattern */
	u32 dry_since;	/* its first fetch since a reuse, on the cache's clock */
	u32 last_fetch;	/* on the table's clock */
	struct amp_evidence evidence;
	struct amp_worth worth;
	struct amp_partition_counts counts;
	char comm[AMP_COMM_SIZE];
};

struct amp_partitions {
	u64 keys[AMP_NR_PARTITIONS];	/* apart, so that a set is one cache line */
	struct amp_partition slots[AMP_NR_PARTITIONS];
	u16 latest[AMP_NR_PARTITIONS];	/* by context and cache: the one that came last */
	u32 clock ____cacheline_aligned_in_smp;
	atomic_long_t replaced;
};

struct amp_partition *amp_partition_find(struct amp_partitions *partitions, u64 context,
					 u64 cgroup);
struct amp_partition *amp_partition_add(struct amp_partitions *partitions, struct amp_cache *cache,
					u64 context, u64 cgroup, enum amp_pattern rule);
bool amp_partition_join(struct amp_partition *partition, struct amp_cache *cache);
struct amp_partition *amp_partition_by_id(struct amp_partitions *partitions,
					  const struct amp_cache *cache, u16 id);
struct amp_partition *amp_partition_latest(struct amp_partitions *partitions,
					   const struct amp_cache *cache, u64 context);
void amp_partition_succeed(struct amp_partitions *partitions, const struct amp_cache *cache,
			   struct amp_partition *heir, struct amp_partition *orphan);
void amp_partition_fetched(struct amp_partitions *partitions, struct amp_cache *cache,
			   struct amp_partition *partition);

static inline enum amp_pattern amp_first_verdict(enum amp_pattern rule)
{
	return rule == AMP_PATTERN_AUTO ? AMP_PATTERN_DEFAULT : rule;
}

#endif /* _MM_AMP_PARTITIONS_H */
