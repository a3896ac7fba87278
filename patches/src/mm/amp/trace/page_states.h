/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Two bits for each page frame: how its page came into the cache, until
 * somebody uses it. This is what makes a hit or a miss an observation.
 */
#ifndef _MM_AMP_PAGE_STATES_H
#define _MM_AMP_PAGE_STATES_H

#include <linux/mm.h>

#include "../frames.h"

enum amp_page_state {
	AMP_PAGE_USED,		/* or nothing is known */
	AMP_PAGE_BLANK,		/* added, and not read from disk */
	AMP_PAGE_FETCHED,
	AMP_PAGE_DEMANDED,	/* fetched for an access that found it absent */
};

#define AMP_PAGE_STATE_BITS	2
#define AMP_PAGE_STATE_MASK	3UL
#define AMP_PAGES_PER_WORD	(BITS_PER_LONG / AMP_PAGE_STATE_BITS)

/* Frames that come online later always count as used. */
struct amp_page_states {
	struct amp_frames frames;
};

int amp_page_states_init(struct amp_page_states *states, enum amp_memory purpose);
void amp_page_states_destroy(struct amp_page_states *states);

/* Returns the state that the frame had. */
enum amp_page_state amp_page_state_swap(struct amp_page_states *states, unsigned long pfn,
					enum amp_page_state state);
void amp_page_states_fill(struct amp_page_states *states, struct folio *folio,
			  enum amp_page_state state);
void amp_page_states_move(struct amp_page_states *states, struct folio *old, struct folio *new);
/* Gives @new to those of a file's cached pages that are in the states of the bitmap @old. */
void amp_page_states_change(struct amp_page_states *states, struct address_space *mapping,
			    pgoff_t index, unsigned long nr, unsigned long old,
			    enum amp_page_state new);

static inline enum amp_page_state amp_page_state(const struct amp_page_states *states,
						 unsigned long pfn)
{
	const unsigned long *words = amp_frames_chunk(&states->frames, pfn);

	if (unlikely(!words))
		return AMP_PAGE_USED;
	return READ_ONCE(words[pfn % AMP_CHUNK_PAGES / AMP_PAGES_PER_WORD]) >>
	       (pfn % AMP_PAGES_PER_WORD * AMP_PAGE_STATE_BITS) & AMP_PAGE_STATE_MASK;
}

/* Of several first users, one is told. A page that was used before is not written to. */
static inline enum amp_page_state amp_page_state_take(struct amp_page_states *states,
						      unsigned long pfn)
{
	if (likely(amp_page_state(states, pfn) == AMP_PAGE_USED))
		return AMP_PAGE_USED;
	return amp_page_state_swap(states, pfn, AMP_PAGE_USED);
}

static inline unsigned long amp_file_pfn(struct folio *folio, pgoff_t index)
{
	return folio_pfn(folio) + (index - folio->index);
}

#endif /* _MM_AMP_PAGE_STATES_H */
