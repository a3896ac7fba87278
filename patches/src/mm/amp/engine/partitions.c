// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The tables of partitions and of their files: fixed in size, searched without a lock. */
#include "../portable.h"
#include "partitions.h"

/* A partition loses half its standing for each so many fetches that it sits out. */
#define HALF_LIFE	(1 << 14)
#define MAX_STANDING	(1 << 10)
#define FAIR_WAYS	2

/* Never 0. Mixed first, or names that differ only in their last bit would be one. */
static u64 partition_key(u64 context, u64 cgroup)
{
	return (context + cgroup * AMP_GOLDEN_RATIO) * AMP_GOLDEN_RATIO | 1;
}

static unsigned int first_way(u64 key)
{
	return (key >> 48) % (AMP_NR_PARTITIONS / AMP_PARTITION_WAYS) * AMP_PARTITION_WAYS;
}

struct amp_partition *amp_partition_find(struct amp_partitions *partitions, u64 context, u64 cgroup)
{
	u64 key = partition_key(context, cgroup);
	unsigned int first = first_way(key);

	for (unsigned int slot = first; slot < first + AMP_PARTITION_WAYS; slot++)
		if (READ_ONCE(partitions->keys[slot]) == key)
			return &partitions->slots[slot];
	return NULL;
}

/*
 * Standing is earned by reading from disk, so a flood of stacks that each appear
 * once only ever replaces its own kind.
 */
static u32 standing(const struct amp_partitions *partitions, const struct amp_partition *partition)
{
	u32 halvings = (partitions->clock - partition->last_fetch) / HALF_LIFE;
	u32 earned = min_t(u32, partition->evidence.fetches, MAX_STANDING);

	if (!partition->context)
		return 0;
	if (partition->rule != AMP_PATTERN_AUTO)
		earned = 2 * MAX_STANDING;
	return 1 + (halvings < 32 ? earned >> halvings : 0);
}

static unsigned int ways_held(const struct amp_partition *set, u64 cgroup)
{
	unsigned int held = 0;

	for (unsigned int way = 0; way < AMP_PARTITION_WAYS; way++)
		held += set[way].cgroup == cgroup;
	return held;
}

/* A cgroup with its share of a set replaces only its own partitions, or forgotten ones. */
static unsigned int way_to_replace(const struct amp_partitions *partitions, const struct amp_partition *set,
				   u64 cgroup)
{
	bool has_share = ways_held(set, cgroup) >= FAIR_WAYS;
	unsigned int chosen = 0;
	u32 lowest = U32_MAX;

	for (unsigned int way = 0; way < AMP_PARTITION_WAYS; way++) {
		u32 rank = standing(partitions, &set[way]);

		if (rank < lowest && (!has_share || rank <= 1 || set[way].cgroup == cgroup)) {
			lowest = rank;
			chosen = way;
		}
	}
	return chosen;
}

struct amp_partition *amp_partition_add(struct amp_partitions *partitions, u64 context, u64 cgroup,
				  enum amp_pattern rule)
{
	u64 key = partition_key(context, cgroup);
	unsigned int first = first_way(key);
	unsigned int slot = first + way_to_replace(partitions, &partitions->slots[first], cgroup);
	struct amp_partition *partition;
	u16 generation;

	partition = &partitions->slots[slot];
	generation = (partition->id / AMP_NR_PARTITIONS + 1) % AMP_PARTITION_GENERATIONS;
	WRITE_ONCE(partition->demoting, false);
	WRITE_ONCE(partition->id, generation * AMP_NR_PARTITIONS + slot);
	partition->context = context;
	partition->cgroup = cgroup;
	partition->rule = rule;
	partition->verdict = amp_first_verdict(rule);
	partition->last_fetch = partitions->clock;
	memset(&partition->evidence, 0, sizeof(partition->evidence));
	memset(&partition->counts, 0, sizeof(partition->counts));
	WRITE_ONCE(partitions->keys[slot], key);
	return partition;
}

struct amp_partition *amp_partition_by_id(struct amp_partitions *partitions, u16 id)
{
	struct amp_partition *partition = &partitions->slots[id % AMP_NR_PARTITIONS];

	return partition->context && partition->id == id ? partition : NULL;
}

static u32 file_key(const struct amp_partition *partition, u64 file)
{
	return amp_mix(file, READ_ONCE(partition->id)) >> 32;
}

struct amp_file *amp_file_find(struct amp_partitions *partitions, const struct amp_partition *partition,
			       u64 file)
{
	u32 key = file_key(partition, file);
	struct amp_file *entry = &partitions->files[key % AMP_NR_FILES];

	return READ_ONCE(entry->key) == key ? entry : NULL;
}

struct amp_file *amp_file_get(struct amp_partitions *partitions, const struct amp_partition *partition,
			      u64 file)
{
	u32 key = file_key(partition, file);
	struct amp_file *entry = &partitions->files[key % AMP_NR_FILES];

	if (entry->key != key) {
		WRITE_ONCE(entry->overrides, false);
		WRITE_ONCE(entry->key, key);
		memset(&entry->evidence, 0, sizeof(entry->evidence));
	}
	return entry;
}

struct amp_file *amp_file_by_id(struct amp_partitions *partitions, u16 id)
{
	struct amp_file *entry = &partitions->files[id % AMP_NR_FILES];

	return amp_file_id(entry) == id ? entry : NULL;
}
