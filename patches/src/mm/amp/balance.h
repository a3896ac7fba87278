/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a shared cache just below its limit, at the expense of demoted pages. */
#ifndef _MM_AMP_BALANCE_H
#define _MM_AMP_BALANCE_H

#include "state.h"

void amp_balance_start(struct amp_state *state);
void amp_balance_stop(struct amp_state *state);

void amp_balance_add_donor(struct amp_limit *limit, struct mem_cgroup *memcg);
void amp_balance_check(struct amp_state *state, struct amp_limit *limit,
		       const struct amp_load *load, struct folio *folio, unsigned long readahead);

#endif /* _MM_AMP_BALANCE_H */
