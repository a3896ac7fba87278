// SPDX-License-Identifier: GPL-2.0
/*
 * A sample that we have unmapped, among pages that are still mapped.
 *
 * Reclaim spares those for their accessed bits, and would take the sample alone. That
 * costs a request, and makes it a poor sample. So it shares the fate of its neighbours.
 */
#include <linux/amp.h>
#include <linux/pagemap.h>

#include "neighbours.h"
#include "sampler.h"

/* In rising order of what reclaim has granted them. */
enum neighbour {
	NEIGHBOUR_UNMAPPED,
	NEIGHBOUR_INACTIVE,
	NEIGHBOUR_ACTIVE,
};

static enum neighbour neighbour_at(struct address_space *mapping, pgoff_t index)
{
	struct folio *folio = filemap_get_folio(mapping, index);
	enum neighbour neighbour = NEIGHBOUR_UNMAPPED;

	if (IS_ERR(folio))
		return neighbour;
	if (folio_mapped(folio))
		neighbour = folio_test_active(folio) ? NEIGHBOUR_ACTIVE : NEIGHBOUR_INACTIVE;
	folio_put(folio);
	return neighbour;
}

/* One of the two lies before it on the LRU list, so reclaim has just decided on that one. */
static noinline int follow_neighbours(struct folio *folio)
{
	enum neighbour before = neighbour_at(folio->mapping, folio->index - 1);
	enum neighbour after = neighbour_at(folio->mapping, folio_next_index(folio));

	if (min(before, after) == NEIGHBOUR_UNMAPPED)
		return 0;

	/* With a reference from us, this flag chooses between activation and another round. */
	if (max(before, after) == NEIGHBOUR_ACTIVE)
		folio_set_referenced(folio);
	else
		folio_clear_referenced(folio);
	return 1;
}

int __amp_folio_referenced(struct folio *folio)
{
	struct amp_state *state;
	const u16 *tag;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	tag = state ? amp_tag_at(&state->tags, folio_pfn(folio)) : NULL;
	if (!tag || (READ_ONCE(*tag) & ~AMP_TAG_OWNER_MASK) != AMP_TAG_SAMPLED)
		return 0;
	return follow_neighbours(folio);
}

static bool stays_cached(struct amp_state *state, struct address_space *mapping, pgoff_t index)
{
	struct folio *folio = xa_load(&mapping->i_pages, index);
	const u16 *tag = folio && !xa_is_value(folio) ? amp_tag_at(&state->tags, folio_pfn(folio)) :
							NULL;

	return tag && amp_tag_settled(READ_ONCE(*tag)) && !(READ_ONCE(*tag) & AMP_TAG_DEMOTED);
}

/* The sample has left alone all the same, as under the module. Demoting it frees nothing. */
bool amp_fills_hole(struct amp_state *state, const struct amp_use *use)
{
	pgoff_t index = use->folio->index;

	return !folio_test_large(use->folio) && amp_is_sampled(state, use->inode, index) &&
	       stays_cached(state, use->inode->i_mapping, index + 1) &&
	       stays_cached(state, use->inode->i_mapping, index - 1);
}
