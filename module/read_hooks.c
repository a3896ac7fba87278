// SPDX-License-Identifier: GPL-2.0
/*
 * The partitions' hook for reads. A second probe, on the call, would double the cost of a
 * cached read, so this has only the tracepoint; reads.h says what that lacks. It has no
 * offsets within pages either, so each page counts as read to its end.
 *
 * From 7.3 on a tracepoint can be preempted, and holds only SRCU.
 */
#include <linux/amp.h>
#include <trace/events/filemap.h>

#include "amp/rest.h"
#include "layer.h"
#include "reads.h"

#define NR_PROGRESS	256
/* Folios; bounds the time that one event takes. */
#define MAX_GAP		512
/* Up to so many pages, a look at each is cheaper than keeping track of the call. */
#define FEW_PAGES	4

/* A task's last event, and how far it was reported. Tasks can share one, so it is only a hint. */
static struct progress {
	const struct address_space *mapping;
	pgoff_t index, last, next;
} ____cacheline_aligned_in_smp progress[NR_PROGRESS];

static __always_inline struct progress *current_progress(void)
{
	return &progress[(unsigned int)current->pid % NR_PROGRESS];
}

static bool is_unread(struct amp_state *state, struct folio *folio, pgoff_t index)
{
	return amp_tag_history(amp_peek_tag(state, folio, index)) == AMP_HISTORY_UNREAD;
}

/*
 * Where a call began whose first event is at @index. What it read before is marked
 * accessed, yet still unread to us, or is the rest of the folio in which @sequel lies.
 */
static pgoff_t find_start(struct amp_state *state, struct address_space *mapping, pgoff_t index,
			  pgoff_t sequel)
{
	/* Only a wait for the disk leaves a gap. */
	if (!is_unread(state, amp_peek_folio(mapping, index), index))
		return index;

	for (unsigned int folios = 0; index && folios < MAX_GAP; folios++) {
		struct folio *folio = amp_peek_folio(mapping, index - 1);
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

/* Reports what @folio has from @from to @last, and drops it. Returns the next page. */
static __always_inline pgoff_t report_folio(struct address_space *mapping, struct folio *folio,
					    pgoff_t from, pgoff_t last)
{
	pgoff_t end = min(folio_next_index(folio), last + 1);

	if (from < end)
		__amp_folio_read(mapping->host, folio, (from - folio->index) << PAGE_SHIFT,
				 (end - from) << PAGE_SHIFT);
	folio_put(folio);
	return max(from, end);
}

/* Reports the batch at @index, from @from on. Returns the first page that it has not. */
static pgoff_t report_batch(struct address_space *mapping, pgoff_t index, pgoff_t from,
			    pgoff_t last)
{
	struct amp_read_batch batch = { mapping, index, last };
	struct folio *folio;

	while ((folio = amp_next_read(&batch)))
		from = report_folio(mapping, folio, from, last);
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

/* As amp_note_plain_hit(), for what a peek has found in @node. */
static __always_inline bool note_plain_hit(struct amp_state *state, struct address_space *mapping,
					   pgoff_t index, struct folio *folio,
					   const struct xa_node *node)
{
	u32 *place = amp_tag_at(&state->tags, amp_peek_pfn(folio, index));

	return place && amp_peek_is_exact(folio, node, index) &&
	       amp_note_plain_hit(state, mapping, index, place);
}

/*
 * Deals with pages that have been read before, which spares most of them a reference. Returns
 * the first page that it has not.
 */
static noinline pgoff_t pass_hits(struct amp_state *state, struct address_space *mapping,
				  pgoff_t from, pgoff_t end)
{
	end = min(end, from + MAX_GAP);
	while (from < end) {
		struct xa_node *node = NULL;
		struct folio *folio = amp_peek_node(mapping, from, &node);
		u32 tag = amp_peek_tag(state, folio, from);
		pgoff_t next = from;

		if (amp_tag_is_settled(state, tag))
			next = amp_peek_past(state, mapping, from, end, tag);
		else if ((tag & AMP_TAG_SAMPLE) && amp_tag_history(tag) != AMP_HISTORY_UNREAD)
			next = report_batch(mapping, from, from, from);
		else if (!amp_peek_is_large(folio))
			next += note_plain_hit(state, mapping, from, folio, node);
		if (next == from)
			break;
		from = next;
	}
	return from;
}

static bool is_sequel(const struct progress *before, struct address_space *mapping, pgoff_t index,
		      pgoff_t last)
{
	return READ_ONCE(before->mapping) == mapping && READ_ONCE(before->last) == last &&
	       READ_ONCE(before->index) < index;
}

static void remember(struct progress *before, struct address_space *mapping, pgoff_t index,
		     pgoff_t last, pgoff_t next)
{
	WRITE_ONCE(before->mapping, mapping);
	WRITE_ONCE(before->index, index);
	WRITE_ONCE(before->last, last);
	WRITE_ONCE(before->next, next);
}

/* The call may have several events. This one's batch ends before @end, whatever it holds. */
static noinline void report_at_rest(struct address_space *mapping, pgoff_t index, pgoff_t last)
{
	struct progress *before = current_progress();
	pgoff_t from = is_sequel(before, mapping, index, last) ? READ_ONCE(before->next) : 0;
	pgoff_t end = min(last + 1, index + (FOLIO_BATCH_SIZE << MAX_PAGECACHE_ORDER));

	from = max(from, index);
	if (from < end)
		amp_note_samples(mapping->host, from, end - 1, false);
	remember(before, mapping, index, last, end);
}

static noinline void report_event(struct address_space *mapping, pgoff_t index, pgoff_t last,
				  struct amp_state *state)
{
	struct progress *before = current_progress();
	pgoff_t end = DIV_ROUND_UP(i_size_read(mapping->host), PAGE_SIZE);
	pgoff_t from = READ_ONCE(before->mapping) == mapping ? READ_ONCE(before->next) : 0;

	if (index >= end)
		return;
	if (!from || !is_sequel(before, mapping, index, last))
		from = find_start(state, mapping, index, from);
	if (!report_gap(mapping, from, index))
		this_cpu_inc(state->cpus->dropped);
	end = min(end, last + 1);
	from = max(from, index);
	if (index != last)
		from = pass_hits(state, mapping, from, end);
	if (from < end)
		from = report_batch(mapping, index, from, end - 1);
	remember(before, mapping, index, last, from);
}

/* Moves @index to the first page that needs more than a new tag. Returns false if none does. */
static __always_inline bool pass_few_hits(struct amp_state *state, struct address_space *mapping,
					  pgoff_t *index, pgoff_t last)
{
	do {
		struct xa_node *node = NULL;
		struct folio *folio = amp_peek_node(mapping, *index, &node);

		/* The rest will have an event of its own. */
		if (!folio)
			return false;
		if (!amp_is_settled(state, folio, *index) &&
		    !note_plain_hit(state, mapping, *index, folio, node))
			return true;
	} while ((*index)++ < last);
	return false;
}

/* A call's last event may have reported pages of this one, which would then seem to be hits. */
static __always_inline bool is_short_call(struct address_space *mapping, pgoff_t index,
					  pgoff_t last)
{
	return index == last ||
	       (last - index < FEW_PAGES && !is_sequel(current_progress(), mapping, index, last));
}

static noinline void report_awake(struct address_space *mapping, pgoff_t index, pgoff_t last)
{
	struct amp_state *state;
	pgoff_t from = index;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (!state ||
	    (is_short_call(mapping, index, last) && !pass_few_hits(state, mapping, &from, last)))
		return;
	report_event(mapping, from, last, state);
	WRITE_ONCE(current_progress()->index, index);
}

static void on_read(void *unused, struct address_space *mapping, pgoff_t index, pgoff_t last)
{
	if (!amp_hooks_rest())
		report_awake(mapping, index, last);
	else if (last - index < FOLIO_BATCH_SIZE)
		amp_use_at_rest(mapping->host, index, last, false);
	else
		report_at_rest(mapping, index, last);
}

struct amp_probe amp_read_probe = AMP_TRACEPOINT(mm_filemap_get_pages, on_read);
