// SPDX-License-Identifier: GPL-2.0
/*
 * The partitions' hook for writes. ftrace cannot reach the copy, and a kprobe there would add
 * a third to a small write. But file systems check each write through one function first. Pages
 * that are cached count as written then, and the others when this task adds them.
 */
#include <linux/amp.h>

#include "amp/rest.h"
#include "layer.h"
#include "peek.h"

#define NR_WRITERS	1024
/* Bounds the time that one event takes. */
#define MAX_FOLIOS	16384

/**
 * struct writer - a task's last write. Tasks can share one, so it is only a hint
 * @pid: The task's.
 * @mapping: Only for comparing.
 * @end: The byte after the write.
 * @next_hole: The first page that it may have yet to add.
 * @holes_end: The page after the last such.
 */
static struct writer {
	pid_t pid;
	const struct address_space *mapping;
	loff_t end;
	pgoff_t next_hole, holes_end;
} ____cacheline_aligned_in_smp writers[NR_WRITERS];

static __always_inline struct writer *current_writer(void)
{
	struct writer *writer = &writers[(unsigned int)current->pid % NR_WRITERS];

	/* Or gcc works the address out anew for each field. */
	OPTIMIZER_HIDE_VAR(writer);
	return writer;
}

static __always_inline bool is_own(const struct writer *writer, const struct address_space *mapping)
{
	return READ_ONCE(writer->mapping) == mapping && READ_ONCE(writer->pid) == current->pid;
}

/* Reports what @folio has of the pages from @first to before @end, and returns where that ends. */
static pgoff_t report(struct inode *inode, struct folio *folio, pgoff_t first, pgoff_t end)
{
	first = max(first, folio->index);
	end = min(end, folio_next_index(folio));
	if (first >= end)
		return 0;
	__amp_folio_written(inode, folio, (first - folio->index) << PAGE_SHIFT,
			    (end - first) << PAGE_SHIFT);
	return end;
}

/* Returns the page after the last that is absent, or 0. */
static noinline pgoff_t report_cached(struct amp_state *state, struct address_space *mapping,
				      pgoff_t first, pgoff_t end)
{
	XA_STATE(xas, &mapping->i_pages, first);
	pgoff_t next = first, holes_end = 0;
	unsigned int folios = 0;
	struct folio *folio;

	xas_for_each(&xas, folio, end - 1) {
		if (xas_retry(&xas, folio))
			continue;
		if (++folios > MAX_FOLIOS) {
			this_cpu_inc(state->cpus->dropped);
			break;
		}
		if (xa_is_value(folio))
			continue;
		if (xas.xa_index > next)
			holes_end = xas.xa_index;
		next = xas.xa_index + 1;
		if ((!amp_peek_is_large(folio) && amp_is_settled(state, folio, xas.xa_index)) ||
		    !folio_try_get(folio))
			continue;
		if (folio == xas_reload(&xas))
			next = max(next, report(mapping->host, folio, first, end));
		folio_put(folio);
	}
	return next < end ? end : holes_end;
}

static __always_inline bool is_cached_and_settled(struct amp_state *state,
						  struct address_space *mapping, pgoff_t index)
{
	struct folio *folio = amp_peek_folio(mapping, index);

	return folio && READ_ONCE(folio->index) == index && amp_is_settled(state, folio, index);
}

static noinline void report_awake(struct address_space *mapping, pgoff_t first, pgoff_t end,
				  struct writer *writer)
{
	struct amp_state *state;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (state && (end > first + 1 || !is_cached_and_settled(state, mapping, first)))
		WRITE_ONCE(writer->holes_end, report_cached(state, mapping, first, end));
}

/* The last task to have @writer may not have added all of its pages. */
static noinline __cold void take_over(struct writer *writer)
{
	struct amp_state *state;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (state && READ_ONCE(writer->next_hole) < READ_ONCE(writer->holes_end))
		this_cpu_inc(state->cpus->dropped);
	WRITE_ONCE(writer->pid, current->pid);
	WRITE_ONCE(writer->mapping, NULL);
}

AMP_EXPECT(generic_write_checks, ssize_t, struct kiocb *, struct iov_iter *);
notrace void amp_on_write(struct ftrace_regs *regs)
{
	const struct kiocb *iocb = amp_entry_pointer(regs, 0);
	struct address_space *mapping = iocb->ki_filp->f_mapping;
	size_t bytes = iov_iter_count(amp_entry_pointer(regs, 1));
	struct writer *writer;
	pgoff_t first, last;
	bool is_sequel;
	loff_t pos;

	if (!amp_has_tags(mapping) || (iocb->ki_flags & IOCB_DIRECT) || !bytes)
		return;
	writer = current_writer();
	if (unlikely(READ_ONCE(writer->pid) != current->pid))
		take_over(writer);
	pos = iocb->ki_flags & IOCB_APPEND ? i_size_read(mapping->host) : iocb->ki_pos;
	first = pos >> PAGE_SHIFT;
	last = (pos + bytes - 1) >> PAGE_SHIFT;
	is_sequel = pos == READ_ONCE(writer->end) && READ_ONCE(writer->mapping) == mapping;
	WRITE_ONCE(writer->end, pos + bytes);
	/* Small writes fill a page in one visit. */
	if (is_sequel && first == last && offset_in_page(pos))
		return;

	WRITE_ONCE(writer->mapping, mapping);
	WRITE_ONCE(writer->next_hole, first);
	WRITE_ONCE(writer->holes_end, 0);
	if (amp_hooks_rest())
		amp_use_at_rest(mapping->host, first, last, true);
	else
		report_awake(mapping, first, last + 1, writer);
}

/* These two are for a folio that this task has just added, and has locked. */
bool amp_is_being_written(struct folio *folio)
{
	const struct writer *writer = current_writer();

	return is_own(writer, folio->mapping) && folio_pos(folio) < READ_ONCE(writer->end) &&
	       folio_next_index(folio) > READ_ONCE(writer->next_hole);
}

void amp_report_added_write(struct folio *folio)
{
	struct writer *writer = current_writer();
	pgoff_t next = report(folio->mapping->host, folio, READ_ONCE(writer->next_hole),
			      READ_ONCE(writer->holes_end));

	if (next)
		WRITE_ONCE(writer->next_hole, next);
}
