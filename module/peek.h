/* SPDX-License-Identifier: GPL-2.0 */
/* Looks at cached pages, cheaply enough for every hit. All of it needs rcu_read_lock(). */
#ifndef _AMP_MODULE_PEEK_H
#define _AMP_MODULE_PEEK_H

#include "amp/compat.h"
#include "amp/use.h"

static __always_inline bool amp_is_folio(const void *entry)
{
	return entry && !((unsigned long)entry & 3);
}

/*
 * As xa_load(), whose calls would be most of what we add to a cached read. May miss in a race.
 * Beyond the last cached page, it can find the folio of another index. Sets *@node to the one
 * that has the entry, if there is any.
 */
static __always_inline struct folio *amp_peek_node(struct address_space *mapping, pgoff_t index,
						   struct xa_node **node)
{
	void *entry = rcu_dereference(mapping->i_pages.xa_head);

	while (xa_is_node(entry)) {
		*node = xa_to_node(entry);
		entry = rcu_dereference((*node)->slots[(index >> (*node)->shift) & XA_CHUNK_MASK]);
		if (unlikely(xa_is_sibling(entry)))
			entry = rcu_dereference((*node)->slots[xa_to_sibling(entry)]);
	}
	return amp_is_folio(entry) ? entry : NULL;
}

static __always_inline struct folio *amp_peek_folio(struct address_space *mapping, pgoff_t index)
{
	struct xa_node *node;

	return amp_peek_node(mapping, index, &node);
}

/* Whether what amp_peek_node() has found is the folio of @index. */
static __always_inline bool amp_peek_is_exact(struct folio *folio, const struct xa_node *node,
					      pgoff_t index)
{
	return node ? (index ^ READ_ONCE(folio->index)) >> node->shift <= XA_CHUNK_MASK : !index;
}

static __always_inline unsigned long amp_peek_pfn(struct folio *folio, pgoff_t index)
{
	return folio_pfn(folio) + (index - READ_ONCE(folio->index));
}

/* Takes no reference: a folio that is replaced meanwhile costs at most one event. */
static __always_inline u32 amp_peek_tag(struct amp_state *state, struct folio *folio,
					pgoff_t index)
{
	const u32 *tag;

	if (unlikely(!folio))
		return AMP_TAG_IGNORED;
	tag = amp_tag_at(&state->tags, amp_peek_pfn(folio, index));
	return tag ? READ_ONCE(*tag) : AMP_TAG_IGNORED;
}

static __always_inline bool amp_is_settled(struct amp_state *state, struct folio *folio,
					   pgoff_t index)
{
	return amp_tag_is_settled(state, amp_peek_tag(state, folio, index));
}

/* Passes pages from @from to before @end that have @tag, within one node. Returns the next. */
static __always_inline pgoff_t amp_peek_past(struct amp_state *state, struct address_space *mapping,
					     pgoff_t from, pgoff_t end, u32 tag)
{
	struct xa_node *node = NULL;
	struct folio *folio = amp_peek_node(mapping, from, &node);
	unsigned long pfn;

	if (!folio || !node || !amp_peek_is_exact(folio, node, from))
		return from;
	/* A node above the leaves has one folio for all of these. */
	end = min(end, round_up(from + 1, XA_CHUNK_SIZE));
	for (pfn = amp_peek_pfn(folio, from);;) {
		const u32 *place = amp_tag_at(&state->tags, pfn);
		void *entry;

		if (!place || READ_ONCE(*place) != tag || ++from == end)
			return from;
		entry = rcu_dereference(node->slots[from & XA_CHUNK_MASK]);
		if (node->shift || xa_is_sibling(entry))
			pfn++;
		else if (amp_is_folio(entry))
			pfn = folio_pfn(entry);
		else
			return from;
	}
}

#endif /* _AMP_MODULE_PEEK_H */
