// SPDX-License-Identifier: GPL-2.0
/* The slow half of page_states.h. */

#include <linux/pagemap.h>

#include "page_states.h"

/* After a failure, call amp_page_states_destroy() all the same. */
int amp_page_states_init(struct amp_page_states *states, enum amp_memory purpose)
{
	return amp_frames_init(&states->frames, AMP_PAGE_STATE_BITS, purpose);
}

void amp_page_states_destroy(struct amp_page_states *states)
{
	amp_frames_destroy(&states->frames);
}

enum amp_page_state amp_page_state_swap(struct amp_page_states *states, unsigned long pfn,
					enum amp_page_state state)
{
	unsigned long *word = amp_frames_chunk(&states->frames, pfn), old, new;
	unsigned int shift = pfn % AMP_PAGES_PER_WORD * AMP_PAGE_STATE_BITS;

	if (!word)
		return AMP_PAGE_USED;
	word += pfn % AMP_CHUNK_PAGES / AMP_PAGES_PER_WORD;
	old = READ_ONCE(*word);
	do {
		new = (old & ~(AMP_PAGE_STATE_MASK << shift)) | (unsigned long)state << shift;
	} while (new != old && !try_cmpxchg(word, &old, new));
	return old >> shift & AMP_PAGE_STATE_MASK;
}

void amp_page_states_fill(struct amp_page_states *states, struct folio *folio,
			  enum amp_page_state state)
{
	for (long page = 0; page < folio_nr_pages(folio); page++)
		amp_page_state_swap(states, folio_pfn(folio) + page, state);
}

void amp_page_states_move(struct amp_page_states *states, struct folio *old, struct folio *new)
{
	for (long page = 0; page < folio_nr_pages(old); page++)
		amp_page_state_swap(states, folio_pfn(new) + page,
				    amp_page_state_take(states, folio_pfn(old) + page));
}

void amp_page_states_change(struct amp_page_states *states, struct address_space *mapping,
			    pgoff_t index, unsigned long nr, unsigned long old,
			    enum amp_page_state new)
{
	XA_STATE(xas, &mapping->i_pages, index);
	struct folio *folio;

	guard(rcu)();
	xas_for_each(&xas, folio, index + nr - 1) {
		pgoff_t end;

		if (xas_retry(&xas, folio) || xa_is_value(folio) || !folio_try_get(folio))
			continue;
		end = folio == xas_reload(&xas) ? min(index + nr, folio_next_index(folio)) : 0;
		for (pgoff_t page = max(index, folio->index); page < end; page++) {
			unsigned long pfn = amp_file_pfn(folio, page);

			if (old & BIT(amp_page_state(states, pfn)))
				amp_page_state_swap(states, pfn, new);
		}
		folio_put(folio);
	}
}
