/* SPDX-License-Identifier: GPL-2.0 */
/* Which pages of a file are samples, and their names in the engine. */
#ifndef _MM_AMP_KEYS_H
#define _MM_AMP_KEYS_H

#include "state.h"

static inline bool amp_is_sampled(const struct amp_state *state, const struct inode *inode,
				  pgoff_t index)
{
	return amp_index_is_sampled(inode->i_ino ^ state->secret, index, state->engine->shift);
}

/* The one sampled page in the group of @index. */
static inline pgoff_t amp_sample_near(const struct amp_state *state, const struct inode *inode,
				      pgoff_t index)
{
	return amp_sampled_index(inode->i_ino ^ state->secret, index, state->engine->shift);
}

/* The same after the inode has been reclaimed and read again. */
static inline u64 amp_file_key(const struct amp_state *state, const struct inode *inode)
{
	return (inode->i_ino ^ state->secret) * AMP_GOLDEN_RATIO +
	       ((u64)inode->i_generation << 32 | inode->i_sb->s_dev);
}

/* @folio must be locked or under writeback. */
static inline u64 amp_page_key(const struct amp_state *state, struct folio *folio,
			       unsigned long page)
{
	return amp_sample_key(amp_file_key(state, folio->mapping->host), folio->index + page);
}

#endif /* _MM_AMP_KEYS_H */
