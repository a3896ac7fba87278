/* SPDX-License-Identifier: GPL-2.0 */
/* Gives back the pages that an idle sample stands for. */
#ifndef _MM_AMP_RELEASE_H
#define _MM_AMP_RELEASE_H

#include "state.h"

bool amp_release(struct amp_state *state, unsigned long pfn, u32 check, struct mem_cgroup **memcg);

#endif /* _MM_AMP_RELEASE_H */
