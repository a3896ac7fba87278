/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that the partitions know. A reset replaces it whole. */
#ifndef _MM_AMP_STATE_H
#define _MM_AMP_STATE_H

#include <linux/pagemap.h>
#include <linux/rcupdate.h>
#include <linux/spinlock.h>

#include "engine/engine.h"
#include "scope.h"
#include "tags.h"

#define AMP_RECENT_CALL_BITS	5
#define AMP_RECENT_HITS		32
#define AMP_UNFINISHED_READS	64

/**
 * struct amp_recent - what one CPU has just done; only ever a hint
 * @calls: Made a sampled fetch in a cgroup where we were not acting; 0 if none did.
 * @call_tags: The partition that each was booked to.
 * @hits: Sampled hits that were reported, each with the time of the last fetch.
 * @unfinished: Frames of leaving folios that were read only in part; a ring.
 * @next_unfinished: Its oldest entry.
 */
struct amp_recent {
	unsigned long calls[1 << AMP_RECENT_CALL_BITS];
	u16 call_tags[1 << AMP_RECENT_CALL_BITS];
	u64 hits[AMP_RECENT_HITS];
	unsigned long unfinished[AMP_UNFINISHED_READS];
	unsigned int next_unfinished;
};

/**
 * struct amp_state - the partitions between two resets
 * @tags: Every page's partition.
 * @engine: Decides.
 * @engine_bytes: Its size.
 * @secret: Keys the hashes, so that nobody can pick samples or make them collide.
 * @recent: Spares @lock and stack walks.
 * @scope: The cgroups that take part.
 * @lock: Serializes @engine. A leaf, taken inside the i_pages lock.
 * @unnamed_samples: Sampled fetches whose context could not be named without I/O.
 * @policy: What was loaded; constant.
 */
struct amp_state {
	struct amp_tags tags;
	struct amp_engine *engine;
	size_t engine_bytes;
	u64 secret;
	struct amp_recent __percpu *recent;
	struct amp_scope scope;
	spinlock_t lock ____cacheline_aligned_in_smp;
	atomic_t unnamed_samples;
	struct amp_policy policy ____cacheline_aligned_in_smp;
};

/* NULL when off. Hooks read it under RCU. */
extern struct amp_state __rcu *amp_state;

struct amp_state *amp_state_create(const struct amp_policy *policy,
				   void (*fail)(const char *cause), struct amp_refusal *refusal);
void amp_state_destroy(struct amp_state *state);

#endif /* _MM_AMP_STATE_H */
