// SPDX-License-Identifier: GPL-2.0
/*
 * Traces accesses to the page cache, and the reads from disk behind them.
 *
 * A traced fetch marks its pages, and the first traced access to each of them
 * is a miss, whether it had to wait or readahead was there first.
 */

#include <linux/pagemap.h>

#include "trace_names.h"

/* A spared site is still walked this rarely, in case a selected context comes to share it. */
#define RECHECK_PERIOD	1021

DEFINE_PER_CPU(int, amp_until_recheck);

/* For a trace of selected contexts: whether this is one, and which. */
static __always_inline bool is_selected(struct amp_selection *selection, enum amp_entry entry,
					u64 *context)
{
	u64 site = amp_context_site(entry);

	if (amp_selection_spares(selection, site)) {
		if (likely(this_cpu_dec_return(amp_until_recheck) > 0))
			return false;
		this_cpu_write(amp_until_recheck, RECHECK_PERIOD);
		amp_note()->since = 0;
	}
	*context = amp_context_current(entry);
	return amp_selection_learn(selection, *context, site);
}

noinline void amp_trace_begin(void)
{
	struct amp_tracer *tracer;

	guard(rcu)();
	tracer = amp_tracer_of_current();
	if (tracer)
		amp_note()->since = amp_trace_time(tracer);
}

void __amp_trace_call(void)
{
	if (!amp_trace_spares(AMP_ENTRY_CALL))
		amp_trace_begin();
}
EXPORT_SYMBOL_GPL(__amp_trace_call);

static __always_inline bool name_all(struct amp_tracer *tracer, struct file *file, u64 number,
				     u64 context, enum amp_entry entry)
{
	if (likely(amp_name_command(tracer) && amp_name_file(tracer, file, number) &&
		   amp_name_context(tracer, context, entry)))
		return true;
	amp_trace_drop(tracer, 1);
	return false;
}

static void record_fetch(struct amp_tracer *tracer, struct file *file, pgoff_t index,
			 unsigned long nr, u64 context, enum amp_entry entry)
{
	u64 field[AMP_EVENT_FIELDS] = {
		[AMP_FIELD_FILE] = amp_file_number(file->f_mapping->host),
		[AMP_FIELD_CONTEXT] = context,
	};

	if (!name_all(tracer, file, field[AMP_FIELD_FILE], context, entry))
		return;
	while (nr) {
		unsigned long part = min_t(unsigned long, nr, AMP_MAX_EVENT_BYTES >> PAGE_SHIFT);

		field[AMP_FIELD_OFFSET] = (u64)index << PAGE_SHIFT;
		field[AMP_FIELD_BYTES] = part << PAGE_SHIFT;
		amp_trace_event(tracer, AMP_RECORD_FETCH, field);
		index += part;
		nr -= part;
	}
}

/* One access on its way into the ring. Its context is looked up when it is first needed. */
struct recording {
	struct amp_tracer *tracer;
	const struct amp_access *access;
	u64 context;
	bool has_context;
};

static __always_inline u64 context_of(struct recording *recording)
{
	if (!recording->has_context)
		recording->context = amp_context_current(recording->access->entry);
	recording->has_context = true;
	return recording->context;
}

static __always_inline void record_piece(struct recording *recording, loff_t pos, loff_t end,
					 bool miss)
{
	const struct amp_access *access = recording->access;
	struct amp_tracer *tracer = recording->tracer;
	bool continued = access->continued || pos != access->pos;
	struct amp_piece piece = {
		.file = amp_file_number(access->file->f_mapping->host),
		.pos = pos,
		.bytes = end - pos,
		.fault_address = access->fault_address,
		.kind = access->kind,
		.flags = (miss ? AMP_FLAG_MISS : 0) | (continued ? AMP_FLAG_CONTINUED : 0),
	};
	u64 context;

	/* The piece that a fault was for can come after its neighbours. */
	if ((continued || piece.kind == AMP_RECORD_FAULT) && amp_trace_extend(tracer, &piece))
		return;
	context = context_of(recording);
	if (name_all(tracer, access->file, piece.file, context, access->entry))
		amp_trace_piece(tracer, &piece, context);
}

/* File systems read the rest of a partly written page by means of their own. */
static noinline bool first_use_misses(struct recording *recording, struct folio *folio,
				      pgoff_t index)
{
	const struct amp_access *access = recording->access;
	struct amp_tracer *tracer = recording->tracer;
	enum amp_page_state state = amp_page_state_take(&tracer->pages, amp_file_pfn(folio, index));

	if (state != AMP_PAGE_BLANK)
		return state != AMP_PAGE_USED;
	if (!amp_write_reads_page(access, index))
		return false;
	record_fetch(tracer, access->file, index, 1, context_of(recording), access->entry);
	return true;
}

/* Cuts the access where hits turn into misses, or back. */
static noinline void record_access(struct recording *recording)
{
	const struct amp_access *access = recording->access;
	pgoff_t index = access->pos >> PAGE_SHIFT, last = (access->end - 1) >> PAGE_SHIFT;
	const struct amp_page_states *pages = &recording->tracer->pages;
	struct folio *const *folio = access->folios;
	loff_t start = access->pos;
	bool missing = false;

	for (;;) {
		loff_t pos = (loff_t)index << PAGE_SHIFT;
		bool miss = amp_page_state(pages, amp_file_pfn(*folio, index)) &&
			    first_use_misses(recording, *folio, index);

		if (miss != missing && pos > start) {
			record_piece(recording, start, pos, missing);
			start = pos;
		}
		missing = miss;
		if (index++ == last)
			break;
		if (index >= folio_next_index(*folio))
			folio++;
	}
	record_piece(recording, start, access->end, missing);
}

void amp_trace_access(const struct amp_access *access)
{
	struct recording recording = { .access = access };
	struct amp_tracer *tracer;

	guard(rcu)();
	tracer = amp_tracer_of_current();
	if (!tracer || !(tracer->classes & AMP_EVENTS_CACHE))
		return;
	recording.tracer = tracer;
	recording.has_context = tracer->selection;
	if (!tracer->selection || is_selected(tracer->selection, access->entry, &recording.context))
		record_access(&recording);
	else if (access->kind == AMP_RECORD_WRITE)
		amp_page_states_fill(&tracer->pages, access->folios[0], AMP_PAGE_USED);
}

static noinline void trace_page_in_full(struct kiocb *iocb, struct folio *folio, loff_t end)
{
	amp_trace_access(&(struct amp_access){
		.file = iocb->ki_filp,
		.folios = &folio,
		.pos = iocb->ki_pos,
		.end = end,
		.kind = AMP_RECORD_READ,
		.entry = AMP_ENTRY_CALL,
	});
}

void amp_trace_page_read(struct kiocb *iocb, struct folio *folio, loff_t end)
{
	struct amp_tracer *tracer;
	u64 file, context;

	guard(rcu)();
	tracer = amp_tracer_of_current();
	if (!tracer || !(tracer->classes & AMP_EVENTS_CACHE))
		return;
	if (tracer->selection ||
	    amp_page_state(&tracer->pages, amp_file_pfn(folio, iocb->ki_pos >> PAGE_SHIFT))) {
		trace_page_in_full(iocb, folio, end);
		return;
	}
	context = amp_context_current(AMP_ENTRY_CALL);
	file = amp_file_number(iocb->ki_filp->f_mapping->host);
	if (name_all(tracer, iocb->ki_filp, file, context, AMP_ENTRY_CALL))
		amp_trace_hit(tracer, file, iocb->ki_pos, end - iocb->ki_pos, context);
}

void amp_trace_added(struct folio *folio)
{
	struct amp_tracer *tracer;

	guard(rcu)();
	tracer = rcu_dereference(amp_tracer);
	if (tracer)
		amp_page_states_fill(&tracer->pages, folio, amp_filter_passes(&tracer->filter) ?
				     AMP_PAGE_BLANK : AMP_PAGE_USED);
}

void amp_trace_fetched(struct file *file, pgoff_t index, unsigned long nr)
{
	enum amp_page_state state = AMP_PAGE_FETCHED;
	struct amp_tracer *tracer;
	enum amp_entry entry;
	u64 context;

	guard(rcu)();
	tracer = amp_tracer_of_current();
	if (!tracer || !(tracer->classes & AMP_EVENTS_CACHE))
		return;
	entry = amp_current_entry();
	if (!tracer->selection)
		context = amp_context_current(entry);
	else if (!is_selected(tracer->selection, entry, &context))
		state = AMP_PAGE_USED;

	amp_page_states_change(&tracer->pages, file->f_mapping, index, nr, ULONG_MAX, state);
	if (state == AMP_PAGE_FETCHED)
		record_fetch(tracer, file, index, nr, context, entry);
}

void amp_trace_migrated(struct folio *old, struct folio *new)
{
	struct amp_tracer *tracer;

	guard(rcu)();
	tracer = rcu_dereference(amp_tracer);
	if (tracer)
		amp_page_states_move(&tracer->pages, old, new);
}
