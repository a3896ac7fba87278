/* SPDX-License-Identifier: GPL-2.0 */
/* All that the core tells readahead/, which is an option. Events need rcu_read_lock(). */
#ifndef _MM_AMP_READAHEAD_H
#define _MM_AMP_READAHEAD_H

#include "mappings.h"
#include "state.h"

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
struct amp_readahead_pages amp_readahead_pages_of(u64 context);
struct amp_read_parts amp_readahead_saved(const struct amp_state *state, u64 context, u64 cgroup);

void amp_probe_read(struct amp_state *state, struct inode *inode, struct folio *folio);
/* Narrows @mapped to what the fault has mapped. */
enum amp_rearming amp_readahead_faulted(struct vm_fault *vmf, struct amp_page_range *mapped);

/* The first read of a folio. */
static __always_inline void amp_readahead_read(struct amp_state *state, struct inode *inode,
					       struct folio *folio)
{
	if (unlikely(READ_ONCE(amp_trail_slot(state->readahead)->probing)))
		amp_probe_read(state, inode, folio);
}

/* A page with this tag is being used, or has been @evicted. Safe in any context. */
static __always_inline void amp_readahead_ended(struct amp_state *state, u16 tag, bool evicted)
{
	if (unlikely(amp_tag_is_ahead(tag)))
		amp_reader_count(state->readahead, tag - AMP_TAG_AHEAD, evicted);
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

static inline struct amp_readahead_pages amp_readahead_pages_of(u64 context)
{
	return (struct amp_readahead_pages){};
}

static inline struct amp_read_parts amp_readahead_saved(const struct amp_state *state, u64 context,
							u64 cgroup)
{
	return (struct amp_read_parts){};
}

static inline enum amp_rearming amp_readahead_faulted(struct vm_fault *vmf,
						      struct amp_page_range *mapped)
{
	return AMP_REARM_SAMPLES;
}

static inline void amp_readahead_read(struct amp_state *state, struct inode *inode,
				      struct folio *folio)
{
}

static inline void amp_readahead_ended(struct amp_state *state, u16 tag, bool evicted)
{
}

#endif /* CONFIG_AMP_READAHEAD */

#endif /* _MM_AMP_READAHEAD_H */
