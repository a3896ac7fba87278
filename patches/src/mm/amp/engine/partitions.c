// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The table of partitions: fixed in size, searched without a lock. */
#include "../portable.h"
#include "partitions.h"

/* The clock is shared by all caches, so it ticks seldom. */
#define FETCHES_PER_TICK	256
/* A partition loses half its standing for each so many ticks that it sits out. */
#define HALF_LIFE	64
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

struct amp_partition *amp_partition_find(struct amp_partitions *partitions, u64 context,
					 u64 cgroup)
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
	u32 halvings = (READ_ONCE(partitions->clock) - partition->last_fetch) / HALF_LIFE;
	u32 earned = min_t(u32, partition->evidence.fetches, MAX_STANDING);

	if (!partition->context)
		return 0;
	if (partition->has_heir)
		return 1;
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
static unsigned int way_to_replace(const struct amp_partitions *partitions,
				   const struct amp_partition *set, u64 cgroup)
{
	bool has_share = ways_held(set, cgroup) >= FAIR_WAYS;
	unsigned int chosen = 0;
	u32 lowest = U32_MAX;

	for (unsigned int way = 0; way < AMP_PARTITION_WAYS; way++) {
		/* Other caches' partitions may be changing, which at worst makes a poor choice. */
		u32 rank = data_race(standing(partitions, &set[way]));

		if (rank < lowest && (!has_share || rank <= 1 || set[way].cgroup == cgroup)) {
			lowest = rank;
			chosen = way;
		}
	}
	return chosen;
}

static bool is_in(const struct amp_partition *partition, const struct amp_cache *cache)
{
	return READ_ONCE(partition->cache) == cache->index &&
	       partition->cache_generation == cache->generation;
}

/* Evidence holds for one size of cache, and on one clock. */
static void start_afresh(struct amp_partition *partition, const struct amp_cache *cache)
{
	WRITE_ONCE(partition->demoting, false);
	partition->cache_generation = cache->generation;
	partition->has_heir = false;
	partition->gives_way = false;
	partition->tried = false;
	partition->verdict = amp_first_verdict(partition->rule);
	memset(&partition->evidence, 0, sizeof(partition->evidence));
	partition->worth = (struct amp_worth){};
}

/* For when another limit may have come to bind its cgroup. Fails if that cannot be done now. */
bool amp_partition_join(struct amp_partition *partition, struct amp_cache *cache)
{
	if (is_in(partition, cache))
		return true;
	if (!amp_cache_take_over(cache, &partition->cache))
		return false;
	start_afresh(partition, cache);
	return true;
}

/* Returns NULL if that cannot be done now. */
struct amp_partition *amp_partition_add(struct amp_partitions *partitions, struct amp_cache *cache,
					u64 context, u64 cgroup, enum amp_pattern rule)
{
	u64 key = partition_key(context, cgroup);
	unsigned int first = first_way(key);
	unsigned int slot = first + way_to_replace(partitions, &partitions->slots[first], cgroup);
	struct amp_partition *partition = &partitions->slots[slot];
	u16 generation;

	if (!amp_cache_take_over(cache, &partition->cache))
		return NULL;
	if (partition->context)
		atomic_long_inc(&partitions->replaced);

	generation = (partition->id / AMP_NR_PARTITIONS + 1) % AMP_PARTITION_GENERATIONS;
	WRITE_ONCE(partition->id, generation * AMP_NR_PARTITIONS + slot);
	partition->context = context;
	partition->cgroup = cgroup;
	partition->rule = rule;
	partition->last_fetch = READ_ONCE(partitions->clock);
	start_afresh(partition, cache);
	memset(&partition->counts, 0, sizeof(partition->counts));
	WRITE_ONCE(partitions->keys[slot], key);
	return partition;
}

static struct amp_partition *named(struct amp_partitions *partitions,
				   const struct amp_cache *cache, u16 id)
{
	struct amp_partition *partition = &partitions->slots[id % AMP_NR_PARTITIONS];

	lockdep_assert_held(&cache->lock);

	return is_in(partition, cache) && partition->context && partition->id == id ? partition :
										      NULL;
}

static u16 *latest_id(struct amp_partitions *partitions, const struct amp_cache *cache, u64 context)
{
	return &partitions->latest[(amp_mix(context, cache->index) >> 48) % AMP_NR_PARTITIONS];
}

/* The partition that @context got last in @cache, if that is still known. */
struct amp_partition *amp_partition_latest(struct amp_partitions *partitions,
					   const struct amp_cache *cache, u64 context)
{
	struct amp_partition *latest = named(partitions, cache,
					     READ_ONCE(*latest_id(partitions, cache, context)));

	return latest && latest->context == context ? latest : NULL;
}

/* The one in @cache that answers for @id: that partition itself, or its heir. */
struct amp_partition *amp_partition_by_id(struct amp_partitions *partitions,
					  const struct amp_cache *cache, u16 id)
{
	struct amp_partition *partition = named(partitions, cache, id);

	if (partition && partition->has_heir)
		return amp_partition_latest(partitions, cache, partition->context) ?: partition;
	return partition;
}

/*
 * Makes a new partition its context's latest. It starts from what @orphan had learned,
 * unless that is NULL. Live cgroups share no evidence, so none can mislead another.
 */
void amp_partition_succeed(struct amp_partitions *partitions, const struct amp_cache *cache,
			   struct amp_partition *heir, struct amp_partition *orphan)
{
	if (orphan) {
		heir->evidence = orphan->evidence;
		heir->dry_since = orphan->dry_since;
		heir->worth = orphan->worth;
		heir->verdict = orphan->verdict;
		heir->tried = orphan->tried;
		orphan->has_heir = true;
	}
	WRITE_ONCE(*latest_id(partitions, cache, heir->context), heir->id);
}

void amp_partition_fetched(struct amp_partitions *partitions, struct amp_cache *cache,
			   struct amp_partition *partition)
{
	u32 now = READ_ONCE(partitions->clock);

	if (++cache->fetches % FETCHES_PER_TICK == 0)
		WRITE_ONCE(partitions->clock, now + 1);
	partition->last_fetch = now;
	if (!partition->evidence.dry_run)
		partition->dry_since = cache->clock;
	partition->counts.fetched++;
}
