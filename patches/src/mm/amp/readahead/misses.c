// SPDX-License-Identifier: GPL-2.0
/*
 * The hooks of readahead: they read the window that a visit (visit.c) is given.
 *
 * Whoever chose a window, the samples in it are tagged with the context that missed,
 * so that their first use or their eviction can be told to that context.
 */
#include <linux/amp_readahead.h>

#include "../compat.h"
#include "../readahead.h"
#include "islands.h"
#include "savings.h"
#include "visit.h"

/* The pages between the window's mark and its end. */
static unsigned long marked_pages(enum amp_window_kind kind, unsigned long nr, bool first)
{
	if (kind == AMP_WINDOW_AROUND)
		return nr / 4;
	return first ? nr / 2 : nr;
}

static void read_window(struct file *file, const struct amp_window *window, bool first)
{
	struct file_ra_state *ra = &file->f_ra;
	DEFINE_READAHEAD(ractl, file, ra, file->f_mapping, window->pages.start);
	unsigned long nr = amp_span_pages(window->pages);

	if (window->kind == AMP_WINDOW_RECORD || window->kind == AMP_WINDOW_SEQUEL) {
		force_page_cache_ra(&ractl, nr);
		return;
	}
	ra->start = window->pages.start;
	ra->size = nr;
	ra->async_size = marked_pages(window->kind, nr, first);
	amp_read_small_folios(&ractl);
}

/* What is about to be read for a scan, by us or by Linux; empty for anybody else. */
static struct amp_span scan_window(const struct amp_visit *visit, struct folio *marked)
{
	struct file_ra_state *ra = &visit->file->f_ra;
	enum amp_window_kind kind = visit->window.kind;
	pgoff_t next = ra->start + ra->size;

	if (kind == AMP_WINDOW_STREAM || kind == AMP_WINDOW_SEQUEL)
		return visit->window.pages;
	if (kind == AMP_WINDOW_STOCK && marked && ra_has_index(ra, marked->index))
		return (struct amp_span){ next, next + min(2 * ra->size, ra->ra_pages) };
	return (struct amp_span){};
}

/* Returns false if Linux is to go on. @marked is NULL for a miss, and @fpin for a read. */
static bool carry_out(const struct amp_visit *visit, struct folio *marked, struct file **fpin)
{
	struct vm_area_struct *vma = visit->vmf ? visit->vmf->vma : NULL;

	/* Under IOCB_NOWAIT nothing may wait for reclaim. */
	if (visit->islands && !(current->flags & PF_MEMALLOC_NOIO))
		amp_islands_clear(visit->file->f_mapping, scan_window(visit, marked),
				  &(struct amp_scanner){ visit->cgroup, vma });
	if (visit->window.kind == AMP_WINDOW_STOCK)
		return false;
	if (marked)
		folio_clear_readahead(marked);
	if (visit->window.kind == AMP_WINDOW_NONE)
		return true;

	if (fpin)
		*fpin = maybe_unlock_mmap_for_io(visit->vmf, *fpin);
	read_window(visit->file, &visit->window, !marked);
	return true;
}

bool __amp_read_missed(struct file *file, pgoff_t index, unsigned long nr)
{
	struct amp_visit visit = { .file = file };

	amp_visit_missing(&visit, index, nr);
	return carry_out(&visit, NULL, NULL);
}

bool __amp_fault_missed(struct vm_fault *vmf, struct file **fpin)
{
	struct amp_visit visit = { .file = vmf->vma->vm_file, .vmf = vmf };

	amp_visit_missing(&visit, vmf->pgoff, 1);
	return carry_out(&visit, NULL, fpin);
}

bool __amp_read_marked(struct file *file, struct folio *folio)
{
	struct amp_visit visit = { .file = file };

	amp_visit_marked(&visit, folio);
	return carry_out(&visit, folio, NULL);
}

bool __amp_fault_marked(struct vm_fault *vmf, struct folio *folio, struct file **fpin)
{
	struct amp_visit visit = { .file = vmf->vma->vm_file, .vmf = vmf };

	amp_visit_marked(&visit, folio);
	return carry_out(&visit, folio, fpin);
}

static void tag_sample(struct amp_state *state, struct address_space *mapping, pgoff_t index,
		       u32 record)
{
	struct folio *folio = xa_load(&mapping->i_pages, index);
	u32 *tags = folio && !xa_is_value(folio) ? amp_folio_tags(&state->tags, folio) : NULL;
	u32 old = tags ? READ_ONCE(tags[index - folio->index]) : 0;

	if ((old & AMP_TAG_SAMPLE) && amp_tag_history(old) == AMP_HISTORY_UNREAD)
		amp_tag_change(&state->tags, tags + (index - folio->index), old,
			       amp_tag(record, AMP_HISTORY_UNREAD, old) | AMP_TAG_SAMPLE |
				       AMP_TAG_AHEAD);
}

static void measure_stock(const struct amp_trail *trail, struct amp_span pages, bool observing)
{
	struct amp_reader *reader = trail->reader.reader;

	spin_lock(&reader->lock);
	if (reader->key == trail->reader.key) {
		if (observing)
			amp_savings_observed_read(reader, pages);
		else
			amp_savings_stock_read(reader, pages, trail->wanted);
	}
	spin_unlock(&reader->lock);
}

void __amp_readahead_starts(struct readahead_control *ractl)
{
	struct amp_span pages = { readahead_index(ractl), readahead_index(ractl) };
	const struct inode *inode = ractl->mapping->host;
	struct amp_state *state;
	struct amp_trail *trail;
	struct amp_span wanted;
	unsigned long group;
	u32 record;

	pages.end += readahead_count(ractl);
	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (!state || !ractl->file || amp_file_has_advice(ractl->file, NULL))
		return;

	trail = amp_trail_slot(state->readahead);
	scoped_guard(spinlock, &trail->lock) {
		if (trail->pid != current->pid || !trail->reader.reader ||
		    trail->file != amp_file_key(state, inode))
			return;
		record = trail->reader.key;
		wanted = trail->wanted;
		if (state->policy.observe || amp_span_has(trail->stock_reach, pages.start))
			measure_stock(trail, pages, state->policy.observe);
	}

	group = BIT(state->engine->shift);
	for (pgoff_t first = round_down(pages.start, group); first < pages.end; first += group) {
		pgoff_t index =
			amp_sample_near(amp_page_of(state, inode, first), state->engine->shift);

		if (amp_span_has(pages, index) && !amp_span_has(wanted, index))
			tag_sample(state, ractl->mapping, index, record);
	}
}
