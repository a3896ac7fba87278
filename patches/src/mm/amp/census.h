/* SPDX-License-Identifier: GPL-2.0 */
/* Walks over every page that is in a partition. They sleep, and can be killed. */
#ifndef _MM_AMP_CENSUS_H
#define _MM_AMP_CENSUS_H

#include "state.h"

int amp_free_loop_pages(struct amp_state *state);
int amp_recount(struct amp_state *state, struct amp_refusal *refusal);

#endif /* _MM_AMP_CENSUS_H */
