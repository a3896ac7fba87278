/* SPDX-License-Identifier: GPL-2.0 */
/* Counts what a shared cache holds, which no counter of the kernel's says in time. */
#ifndef _MM_AMP_SURVEY_H
#define _MM_AMP_SURVEY_H

#include "state.h"

void amp_survey(struct amp_state *state, struct amp_limit *limit, struct mem_cgroup *root);

static inline bool amp_survey_is_due(const struct amp_limit *limit)
{
	return (s32)(READ_ONCE(limit->cache->fetches) - READ_ONCE(limit->next_survey)) >= 0;
}

#endif /* _MM_AMP_SURVEY_H */
