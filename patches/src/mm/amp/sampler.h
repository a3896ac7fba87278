/* SPDX-License-Identifier: GPL-2.0 */
/* The way from folios to the engine. All of it needs rcu_read_lock(). */
#ifndef _MM_AMP_SAMPLER_H
#define _MM_AMP_SAMPLER_H

#include "partition.h"

/* The one sampled page in the group of @index. */
static inline pgoff_t amp_sample_near(const struct amp_state *state, const struct inode *inode,
				      pgoff_t index)
{
	return amp_sampled_index(inode->i_ino ^ state->secret, index, state->engine->shift);
}

u32 amp_page_key(const struct amp_state *state, struct folio *folio, unsigned long page);
struct amp_user amp_user_of(const struct amp_state *state, const struct amp_use *use,
			    struct mem_cgroup *memcg);
bool amp_report_hit(struct amp_state *state, const struct inode *inode, pgoff_t index, bool mapped);
void amp_report_use(struct amp_state *state, const struct amp_use *use, unsigned long page);
void amp_report_clean(struct amp_state *state, struct folio *folio, long page);
void amp_report_move(struct amp_state *state, struct folio *new, long page);
void amp_report_removal(struct amp_state *state, struct folio *folio, long page, bool reclaimed);
bool amp_is_acting(struct amp_state *state, struct folio *folio);

#endif /* _MM_AMP_SAMPLER_H */
