// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The engine's tables. They follow the machine's memory, and never grow after the start. */
#include "../portable.h"
#include "tables.h"

#define MIN_SHIFT		(5 - AMP_PAGE_ORDER)
#define BASE_SAMPLES		(1 << 15)
#define PAGES_PER_SAMPLE	24
#define MAX_SAMPLES		(1 << 26)
/* The longest loop that the table must be able to see, in times the memory. */
#define LONGEST_LOOP		5

#define BASE_CACHES		256
#define PAGES_PER_CACHE		(1 << (15 - AMP_PAGE_ORDER))
/* Twice as many as a busy machine has, so that few sets of them are full. */
#define CGROUPS_PER_CACHE	AMP_CGROUP_WAYS
#define MAX_CACHES		(AMP_MAX_CGROUPS / CGROUPS_PER_CACHE)
#define MACHINE_FILES		4096
#define CGROUP_FILES		64

/* A cache line on any machine. */
#define TABLE_ALIGNMENT		128

static_assert(AMP_NO_PARTITION < 1 << AMP_PARTITION_BITS, "a sample cannot name its partition");

static u32 nr_samples(u64 memory_pages)
{
	u32 wanted = min_t(u64, BASE_SAMPLES + (memory_pages << AMP_PAGE_ORDER) / PAGES_PER_SAMPLE,
			   MAX_SAMPLES);

	return ALIGN(wanted, AMP_SAMPLE_WAYS);
}

static u32 nr_caches(u64 memory_pages)
{
	return min_t(u64, BASE_CACHES + memory_pages / PAGES_PER_CACHE, MAX_CACHES);
}

/* Where each table starts, in bytes. */
struct layout {
	size_t caches, cgroups, files, samples, end;
};

static size_t after(size_t start, size_t bytes)
{
	return ALIGN(start + bytes, TABLE_ALIGNMENT);
}

static struct layout lay_out(u64 memory_pages)
{
	size_t caches = nr_caches(memory_pages);
	struct layout at;

	at.caches = after(0, sizeof(struct amp_engine));
	at.cgroups = after(at.caches, caches * sizeof(struct amp_cache));
	at.files = after(at.cgroups, caches * CGROUPS_PER_CACHE * sizeof(struct amp_cgroup));
	at.samples = after(at.files,
			   (MACHINE_FILES + (caches - 1) * CGROUP_FILES) * sizeof(struct amp_file));
	at.end = after(at.samples, amp_samples_bytes(nr_samples(memory_pages)));
	return at;
}

size_t amp_engine_bytes(u64 memory_pages)
{
	return lay_out(memory_pages).end;
}

static void init_caches(struct amp_engine *engine, struct amp_file *files)
{
	for (unsigned int i = 0; i < engine->nr_caches; i++) {
		struct amp_cache *cache = &engine->caches[i];
		u32 nr_files = i ? CGROUP_FILES : MACHINE_FILES;

		spin_lock_init(&cache->lock);
		cache->index = i;
		cache->observing = engine->policy->observe;
		cache->shift = engine->shift;
		cache->files = (struct amp_files){ .table = files, .mask = nr_files - 1 };
		files += nr_files;
	}
}

/**
 * amp_engine_init() - Set up an engine.
 * @zeroed: Memory of amp_engine_bytes().
 * @memory_pages: The size of the machine.
 * @policy: Must outlive the engine.
 * @cgroup_is_gone: Called under a cache's lock; NULL if cgroups never go.
 *
 * Return: the engine, which lies at @zeroed.
 */
struct amp_engine *amp_engine_init(void *zeroed, u64 memory_pages, const struct amp_policy *policy,
				   bool (*cgroup_is_gone)(u32 handle, u64 id))
{
	struct layout at = lay_out(memory_pages);
	struct amp_engine *engine = zeroed;
	u64 samples = nr_samples(memory_pages);

	engine->policy = policy;
	engine->shift = MIN_SHIFT;
	while (samples << engine->shift < LONGEST_LOOP * memory_pages)
		engine->shift++;

	engine->caches = zeroed + at.caches;
	engine->nr_caches = nr_caches(memory_pages);
	init_caches(engine, zeroed + at.files);
	engine->cgroups = (struct amp_cgroups){
		.slots = zeroed + at.cgroups,
		.size = engine->nr_caches * CGROUPS_PER_CACHE,
		.is_gone = cgroup_is_gone,
	};
	amp_samples_init(&engine->samples, zeroed + at.samples, samples);
	return engine;
}

/* The partition that @context last had in @cache, if its cgroup has been removed. */
static struct amp_partition *find_orphan(struct amp_engine *engine, struct amp_cache *cache,
					 u64 context)
{
	struct amp_partition *latest = amp_partition_latest(&engine->partitions, cache, context);
	const struct amp_cgroup *cgroup;

	if (!latest)
		return NULL;
	cgroup = amp_cgroup_find(&engine->cgroups, latest->cgroup);
	return !cgroup || amp_cgroup_is_gone(&engine->cgroups, cgroup) ? latest : NULL;
}

static struct amp_partition *add_partition(struct amp_engine *engine, struct amp_cache *cache,
					   const struct amp_user *user, enum amp_pattern rule)
{
	struct amp_partition *partition, *orphan;

	partition = amp_partition_add(&engine->partitions, cache, user->context, user->cgroup,
				      rule);
	if (!partition)
		return NULL;
	if (user->comm)
		memcpy(partition->comm, user->comm, AMP_COMM_SIZE - 1);
	orphan = find_orphan(engine, cache, user->context);
	amp_partition_succeed(&engine->partitions, cache, partition,
			      orphan == partition ? NULL : orphan);
	return partition;
}

/* Finds or adds @user's partition. Returns NULL for a context that is to be left alone. */
struct amp_partition *amp_engine_partition(struct amp_engine *engine, struct amp_cache *cache,
					   const struct amp_user *user)
{
	const struct amp_policy *policy = engine->policy;
	const struct amp_context_rule *rule;
	struct amp_partition *partition;

	lockdep_assert_held(&cache->lock);

	if (!user->context)
		return NULL;
	partition = amp_partition_find(&engine->partitions, user->context, user->cgroup);
	if (partition)
		return amp_partition_join(partition, cache) ? partition : NULL;

	rule = amp_policy_find(policy, user->context);
	if (rule)
		WRITE_ONCE(engine->rule_matched[rule - policy->rules], true);
	else if (policy->unlisted == AMP_PATTERN_DEFAULT)
		return NULL;
	return add_partition(engine, cache, user, rule ? rule->pattern : policy->unlisted);
}
