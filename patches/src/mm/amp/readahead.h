/* SPDX-License-Identifier: GPL-2.0 */
/* All that the core asks of readahead.c, which is an option. */
#ifndef _MM_AMP_READAHEAD_H
#define _MM_AMP_READAHEAD_H

#include "state.h"

#ifdef CONFIG_AMP_READAHEAD

int amp_readahead_init(struct amp_state *state);
void amp_readahead_destroy(struct amp_state *state);
/* Whether a page that the current task is adding was asked for by nobody. */
bool amp_is_read_ahead(struct amp_state *state, struct amp_page page);
/* Whether its fault is in a record of several pages, and so it will soon be done with them. */
bool amp_is_in_record(struct amp_state *state, struct amp_page page);
/* The most that a stream of @record gets at a time, where Linux would give it @stock_pages. */
u32 amp_stream_window(struct amp_state *state, const struct amp_record *record, u32 stock_pages,
		      u32 io_pages);

#else

static inline int amp_readahead_init(struct amp_state *state)
{
	return 0;
}

static inline void amp_readahead_destroy(struct amp_state *state)
{
}

static inline bool amp_is_read_ahead(struct amp_state *state, struct amp_page page)
{
	return false;
}

static inline bool amp_is_in_record(struct amp_state *state, struct amp_page page)
{
	return false;
}

static inline u32 amp_stream_window(struct amp_state *state, const struct amp_record *record,
				    u32 stock_pages, u32 io_pages)
{
	return stock_pages;
}

#endif /* CONFIG_AMP_READAHEAD */

#endif /* _MM_AMP_READAHEAD_H */
