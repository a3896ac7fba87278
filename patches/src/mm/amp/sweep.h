/* SPDX-License-Identifier: GPL-2.0 */
/* Searches of the LRU lists. Both sleep, and only a limit's own work may call them. */
#ifndef _MM_AMP_SWEEP_H
#define _MM_AMP_SWEEP_H

#include "state.h"

void amp_sweep(struct amp_limit *limit, struct mem_cgroup *root, unsigned long wanted,
	       bool unmap_only);
unsigned long amp_evict_demoted(struct amp_limit *limit, struct mem_cgroup *root,
				struct mem_cgroup *memcg, unsigned long wanted);

#endif /* _MM_AMP_SWEEP_H */
