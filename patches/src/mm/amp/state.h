/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that the partitions know. A reset replaces it whole. */
#ifndef _MM_AMP_STATE_H
#define _MM_AMP_STATE_H

#include <linux/pagemap.h>
#include <linux/rcupdate.h>
#include <linux/workqueue.h>

#include "engine/engine.h"
#include "limits.h"
#include "requests.h"
#include "scope.h"
#include "tags.h"

#define AMP_RECENT_CALL_BITS	5
#define AMP_UNFINISHED_READS	64

/* A request to bring the room under @limit up to @goal pages; see balance.c. */
struct amp_balance_work {
	struct work_struct work;
	struct amp_state *state;
	struct amp_limit *limit;
	unsigned long goal;
};

/**
 * struct amp_cpu - what one CPU has just done, which is only ever a hint, and its counts
 * @calls: Made a sampled fetch in a cgroup where we were not acting; 0 if none did.
 * @call_tags: The partition that each was booked to.
 * @runs: Pages that it added side by side.
 * @unfinished: Frames of leaving folios that were read only in part; a ring.
 * @next_unfinished: Its oldest entry.
 * @unnamed_samples: Sampled fetches whose context could not be named without I/O.
 * @evicted: Pages that we reclaimed ourselves.
 * @untagged: Pages that came into memory which was plugged in after the reset.
 * @balance: This CPU's work.
 */
struct amp_cpu {
	unsigned long calls[1 << AMP_RECENT_CALL_BITS];
	u16 call_tags[1 << AMP_RECENT_CALL_BITS];
	struct amp_runs runs;
	unsigned long unfinished[AMP_UNFINISHED_READS];
	unsigned int next_unfinished;
	unsigned int unnamed_samples;
	unsigned long evicted;
	unsigned long untagged;
	struct amp_balance_work balance;
};

/**
 * struct amp_state - the partitions between two resets
 * @tags: Every page's partition.
 * @engine: Decides.
 * @engine_bytes: Its size.
 * @secret: Keys the hashes, so that nobody can pick samples or make them collide.
 * @cpus: Spares stack walks and shared counters.
 * @readahead: What contexts use of it; NULL without CONFIG_AMP_READAHEAD.
 * @scope: The cgroups that take part.
 * @limits: Which cache each cgroup is in.
 * @policy: What was loaded; constant.
 */
struct amp_state {
	struct amp_tags tags;
	struct amp_engine *engine;
	size_t engine_bytes;
	u64 secret;
	struct amp_cpu __percpu *cpus;
	struct amp_readahead *readahead;
	struct amp_scope scope;
	struct amp_limits limits;
	struct amp_policy policy ____cacheline_aligned_in_smp;
};

/* NULL when off. Hooks read it under RCU. */
extern struct amp_state __rcu *amp_state;

struct amp_state *amp_state_create(const struct amp_policy *policy,
				   void (*fail)(const char *cause), struct amp_refusal *refusal);
void amp_state_destroy(struct amp_state *state);

#endif /* _MM_AMP_STATE_H */
