/* SPDX-License-Identifier: GPL-2.0 */
/* All that the core tells readahead/, which is an option. Events need rcu_read_lock(). */
#ifndef _MM_AMP_READAHEAD_H
#define _MM_AMP_READAHEAD_H

#include "use.h"

struct seq_file;

/* Estimates of a context's readahead, in all cgroups. */
struct amp_readahead_pages {
	long used;
	long wasted;
};

#ifdef CONFIG_AMP_READAHEAD

#include "readahead/tables.h"

/* After a failure, call amp_readahead_destroy() all the same. */
int amp_readahead_init(struct amp_state *state);
void amp_readahead_destroy(struct amp_state *state);
void amp_readahead_show(struct seq_file *seq, struct amp_state *state);
struct amp_readahead_pages amp_readahead_pages_of(u64 context, u64 site);
struct amp_read_parts amp_readahead_saved(const struct amp_state *state, u32 record, u64 cgroup);

void amp_probe_read(struct amp_state *state, struct inode *inode, struct folio *folio);
/* Returns true if the task takes records of several pages, and is done with each in turn. */
bool amp_readahead_faulted(struct amp_state *state, struct vm_fault *vmf);

/* The first read of a folio. */
static __always_inline void amp_readahead_read(struct amp_state *state,
					       const struct amp_touch *touch)
{
	if (unlikely(READ_ONCE(amp_trail_slot(state->readahead)->probing)))
		amp_probe_read(state, touch->inode, touch->folio);
}

/* A page with this tag is being used, or has been @evicted. Safe in any context. */
static __always_inline void amp_readahead_ended(struct amp_state *state, u32 tag, bool evicted)
{
	if (unlikely(tag & AMP_TAG_AHEAD))
		amp_reader_count(state->readahead, amp_tag_record(tag), evicted);
}

#else

static inline int amp_readahead_init(struct amp_state *state)
{
	return 0;
}

static inline void amp_readahead_destroy(struct amp_state *state)
{
}

static inline void amp_readahead_show(struct seq_file *seq, struct amp_state *state)
{
}

static inline struct amp_readahead_pages amp_readahead_pages_of(u64 context, u64 site)
{
	return (struct amp_readahead_pages){};
}

static inline struct amp_read_parts amp_readahead_saved(const struct amp_state *state, u32 record,
							u64 cgroup)
{
	return (struct amp_read_parts){};
}

static inline bool amp_readahead_faulted(struct amp_state *state, struct vm_fault *vmf)
{
	return false;
}

static inline void amp_readahead_read(struct amp_state *state, const struct amp_touch *touch)
{
}

static inline void amp_readahead_ended(struct amp_state *state, u32 tag, bool evicted)
{
}

#endif /* CONFIG_AMP_READAHEAD */

#endif /* _MM_AMP_READAHEAD_H */
