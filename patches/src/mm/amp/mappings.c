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

static bool maps_file_otherwise(struct vm_area_struct *vma, unsigned long address)
{
	struct vm_area_struct *other;

	guard(rcu)();
	other = vma_lookup(vma->vm_mm, address);
	return other && READ_ONCE(other->vm_file) == vma->vm_file &&
	       ((READ_ONCE(other->vm_flags) ^ vma->vm_flags) & VM_ACCESS_FLAGS);
}

/* The constants and variables of a program or library lie next to its code. */
static bool is_part_of_program(struct vm_area_struct *vma)
{
	if (vma->vm_flags & VM_EXEC)
		return true;
	return !(vma->vm_flags & VM_MAYSHARE) && (maps_file_otherwise(vma, vma->vm_start - 1) ||
						  maps_file_otherwise(vma, vma->vm_end));
}

/* So that the fault gets the right name. Returns true for a program. The VMA must be stable. */
bool amp_note_mapping(struct amp_state *state, struct vm_area_struct *vma)
{
	struct address_space *mapping = vma->vm_file->f_mapping;
	bool is_program = is_part_of_program(vma);

	WRITE_ONCE(amp_run_of(raw_cpu_ptr(&state->cpus->runs), mapping)->program,
		   is_program ? mapping : NULL);
	return is_program;
}

static bool follows_last_fault(const struct amp_file_run *run, struct vm_fault *vmf)
{
	unsigned long start = READ_ONCE(run->mapped_start) - AMP_FAULT_AROUND_PAGES;
	unsigned long end = READ_ONCE(run->mapped_end) + AMP_FAULT_AROUND_PAGES;

	return in_range((unsigned long)vmf->vma->vm_file->f_mapping + vmf->pgoff, start,
			end - start);
}

/* Whoever populates a range wants it to stay mapped. */
static bool is_passing(struct amp_state *state, const struct amp_file_run *run,
		       struct vm_fault *vmf)
{
	struct inode *inode = vmf->vma->vm_file->f_mapping->host;

	if (amp_is_populating(vmf) || (vmf->flags & FAULT_FLAG_WRITE))
		return false;
	return follows_last_fault(run, vmf) ||
	       amp_is_in_record(state, amp_page_of(state, inode, vmf->pgoff));
}

/* Only its second fault shows a reader that is passing. Half a record would be worth nothing. */
static void pass_last_fault(struct amp_state *state, const struct amp_file_run *run,
			    struct address_space *mapping, enum amp_passed_action action)
{
	pgoff_t start = READ_ONCE(run->mapped_start) - (unsigned long)mapping;
	pgoff_t nr = READ_ONCE(run->mapped_end) - (unsigned long)mapping - start;

	if (nr - 1 < AMP_FAULT_AROUND_PAGES)
		amp_pass_range(state, mapping, start, start + nr - 1, action, NULL);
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

/*
 * Programs fault most, on pages that others have just mapped. A stale look does no harm.
 * @known is a tag that was old news, since neighbours mostly have the same.
 */
static bool is_old_news(struct amp_state *state, struct folio *folio, u32 *known)
{
	const u32 *place = amp_tag_at(&state->tags, folio_pfn(folio));
	u32 tag = place ? READ_ONCE(*place) & ~AMP_TAG_SAMPLE : AMP_TAG_IGNORED;
	const struct amp_record *record;

	if (amp_peek_is_large(folio))
		return !place;
	if (tag == *known || (tag & AMP_TAG_IGNORED))
		return true;
	record = amp_record_by_id(state->engine, amp_tag_record(tag));
	if (!record || !amp_tag_is_newly_mapped(tag, amp_record_now(record)))
		return false;
	*known = tag;
	return true;
}

/* As in amp_note_plain_hit(), a small folio needs no reference for a new tag alone. */
static bool follow_last_folio(struct amp_state *state, const struct amp_touch *touch,
			      struct xa_state *xas, struct folio *folio)
{
	u32 *place = touch->new ? amp_tag_at(&state->tags, folio_pfn(folio)) : NULL;

	return place && READ_ONCE(*place) == touch->old && !amp_peek_is_large(folio) &&
	       test_bit(PG_uptodate, amp_folio_flags(folio)) &&
	       amp_peek_charge(folio) == touch->charge && folio == xas_reload(xas) &&
	       amp_follow_neighbour(state, touch, xas->xa_index, place, 1);
}

void __amp_file_fault(struct vm_fault *vmf, pgoff_t first, pgoff_t last)
{
	struct vm_area_struct *vma = vmf->vma;
	struct address_space *mapping = vma->vm_file->f_mapping;
	struct amp_touch touch = { .inode = mapping->host, .mapped = true };
	unsigned long base = (unsigned long)mapping, start = ULONG_MAX, end = 0;
	bool is_pinned = (vma->vm_flags & (VM_LOCKED | VM_SPECIAL)) || userfaultfd_armed(vma);
	XA_STATE(xas, &mapping->i_pages, first);
	struct amp_state *state;
	struct amp_file_run *run;
	enum amp_passed_action action = AMP_PASSED_NOTHING;
	u32 known = AMP_TAG_IGNORED;
	struct folio *folio;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (!state || !amp_maps_page_cache(vma))
		return;
	run = amp_run_of(raw_cpu_ptr(&state->cpus->runs), mapping);

	xas_for_each(&xas, folio, last) {
		if (xas_retry(&xas, folio) || xa_is_value(folio) ||
		    (!is_pinned && is_old_news(state, folio, &known)))
			continue;
		if (follow_last_folio(state, &touch, &xas, folio)) {
			WRITE_ONCE(run->visited, base + xas.xa_index);
			end = xas.xa_index + 1;
			continue;
		}
		if (!folio_try_get(folio))
			continue;
		if (folio == xas_reload(&xas) && folio_test_uptodate(folio)) {
			if (!end)
				touch.passing = !amp_note_mapping(state, vma) &&
						is_passing(state, run, vmf);
			find_part(&touch, folio, first, last);
			start = min(start, folio->index + touch.first);
			end = folio->index + touch.first + touch.nr;
			if (is_pinned)
				amp_ignore_pages(state, &touch);
			else
				action = amp_note_touch(state, &touch);
			xas_advance(&xas, folio_next_index(folio) - 1);
		}
		folio_put(folio);
	}
	if (!end)
		return;
	if (action != AMP_PASSED_NOTHING && !READ_ONCE(run->was_passing) &&
	    follows_last_fault(run, vmf))
		pass_last_fault(state, run, mapping, action);
	WRITE_ONCE(run->was_passing, touch.passing);
	/* Fault-around has passed over its page, and the rest may come once more. */
	if (first == last && base + start >= READ_ONCE(run->mapped_start) &&
	    base + end <= READ_ONCE(run->mapped_end))
		return;
	WRITE_ONCE(run->mapped_start, base + start);
	WRITE_ONCE(run->mapped_end, base + end);
}
