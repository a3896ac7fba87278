// SPDX-License-Identifier: GPL-2.0
/*
 * The hook for faults. It neither sleeps nor takes a lock of the address space.
 *
 * All that a fault maps counts as used. From then on those pages are hit unseen, and nothing
 * tells us when the program is done with them. But faults that come in order show a reader
 * that is passing through, and what it leaves behind is treated like pages that were read.
 */
#include <linux/amp.h>
#include <linux/userfaultfd_k.h>

#include "compat.h"
#include "mappings.h"
#include "readahead.h"
#include "use.h"

/* The default of fault_around_bytes. */
#define WINDOW_PAGES	(SZ_64K / PAGE_SIZE ?: 1)

static bool maps_file_otherwise(struct vm_area_struct *vma, unsigned long address)
{
	struct vm_area_struct *other;

	guard(rcu)();
	other = vma_lookup(vma->vm_mm, address);
	return other && READ_ONCE(other->vm_file) == vma->vm_file &&
	       ((READ_ONCE(other->vm_flags) ^ vma->vm_flags) & VM_ACCESS_FLAGS);
}

/*
 * The constants and variables of a program or library lie next to its code. Reclaim
 * sees their hits and we do not, and each wrong guess would cost a whole readaround.
 */
static bool is_part_of_program(struct vm_area_struct *vma)
{
	if (vma->vm_flags & VM_EXEC)
		return true;
	return !(vma->vm_flags & VM_MAYSHARE) && (maps_file_otherwise(vma, vma->vm_start - 1) ||
						  maps_file_otherwise(vma, vma->vm_end));
}

bool amp_maps_plain_data(struct vm_area_struct *vma)
{
	return amp_maps_page_cache(vma) &&
	       !(vma->vm_flags & (VM_LOCKED | VM_SPECIAL)) && !userfaultfd_armed(vma) &&
	       !is_part_of_program(vma);
}

/* Going backwards, a reader has not passed its pages: the next readaround fetches them again. */
static bool follows_last_fault(const struct amp_file_run *run, unsigned long position)
{
	unsigned long start = READ_ONCE(run->mapped_start);

	return in_range(position, start, READ_ONCE(run->mapped_end) + WINDOW_PAGES - start);
}

/* Sets the part of the folio that will be mapped. */
static void find_part(struct amp_touch *touch, struct folio *folio, pgoff_t first, pgoff_t last)
{
	bool whole = AMP_MAPS_WHOLE_FOLIOS || folio_test_pmd_mappable(folio);
	pgoff_t start = whole ? folio->index : max(first, folio->index);
	pgoff_t end = whole ? folio_next_index(folio) : min(last + 1, folio_next_index(folio));

	touch->folio = folio;
	touch->first = start - folio->index;
	touch->nr = end - start;
}

/* What was read around a program's page is the program's too, though no fault has asked for it. */
static noinline void ignore_around(struct amp_state *state, struct file *file, pgoff_t index)
{
	struct amp_touch touch = { .inode = file->f_mapping->host };
	unsigned long reach = READ_ONCE(file->f_ra.ra_pages);
	XA_STATE(xas, &file->f_mapping->i_pages, index - min(index, reach));

	xas_for_each(&xas, touch.folio, index + reach) {
		if (xas_retry(&xas, touch.folio) || xa_is_value(touch.folio) ||
		    !folio_try_get(touch.folio))
			continue;
		if (touch.folio == xas_reload(&xas)) {
			touch.nr = folio_nr_pages(touch.folio);
			amp_ignore_pages(state, &touch);
		}
		folio_put(touch.folio);
	}
}

void __amp_file_fault(struct vm_fault *vmf, pgoff_t first, pgoff_t last)
{
	struct address_space *mapping = vmf->vma->vm_file->f_mapping;
	struct amp_touch touch = { .inode = mapping->host, .mapped = true };
	unsigned long base = (unsigned long)mapping, start = ULONG_MAX, end = 0;
	XA_STATE(xas, &mapping->i_pages, first);
	struct amp_state *state;
	struct amp_file_run *run;
	struct folio *folio;
	bool plain, is_fetched = false;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (!state || !amp_maps_page_cache(vmf->vma))
		return;
	plain = amp_maps_plain_data(vmf->vma);
	run = amp_run_of(raw_cpu_ptr(&state->cpus->runs), mapping);
	touch.passing = follows_last_fault(run, base + vmf->pgoff);
	touch.passing |= plain && amp_readahead_faulted(state, vmf);
	/* Whoever has the kernel populate a range wants it to stay mapped. */
	touch.passing &= (vmf->flags & (FAULT_FLAG_USER | FAULT_FLAG_WRITE)) == FAULT_FLAG_USER;

	xas_for_each(&xas, folio, last) {
		const u32 *tag;

		if (xas_retry(&xas, folio) || xa_is_value(folio))
			continue;
		/* Programs fault most, and a stale look at their pages does no harm. */
		tag = amp_tag_at(&state->tags, folio_pfn(folio));
		if (!tag || ((READ_ONCE(*tag) & AMP_TAG_IGNORED) && !folio_test_large(folio)) ||
		    !folio_try_get(folio))
			continue;
		if (folio == xas_reload(&xas) && folio_test_uptodate(folio)) {
			find_part(&touch, folio, first, last);
			start = min(start, folio->index + touch.first);
			end = folio->index + touch.first + touch.nr;
			is_fetched |= amp_tag_record(READ_ONCE(*tag)) &&
				      amp_tag_history(READ_ONCE(*tag)) == AMP_HISTORY_UNREAD;
			if (plain)
				amp_note_touch(state, &touch);
			else
				amp_ignore_pages(state, &touch);
		}
		folio_put(folio);
	}
	if (!plain && is_fetched && is_part_of_program(vmf->vma))
		ignore_around(state, vmf->vma->vm_file, vmf->pgoff);
	if (end) {
		WRITE_ONCE(run->mapped_start, base + start);
		WRITE_ONCE(run->mapped_end, base + end);
	}
}
