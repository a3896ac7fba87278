/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* All that the engine knows. Unless a field says otherwise, sizes are in samples. */
#ifndef _MM_AMP_TABLES_H
#define _MM_AMP_TABLES_H

#include "stock.h"
#include "value.h"

#define AMP_COMM_SIZE		16
/* Requests are counted in parts, since a page is often only a share of one. */
#define AMP_REQUEST_PARTS	(1 << 10)

/* Against stock reclaim; a negative figure is I/O that we caused. */
struct amp_saving {
	s64 reads;
	s64 request_parts;
	s64 writes;
};

struct amp_guard {
	s64 balance;
	u32 dearest;	/* of its latest losses */
	u32 mean;	/* of the same */
	u32 until;	/* an epoch */
	u32 strikes;
};

/**
 * struct amp_cache - the file pages that compete for one limit
 * @clock: Also read without the lock.
 * @bar: A page that is worth less may leave out of turn. Sweeps read it without the lock,
 *	as they do @at_stake, @starved and @fetcher.
 * @born: The epoch in which its limit came to it.
 * @progress: Of the present epoch.
 * @cached: Samples that are in memory.
 * @reused: Of those, the ones that have been used before.
 * @leftovers: Those that are yet to be found and given back; also lowered without the lock.
 * @evictions: Of samples, so far.
 * @unseen: What it holds beyond its samples.
 * @unreachable: Of that, what the last search found to be beyond its reach.
 * @candidates: Its samples that can be victims, in no order.
 * @demoted: Of those, the ones that are waiting for reclaim.
 * @at_stake: The proven value of what reclaim would lately have taken.
 * @least: The value of the cheapest candidate, at best.
 * @starved: Victims are not found in time.
 * @stands_back: Reclaim is weighing file pages against others, so it must see them as they are.
 * @allowance: Pages that sweeps may yet be asked for.
 * @undemoted: A bit for each of the latest evictions, set if it was reclaim's own choice.
 * @evicted_at: The epoch of the last.
 * @owed: Refaults that are to be left to reclaim; set without the lock.
 * @influence_ends: The epoch up to which our demotions may make a difference.
 * @fetcher: The ID of the record that last needed room.
 * @in_use: Set without the lock at any use of a sample; whoever watches it clears it.
 * @stock: What reclaim would hold without us.
 * @guard: For all of its cgroups.
 */
struct amp_cache {
	struct amp_clock clock;
	u64 bar;
	u32 born;
	u32 progress ____cacheline_aligned_in_smp;
	u32 cached;
	u32 reused;
	u32 leftovers;
	u32 evictions;
	u32 unseen;
	u32 unreachable;
	struct amp_queue candidates;
	u32 demoted;
	u64 at_stake;
	u64 least;
	bool starved;
	bool stands_back;
	u64 allowance;
	u16 undemoted;
	u32 evicted_at;
	u32 owed;
	u32 influence_ends;
	u32 fetcher;
	bool in_use;
	struct amp_stock stock;
	struct amp_guard guard;
};

/* One cgroup. Samples name it by its slot, so those of a dead one count for its successor. */
struct amp_account {
	u64 id;			/* 0 in an unused slot */
	u32 handle;		/* by which the caller finds the cgroup */
	u16 cache;
	bool is_protected;	/* reclaim would spare it; set without the lock */
	u32 cached;
	u32 backoffs;
	struct amp_saving saved;
	struct amp_saving *total;	/* of its service, or NULL; set without the lock */
	struct amp_guard guard;
};

enum amp_side {
	AMP_BEHIND,
	AMP_AHEAD,
	AMP_NR_SIDES
};

/**
 * struct amp_habit - how a context reads (window.c); hints, which no lock covers
 * @crowding: Its samples that left in vain, weighted, less those that it fetched.
 * @fetched_at: The epoch of the last of those.
 * @reach: Pages that are worth reading beside a miss, times %AMP_REACH_MEMORY.
 * @calm: Visits since one outgrew its window.
 * @filling: Misses in parts of a file that lose nothing, less the others.
 * @backoffs: How often those have given it back to Linux.
 * @faults: Its last miss was through a mapping.
 */
struct amp_habit {
	s32 crowding;
	u32 fetched_at;
	u32 reach[AMP_NR_SIDES];
	u32 calm;
	u32 filling;
	u32 backoffs;
	bool faults;
};

struct amp_readahead_counts {
	u64 used, wasted;
};

/* For the status alone. */
struct amp_record_counts {
	u64 fetched, near, far, returned, demoted;
	u32 period;
	struct amp_readahead_counts ahead;
};

/**
 * struct amp_record - one context in one cache; the status calls it a partition
 * @id: Changes when the record is dropped. The fields up to @credit are read without the lock.
 * @cache: Never NULL.
 * @context: Its name; 0 in an unused slot.
 * @rule: An enum amp_pattern, from the policy.
 * @has_used: A sample. Until then it may be code that only asks for readahead.
 * @gives_back: Its pages leave after their first use, even if there is room.
 * @request_parts: What a page of its own is of a request when it is read, in the mean.
 * @bar: For the pages that it uses first, if it is above the cache's.
 * @credit: Hits for which we still unmap what it has passed, to see the next ones.
 * @recycles: What it fetches leaves at its first use, whoever that is by.
 * @has_missed: So @request_parts is measured.
 * @verdict: An enum amp_pattern: its rule, or else the shape of that class's curve.
 * @cgroup: The ID of the one that it last brought in a page for.
 * @cached: Samples that are in memory.
 * @last_fetch: On the engine's count of them.
 * @unwanted: Its fetches, less the hits on them, weighted; also read without the lock.
 * @writer: The process that made the last of those.
 * @habit: For its windows.
 * @counts: Since the record was made.
 * @saved: Likewise.
 * @refetched: Likewise: samples that it fetched, and that had been used before.
 * @comm: Of the task that came first.
 * @classes: By history.
 */
struct amp_record {
	u32 id;
	struct amp_cache *cache;
	u64 context;
	u8 rule;
	bool has_used;
	bool gives_back;
	u32 request_parts;
	u64 bar;
	u32 credit;
	bool recycles ____cacheline_aligned_in_smp;
	bool has_missed;
	u8 verdict;
	u64 cgroup;
	u32 cached;
	u32 last_fetch;
	s32 unwanted;
	u32 writer;
	struct amp_habit habit;
	struct amp_record_counts counts;
	struct amp_saving saved;
	u64 refetched;
	char comm[AMP_COMM_SIZE];
	struct amp_class classes[AMP_NR_HISTORIES];
};

/**
 * struct amp_engine - starts as one block of zeroes, which holds the tables too
 * @shift: One page in 1 << @shift is a sample. The fields up to @prior are constant.
 * @record_mask: One less than there are records.
 * @nr_caches: The first is the machine's.
 * @nr_accounts: A multiple of the ways.
 * @nr_ghosts: The same for a group of pages.
 * @records: By the low bits of their IDs.
 * @caches: Whose limit each stands for is the caller's business.
 * @accounts: By a hash of the cgroup's ID.
 * @ghosts: When evicted pages were last used. Only hints, which no lock covers.
 * @samples: Of all caches.
 * @policy: What was loaded.
 * @cgroup_is_gone: May be NULL.
 * @prior: The curve of a class that has no evidence.
 * @lock: Covers all the rest, tables included. Only samples take it, with interrupts off.
 * @fetches: Of samples.
 * @saved: In all.
 * @ahead: Likewise.
 * @backoffs: How often a guard was raised.
 * @given_back: Samples that left although there was room.
 * @unjudged: Samples on which the ledger could not tell what stock would have done.
 * @unmanaged: Samples for which some table had no room.
 * @replaced: Records that gave way to others.
 * @rule_matched: By the rule's place in the policy.
 */
struct amp_engine {
	unsigned int shift;
	u32 record_mask;
	u32 nr_caches;
	u32 nr_accounts;
	u32 nr_ghosts;
	struct amp_record *records;
	struct amp_cache *caches;
	struct amp_account *accounts;
	u32 *ghosts;
	struct amp_samples samples;
	const struct amp_policy *policy;
	bool (*cgroup_is_gone)(u32 handle, u64 id);
	struct amp_curve prior;

	spinlock_t lock ____cacheline_aligned_in_smp;
	u32 fetches;
	struct amp_saving saved;
	struct amp_readahead_counts ahead;
	u64 backoffs;
	u64 given_back;
	u64 unjudged;
	u64 unmanaged;
	u64 replaced;
	bool rule_matched[AMP_POLICY_MAX_RULES];
};

/* The cgroup that a page is charged to. Its @id is never 0. */
struct amp_cgroup {
	u64 id;
	u32 handle;
};

size_t amp_engine_bytes(u64 memory_pages);
struct amp_engine *amp_engine_init(void *zeroed, u64 memory_pages, const struct amp_policy *policy,
				   bool (*cgroup_is_gone)(u32 handle, u64 id));

/* These take the lock if they need it. */
u32 amp_record_get(struct amp_engine *engine, struct amp_cache *cache, u64 context,
		   u64 cgroup, const char *comm);
void amp_records_drop(struct amp_engine *engine, struct amp_cache *cache);

struct amp_account *amp_account_find(const struct amp_engine *engine, u64 id);
struct amp_account *amp_account_get(struct amp_engine *engine, struct amp_cache *cache,
				    struct amp_cgroup cgroup);

/* Returns NULL if it has been dropped. Without the lock, that can happen just after. */
static inline struct amp_record *amp_record_by_id(const struct amp_engine *engine, u32 id)
{
	struct amp_record *record = &engine->records[id & engine->record_mask];

	return READ_ONCE(record->id) == id ? record : NULL;
}

/* Needs no lock. */
static inline u32 amp_record_now(const struct amp_record *record)
{
	return READ_ONCE(READ_ONCE(record->cache)->clock.now);
}

static inline enum amp_pattern amp_first_verdict(enum amp_pattern rule)
{
	return rule == AMP_PATTERN_AUTO ? AMP_PATTERN_DEFAULT : rule;
}

static inline bool amp_cache_is_influenced(const struct amp_cache *cache)
{
	return (s32)(cache->influence_ends - cache->clock.now) > 0;
}

static inline u32 amp_epoch_samples(const struct amp_cache *cache)
{
	return max_t(u32, READ_ONCE(cache->clock.capacity) / AMP_EPOCHS, AMP_FEW_SAMPLES);
}

/* Each time that Linux's windows prove better, it takes twice the evidence to leave them. */
static inline s32 amp_least_crowding(const struct amp_record *record)
{
	return -(s32)(amp_epoch_samples(READ_ONCE(record->cache)) / 2
		      << min_t(u32, READ_ONCE(record->habit.backoffs), AMP_MAX_DOUBLINGS));
}

static inline bool amp_has_wasted(const struct amp_record *record)
{
	return READ_ONCE(record->counts.ahead.wasted) > READ_ONCE(record->counts.ahead.used) / 2;
}

static inline u32 amp_epochs_since_fetch(const struct amp_record *record)
{
	return amp_record_now(record) - READ_ONCE(record->habit.fetched_at);
}

static inline bool amp_fetches_often(const struct amp_record *record)
{
	return amp_epochs_since_fetch(record) <= 2 * AMP_LATELY_EPOCHS;
}

/* Code that has rested for a turnover starts cold, whatever became of its pages meanwhile. */
static inline bool amp_habit_is_short_of_room(const struct amp_record *record)
{
	return READ_ONCE(record->habit.crowding) > 0 && amp_epochs_since_fetch(record) < AMP_EPOCHS;
}

/* Of moving a page that is so many parts of its request. */
static inline u32 amp_page_cost(u32 request_parts)
{
	return AMP_REQUEST_PARTS / AMP_REQUEST_PAGES + request_parts;
}

static inline void amp_saving_add(struct amp_saving *sum, const struct amp_saving *more)
{
	sum->reads += more->reads;
	sum->request_parts += more->request_parts;
	sum->writes += more->writes;
}

#endif /* _MM_AMP_TABLES_H */
