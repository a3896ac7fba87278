// SPDX-License-Identifier: GPL-2.0
/*
 * The partitions' hook for reads. A second probe, on the call, would double the cost of a
 * cached read, so this has only the tracepoint; reads.c says what that lacks. It has no
 * offsets within pages either, so each page counts as read to its end.
 *
 * From 7.3 on a tracepoint can be preempted, and holds only SRCU.
 */
#include <linux/amp.h>
#include <trace/events/filemap.h>

#include "layer.h"

#define NR_PROGRESS	256
/* Folios; bounds the time that one event takes. */
#define MAX_GAP		512

/* A task's last event, and how far it was reported. Tasks can share one, so it is only a hint. */
static struct progress {
	const struct address_space *mapping;
	pgoff_t index, last, next;
} ____cacheline_aligned_in_smp progress[NR_PROGRESS];

/* As xa_load(), whose calls would be most of what we add to a cached read. May miss in a race. */
static __always_inline struct folio *peek_folio(struct address_space *mapping, pgoff_t index)
{
	void *entry = rcu_dereference(mapping->i_pages.xa_head);

	while (xa_is_node(entry)) {
		struct xa_node *node = xa_to_node(entry);

		entry = rcu_dereference(node->slots[(index >> node->shift) & XA_CHUNK_MASK]);
		if (unlikely(xa_is_sibling(entry)))
			entry = rcu_dereference(node->slots[xa_to_sibling(entry)]);
	}
	return xa_is_internal(entry) || xa_is_value(entry) ? NULL : entry;
}

/* Takes no reference: a folio that is replaced meanwhile costs at most one event. */
static __always_inline u32 peek_tag(struct amp_state *state, struct folio *folio, pgoff_t index)
{
	const u32 *tag;

	if (unlikely(!folio))
		return AMP_TAG_IGNORED;
	tag = amp_tag_at(&state->tags, folio_pfn(folio) + (index - READ_ONCE(folio->index)));
	return tag ? READ_ONCE(*tag) : AMP_TAG_IGNORED;
}

static bool is_unread(struct amp_state *state, struct folio *folio, pgoff_t index)
{
	return amp_tag_history(peek_tag(state, folio, index)) == AMP_HISTORY_UNREAD;
}

/*
 * Where a call began whose first event is at @index. What it read before is marked
 * accessed, yet still unread to us, or is the rest of the folio in which @sequel lies.
 */
static pgoff_t find_start(struct amp_state *state, struct address_space *mapping, pgoff_t index,
			  pgoff_t sequel)
{
	/* Only a wait for the disk leaves a gap. */
	if (!is_unread(state, peek_folio(mapping, index), index))
		return index;

	for (unsigned int folios = 0; index && folios < MAX_GAP; folios++) {
		struct folio *folio = peek_folio(mapping, index - 1);
		pgoff_t first = folio ? READ_ONCE(folio->index) : index;

		if (first < sequel && sequel < index)
			return sequel;
		if (first >= index || !is_unread(state, folio, first) ||
		    !folio_test_referenced(folio))
			break;
		index = first;
	}
	return index;
}

/* Reports the batch at @index, from @from on. Returns the first page that it has not. */
static pgoff_t report_batch(struct address_space *mapping, pgoff_t index, pgoff_t from,
			    pgoff_t last)
{
	struct folio_batch batch;

	folio_batch_init(&batch);
	amp_get_read_batch(mapping, index, from, last, &batch);
	for (unsigned int i = 0; i < folio_batch_count(&batch); i++) {
		struct folio *folio = batch.folios[i];
		pgoff_t end = min(folio_next_index(folio), last + 1);

		if (from < end) {
			__amp_folio_read(mapping->host, folio, (from - folio->index) << PAGE_SHIFT,
					 (end - from) << PAGE_SHIFT);
			from = end;
		}
		folio_put(folio);
	}
	return from;
}

/* Returns false if some of its pages have left already, or there are too many. */
static bool report_gap(struct address_space *mapping, pgoff_t from, pgoff_t end)
{
	for (unsigned int folios = 0; from < end && folios < MAX_GAP; folios += FOLIO_BATCH_SIZE) {
		pgoff_t next = report_batch(mapping, from, from, end - 1);

		if (next == from)
			break;
		from = next;
	}
	return from >= end;
}

static noinline void report_event(struct address_space *mapping, pgoff_t index, pgoff_t last,
				  struct amp_state *state)
{
	struct progress *before = &progress[current->pid % NR_PROGRESS];
	pgoff_t end = DIV_ROUND_UP(i_size_read(mapping->host), PAGE_SIZE);
	pgoff_t from = READ_ONCE(before->mapping) == mapping ? READ_ONCE(before->next) : 0;

	if (index >= end)
		return;
	if (!from || READ_ONCE(before->last) != last || READ_ONCE(before->index) >= index)
		from = find_start(state, mapping, index, from);
	if (!report_gap(mapping, from, index))
		this_cpu_inc(state->cpus->dropped);
	from = report_batch(mapping, index, max(from, index), min(last, end - 1));

	WRITE_ONCE(before->mapping, mapping);
	WRITE_ONCE(before->index, index);
	WRITE_ONCE(before->last, last);
	WRITE_ONCE(before->next, from);
}

static void on_read(void *unused, struct address_space *mapping, pgoff_t index, pgoff_t last)
{
	struct amp_state *state;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (state &&
	    (index != last ||
	     !amp_tag_is_settled(state, peek_tag(state, peek_folio(mapping, index), index))))
		report_event(mapping, index, last, state);
}

struct amp_probe amp_read_probe = AMP_TRACEPOINT(mm_filemap_get_pages, on_read);
