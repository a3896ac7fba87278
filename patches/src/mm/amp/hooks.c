// SPDX-License-Identifier: GPL-2.0
/*
 * The page cache's hooks.
 *
 * Folios stay on the kernel's LRU lists, and charged to their memcg. A
 * partition is only a tag. If the engine advises it, a folio is demoted as soon as
 * its first user is done with it: read to its end, written back, or unmapped. A
 * loop then evicts what it fetched last, and the rest of it stays for the next pass.
 */
#include <linux/amp.h>
#include <linux/mm.h>
#include <linux/mm_inline.h>
#include <linux/swap.h>

#include "claim.h"
#include "compat.h"
#include "demote.h"
#include "readahead.h"
#include "sampler.h"

static bool take_leaving(struct folio *folio, u16 *tags)
{
	return amp_tags_take_leaving(tags, folio_nr_pages(folio));
}

/*
 * While we are not acting, a page's partition is only bookkeeping. A fresh page
 * joins that of the last sample which this task fetched from the same stack
 * depth, without a walk. Where contexts share a depth, sizes are right on average.
 */
static __always_inline bool claim_like_last(struct amp_state *state, struct inode *inode,
					    struct folio *folio, u16 *tag)
{
	unsigned long call = amp_current_call();
	unsigned int slot = amp_call_slot(call);

	if (folio_test_large(folio) || this_cpu_read(state->cpus->calls[slot]) != call ||
	    amp_is_sampled(state, inode, folio->index))
		return false;
	/* If somebody else comes first, this is a hit on a page that is no sample. */
	amp_tag_claim(&state->tags, tag, this_cpu_read(state->cpus->call_tags[slot]));
	return true;
}

static __always_inline bool is_within_page(size_t offset, size_t bytes)
{
	return (offset ^ (offset + bytes - 1)) < PAGE_SIZE;
}

static __always_inline bool is_known_hit(struct amp_state *state, struct inode *inode,
					 pgoff_t index, const u16 *tag)
{
	return (READ_ONCE(*tag) & (AMP_TAG_SAMPLED | AMP_TAG_LEAVING)) == AMP_TAG_SAMPLED &&
	       amp_report_hit(state, inode, index, false);
}

/* With @next, only if that is the folio which follows it in the file. */
static void demote_unfinished(struct amp_state *state, unsigned long pfn, const struct folio *next)
{
	const u16 *tag = amp_tag_at(&state->tags, pfn);
	struct folio *folio;

	if (!tag || !(READ_ONCE(*tag) & AMP_TAG_LEAVING))
		return;
	folio = amp_folio_try_get(pfn);
	if (!folio)
		return;
	if (folio_test_lru(folio) && !folio_mapped(folio) && !folio_test_dirty(folio) &&
	    (!next ||
	     (folio->mapping == next->mapping && folio_next_index(folio) == next->index)) &&
	    take_leaving(folio, amp_folio_tags(&state->tags, folio)))
		amp_demote(folio);
	folio_put(folio);
}

/*
 * Its reader may never reach a folio's end. After many others, it is done with this one.
 * So many large folios would fill a small cache, so there the next in the file is enough.
 */
static void demote_later(struct amp_state *state, struct folio *unfinished)
{
	unsigned int count = this_cpu_inc_return(state->cpus->next_unfinished);
	unsigned int slot = count % AMP_UNFINISHED_READS, last = (count - 1) % AMP_UNFINISHED_READS;

	if (folio_test_large(unfinished))
		demote_unfinished(state, this_cpu_read(state->cpus->unfinished[last]), unfinished);
	demote_unfinished(state,
			  this_cpu_xchg(state->cpus->unfinished[slot], folio_pfn(unfinished)),
			  NULL);
}

static noinline void note_call(struct amp_state *state, struct inode *inode, struct folio *folio,
			       size_t offset, size_t bytes, bool read)
{
	struct amp_use use = {
		.inode = inode,
		.folio = folio,
		.tags = amp_folio_tags(&state->tags, folio),
		.first = offset >> PAGE_SHIFT,
		.nr = DIV_ROUND_UP(offset_in_page(offset) + bytes, PAGE_SIZE),
		.kind = read ? AMP_USE_READ : AMP_USE_WRITE,
	};
	size_t end = offset + bytes;
	bool first_use;

	if (!use.tags || !bytes)
		return;
	first_use = amp_tag_unclaimed(READ_ONCE(*use.tags));
	use.old = READ_ONCE(*use.tags) == AMP_TAG_OLD;
	amp_note_use(state, &use);
	if (!read || !(READ_ONCE(*use.tags) & AMP_TAG_LEAVING))
		return;

	if (end < folio_size(folio) && folio_pos(folio) + end < i_size_read(inode)) {
		if (first_use)
			demote_later(state, folio);
	} else if (take_leaving(folio, use.tags)) {
		if (!folio_test_lru(folio))
			lru_add_drain();
		amp_demote(folio);
	}
}

/* Returns the tag of the page at @offset, or NULL if this use is none of our business. */
static __always_inline u16 *unsettled_tag(struct amp_state *state, struct folio *folio,
					  size_t offset, size_t bytes)
{
	u16 *tag;

	if (unlikely(!state))
		return NULL;
	tag = amp_tag_at(&state->tags, folio_pfn(folio) + (offset >> PAGE_SHIFT));
	if (!tag || likely(amp_tag_settled(READ_ONCE(*tag)) && is_within_page(offset, bytes)))
		return NULL;
	return tag;
}

/* These two are apart, so that the commoner cases save few registers. */
static noinline void note_hit(struct inode *inode, struct folio *folio, size_t offset,
			      size_t bytes, struct amp_state *state, u16 *tag)
{
	if (!is_within_page(offset, bytes) ||
	    !is_known_hit(state, inode, folio->index + (offset >> PAGE_SHIFT), tag))
		note_call(state, inode, folio, offset, bytes, true);
}

static noinline void note_first_read(struct inode *inode, struct folio *folio, size_t offset,
				     size_t bytes, struct amp_state *state, u16 *tag)
{
	if (claim_like_last(state, inode, folio, tag))
		amp_readahead_read(state, inode, folio);
	else
		note_call(state, inode, folio, offset, bytes, true);
}

void __amp_folio_read(struct inode *inode, struct folio *folio, size_t offset, size_t bytes)
{
	struct amp_state *state;
	u16 *tag;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	tag = unsettled_tag(state, folio, offset, bytes);
	if (tag && READ_ONCE(*tag) == AMP_TAG_FRESH)
		note_first_read(inode, folio, offset, bytes, state, tag);
	else if (tag)
		note_hit(inode, folio, offset, bytes, state, tag);
}

void __amp_folio_written(struct inode *inode, struct folio *folio, size_t offset, size_t bytes)
{
	struct amp_state *state;
	u16 *tag;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	tag = unsettled_tag(state, folio, offset, bytes);
	if (tag && !(READ_ONCE(*tag) == AMP_TAG_FRESH && claim_like_last(state, inode, folio, tag)))
		note_call(state, inode, folio, offset, bytes, false);
}
EXPORT_SYMBOL_GPL(__amp_folio_written);

static __always_inline u16 *current_tags(struct folio *folio, struct amp_state **state)
{
	*state = rcu_dereference(amp_state);
	return *state ? amp_folio_tags(&(*state)->tags, folio) : NULL;
}

static noinline void mark_fresh(struct folio *folio, struct amp_state *state, u16 *tags)
{
	long nr = folio_nr_pages(folio);

	amp_runs_add(raw_cpu_ptr(&state->cpus->runs), folio, nr);
	for (u16 *tag = tags; tag < tags + nr; tag++) {
		if (likely(amp_tag_owner(READ_ONCE(*tag)) >= AMP_NO_PARTITION))
			WRITE_ONCE(*tag, AMP_TAG_FRESH);
		else
			amp_tag_replace(&state->tags, tag, AMP_TAG_FRESH);
	}
}

/* Neither shmem nor hugetlb comes this way. */
void __amp_folio_added(struct folio *folio)
{
	struct amp_state *state;
	u16 *tags;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (!state)
		return;
	tags = amp_tag_at(&state->tags, folio_pfn(folio));
	if (unlikely(!tags)) {
		this_cpu_add(state->cpus->untagged, folio_nr_pages(folio));
		return;
	}
	/* Nobody can use the folio yet, and only a user gives a tag an owner. */
	if (unlikely(folio_test_large(folio) ||
		     amp_tag_owner(READ_ONCE(*tags)) < AMP_NO_PARTITION)) {
		mark_fresh(folio, state, tags);
		return;
	}
	WRITE_ONCE(*tags, AMP_TAG_FRESH);
	amp_runs_add(raw_cpu_ptr(&state->cpus->runs), folio, 1);
}

void __amp_folio_cleaned(struct folio *folio)
{
	struct amp_state *state;
	u16 *tags;

	guard(rcu)();
	tags = current_tags(folio, &state);
	if (take_leaving(folio, tags))
		folio_rotate_reclaimable(folio);
	for (long page = 0; tags && page < folio_nr_pages(folio); page++)
		if ((READ_ONCE(tags[page]) & AMP_TAG_SAMPLED) && folio->mapping)
			amp_engine_clean(state->engine, amp_page_key(state, folio, page));
}

void __amp_folio_unmapped(struct folio *folio)
{
	struct amp_state *state;
	u16 *tags, tag;

	if (folio_mapped(folio) || !folio_test_lru(folio))
		return;

	guard(rcu)();
	tags = current_tags(folio, &state);
	if (!tags)
		return;
	tag = READ_ONCE(*tags);
	if (tag < AMP_TAG_WAS_MAPPED)
		cmpxchg(tags, tag, (u16)AMP_TAG_WAS_MAPPED);
	else if (take_leaving(folio, tags))
		amp_demote(folio);
}

void __amp_folio_migrated(struct folio *old, struct folio *new)
{
	struct amp_state *state;
	u16 *from, *to;

	guard(rcu)();
	from = current_tags(old, &state);
	if (!from)
		return;

	to = amp_tag_at(&state->tags, folio_pfn(new));
	for (long page = 0; page < folio_nr_pages(old); page++) {
		u16 tag = amp_tag_replace(&state->tags, from + page, AMP_TAG_DEFAULT);

		if (to)
			amp_tag_replace(&state->tags, to + page, tag);
		if ((tag & AMP_TAG_SAMPLED) && new->mapping && !folio_test_anon(new))
			amp_engine_move(state->engine, amp_page_key(state, new, page),
					folio_pfn(new) + page);
	}
}

/* Not to AMP_TAG_OLD: a reader that still holds the folio must not claim it. */
static noinline void remove_pages(struct folio *folio, bool reclaimed, struct amp_state *state)
{
	u16 *tags = amp_folio_tags(&state->tags, folio);
	long nr = tags ? folio_nr_pages(folio) : 0;

	for (long page = 0; page < nr; page++) {
		u16 old = xchg(tags + page, AMP_TAG_DEFAULT);

		amp_tag_count_out(&state->tags, old);
		if (old & AMP_TAG_SAMPLED)
			amp_engine_remove(state->engine, amp_page_key(state, folio, page),
					  reclaimed);
		else if (reclaimed)
			amp_readahead_ended(state, old, true);
	}
}

void __amp_folio_removed(struct folio *folio, bool reclaimed)
{
	struct amp_state *state;
	u16 *tag, old;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	tag = state ? amp_tag_at(&state->tags, folio_pfn(folio)) : NULL;
	if (!tag)
		return;

	old = READ_ONCE(*tag);
	if (!folio_test_large(folio) && !(old & AMP_TAG_SAMPLED) && !amp_tag_is_ahead(old) &&
	    try_cmpxchg(tag, &old, AMP_TAG_DEFAULT))
		amp_tag_count_out(&state->tags, old);
	else
		remove_pages(folio, reclaimed, state);
}
