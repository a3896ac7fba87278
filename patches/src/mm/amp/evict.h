/* SPDX-License-Identifier: GPL-2.0 */
/* Reclaims chosen folios from the tails of one memcg's file lists. */
#ifndef _MM_AMP_EVICT_H
#define _MM_AMP_EVICT_H

#include "state.h"

enum amp_victims {
	AMP_VICTIMS_DEMOTED,	/* or left by a scan, and not used since */
	AMP_VICTIMS_OLD,	/* not used since the last reset */
	AMP_VICTIMS_ANY,	/* of a memcg that nobody is using */
};

unsigned long amp_evict(struct amp_state *state, struct mem_cgroup *memcg, struct mem_cgroup *root,
			enum amp_victims victims, unsigned long wanted);

#endif /* _MM_AMP_EVICT_H */
