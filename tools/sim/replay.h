/* SPDX-License-Identifier: BSD-3-Clause */
/* The loop that takes a cache through a batch of accesses. */
#ifndef AMP_SIM_REPLAY_H
#define AMP_SIM_REPLAY_H

#include "sim/policy.h"

#define REPLAY_PREFETCH_AHEAD 16

/* For a policy's replay(): with its own constant @policy, the calls below are inlined. */
static inline __attribute__((always_inline)) void
replay_batch(const struct sim_policy *policy, void *cache, const struct workload *workload,
	     const struct workload_batch *batch, uint32_t *missed, bool by_depth)
{
	for (size_t i = 0, count = batch->count; i < count; i++) {
		struct sim_access access = workload_access(workload, batch, i);
		size_t ahead = i + REPLAY_PREFETCH_AHEAD;

		if (policy->prefetch && ahead < count)
			policy->prefetch(cache, batch->first + ahead, batch->pages[ahead]);
		missed[i] =
			by_depth ? policy->depth(cache, &access) : !policy->access(cache, &access);
	}
}

#define DEFINE_REPLAY(name)                                                          \
	extern const struct sim_policy name##_policy;                                \
	static void __attribute__((flatten))                                         \
	name##_replay(void *cache, const struct workload *workload,                  \
		      const struct workload_batch *batch, uint32_t *missed)          \
	{                                                                            \
		replay_batch(&name##_policy, cache, workload, batch, missed, false); \
	}

#endif
