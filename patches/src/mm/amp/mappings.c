// SPDX-License-Identifier: GPL-2.0
/*
 * Partitions for mapped files.
 *
 * A fault maps a window of pages, and nothing tells us when the program is done
 * with them. So the whole window counts as used, and folios that are to leave
 * are unmapped once the faults have moved on, which demotes them.
 *
 * A page that stays mapped is hit unseen, and a loop's retained part would seem
 * to be idle. So its sampled pages are unmapped too, and the next pass reports
 * them with a minor fault. This is done only just after a read from disk, or
 * while we are demoting, so a mapping that fits in memory pays for it once.
 *
 * Where readahead/ knows how a task goes through a mapping that does not fit, it
 * has all pages unmapped behind the task, and reclaim treats them as it does those
 * of read().
 */
#include <linux/amp.h>
#include <linux/userfaultfd_k.h>

#include "claim.h"
#include "compat.h"
#include "mappings.h"
#include "neighbours.h"
#include "readahead.h"
#include "sampler.h"

/* The default of fault_around_bytes; only pages that are really mapped count. */
#define WINDOW_PAGES	(SZ_64K / PAGE_SIZE ?: 1)
/* On each side of the fault. */
#define GROUPS_REARMED	2
/* Pages unmapped for each that a stream reads again, and in one fault. */
#define SWEEP_SPEED	16
#define MAX_SWEPT_PAGES	(SZ_64M / PAGE_SIZE)
/* One instruction can need two operands, each across a page boundary. */
#define PAGES_AT_ONCE	4

struct window {
	struct amp_page_range range;
	enum amp_use_kind kind;
	unsigned long largest_folio;
	bool fetched;	/* it has pages that nobody had used */
	bool watched;	/* it has a sample, and we are demoting */
};

struct recent_faults {
	unsigned long pages[PAGES_AT_ONCE];
	unsigned int next;
};

static DEFINE_PER_CPU(struct recent_faults, recent_faults);

static bool maps_file_otherwise(struct vm_area_struct *vma, unsigned long address)
{
	struct vm_area_struct *other;

	guard(rcu)();
	other = vma_lookup(vma->vm_mm, address);
	return other && READ_ONCE(other->vm_file) == vma->vm_file &&
	       ((READ_ONCE(other->vm_flags) ^ vma->vm_flags) & VM_ACCESS_FLAGS);
}

/*
 * The constants and variables of a program or library lie next to its code. Stock
 * reclaim sees their hits and we do not, and each sample that we unmapped and it
 * evicted would cost a whole readaround.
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

static struct amp_page_range within_vma(struct vm_area_struct *vma, pgoff_t end, unsigned long nr)
{
	return (struct amp_page_range){
		.start = max(end - min(end, nr), vma->vm_pgoff),
		.end = min(end, vma->vm_pgoff + vma_pages(vma)),
	};
}

static struct amp_page_range mapped_by(struct vm_fault *vmf)
{
	unsigned long nr = pmd_trans_huge(pmdp_get_lockless(vmf->pmd)) ? PTRS_PER_PTE :
									  WINDOW_PAGES;

	return within_vma(vmf->vma, vmf->pgoff + nr - (vmf->address >> PAGE_SHIFT) % nr, nr);
}

/* Takes no reference: a folio that is replaced meanwhile is one window misjudged. */
static struct amp_page_range folio_around(struct address_space *mapping, pgoff_t index)
{
	XA_STATE(xas, &mapping->i_pages, index);
	unsigned long nr = 1;
	void *entry;

	guard(rcu)();
	entry = xas_load(&xas);
	if (entry && !xa_is_value(entry) && !xa_is_internal(entry))
		nr <<= xas_get_order(&xas);
	return (struct amp_page_range){ round_down(index, nr), round_down(index, nr) + nr };
}

/* From what a fault was asked to map, to what it has mapped. */
void amp_widen_to_folios(struct vm_area_struct *vma, struct amp_page_range *range)
{
	struct address_space *mapping = vma->vm_file->f_mapping;
	pgoff_t end;

	if (!AMP_MAPS_WHOLE_FOLIOS || !mapping_large_folio_support(mapping) ||
	    range->start >= range->end)
		return;
	end = folio_around(mapping, range->end - 1).end;
	*range = within_vma(vma, end, end - folio_around(mapping, range->start).start);
}

/*
 * Most faults map only pages that are none of our business, and taking a reference to
 * each would cost far more than this look. A stale entry is one page misjudged.
 */
static struct amp_page_range unsettled_part(struct address_space *mapping,
					    struct amp_page_range range)
{
	struct amp_page_range part = { .start = range.end };
	XA_STATE(xas, &mapping->i_pages, range.start);
	struct amp_state *state;
	struct folio *folio;

	if (mapping_large_folio_support(mapping) || range.start >= range.end)
		return range;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (!state)
		return part;
	xas_for_each(&xas, folio, range.end - 1) {
		const u16 *tag;

		if (xas_retry(&xas, folio) || xa_is_value(folio))
			continue;
		tag = amp_tag_at(&state->tags, folio_pfn(folio));
		if (tag && !amp_tag_settled(READ_ONCE(*tag))) {
			part.start = min(part.start, xas.xa_index);
			part.end = xas.xa_index + 1;
		}
	}
	return part;
}

typedef void visit_fn(struct amp_state *state, struct amp_use *use, void *data);

/* Visits the part in @range of each mapped folio, but may skip those that are settled. */
static void visit_mapped(struct vm_area_struct *vma, struct amp_page_range range, visit_fn *visit,
			 void *data)
{
	struct address_space *mapping = vma->vm_file->f_mapping;
	struct amp_use use = { .inode = mapping->host };
	struct folio_batch batch;
	pgoff_t next;

	range = unsettled_part(mapping, range);
	next = range.start;
	folio_batch_init(&batch);
	while (next < range.end && filemap_get_folios(mapping, &next, range.end - 1, &batch)) {
		for (unsigned int i = 0; i < folio_batch_count(&batch); i++) {
			struct folio *folio = batch.folios[i];
			pgoff_t start = max(range.start, folio->index);
			struct amp_state *state;

			guard(rcu)();
			state = rcu_dereference(amp_state);
			use.tags = state ? amp_folio_tags(&state->tags, folio) : NULL;
			if (!use.tags || !folio_mapped(folio))
				continue;

			use.folio = folio;
			use.first = start - folio->index;
			use.nr = min(range.end, folio_next_index(folio)) - start;
			visit(state, &use, data);
		}
		/* Not folio_batch_release(), which would drain the LRU batches. */
		folios_put(&batch);
	}
}

static void use_folio(struct amp_state *state, struct amp_use *use, void *data)
{
	struct window *window = data;
	u16 tag = READ_ONCE(use->tags[use->first]);

	window->fetched |= amp_tag_is_fresh(tag) || (tag & AMP_TAG_LEAVING);
	window->largest_folio = max_t(long, window->largest_folio, folio_nr_pages(use->folio));
	use->kind = window->kind;
	use->hole = amp_tag_is_fresh(tag) && amp_fills_hole(state, use);
	amp_note_use(state, use);

	for (unsigned long page = use->first; page < use->first + use->nr; page++)
		if (!window->watched && (READ_ONCE(use->tags[page]) & AMP_TAG_SAMPLED))
			window->watched = amp_is_acting(state, use->folio);
}

/* Gathers the span of the leaving folios that end within the visited range. */
static void find_leaving(struct amp_state *state, struct amp_use *use, void *data)
{
	struct amp_page_range *leaving = data;

	if (!(READ_ONCE(*use->tags) & AMP_TAG_LEAVING) ||
	    use->first + use->nr < folio_nr_pages(use->folio))
		return;
	leaving->start = min(leaving->start, use->folio->index);
	leaving->end = folio_next_index(use->folio);
}

static void find_sample(struct amp_state *state, struct amp_use *use, void *data)
{
	if (READ_ONCE(use->tags[use->first]) & AMP_TAG_SAMPLED) {
		folio_get(use->folio);
		*(struct folio **)data = use->folio;
	}
}

static void unmap_range(struct vm_area_struct *vma, pgoff_t end, unsigned long nr)
{
	struct amp_page_range range = within_vma(vma, end, nr);

	amp_zap_file_pages(vma, vma->vm_start + ((range.start - vma->vm_pgoff) << PAGE_SHIFT),
			   (range.end - range.start) << PAGE_SHIFT);
}

static void unmap_leaving_in(struct vm_fault *vmf, pgoff_t end, unsigned long nr)
{
	struct amp_page_range leaving = { .start = ULONG_MAX };

	visit_mapped(vmf->vma, within_vma(vmf->vma, end, nr), find_leaving, &leaving);
	if (leaving.end)
		unmap_range(vmf->vma, leaving.end, leaving.end - leaving.start);
}

/* One window stays mapped behind the fault, for code that looks back a little. */
static void unmap_leaving(struct vm_fault *vmf, const struct window *window)
{
	unsigned long nr = 2 * max_t(unsigned long, window->largest_folio, WINDOW_PAGES);
	const struct amp_page_range *range = &window->range;

	unmap_leaving_in(vmf, range->start - min_t(pgoff_t, range->start, WINDOW_PAGES), nr);

	/* A walk backwards enters a window at its end. */
	if (vmf->pgoff + 1 == range->end)
		unmap_leaving_in(vmf, range->end + WINDOW_PAGES + window->largest_folio + nr, nr);
}

/* The sampled page so many groups from the window's. Below zero it wraps to no page. */
static pgoff_t sample_at(struct vm_fault *vmf, const struct window *window, long groups)
{
	const struct amp_page_range *range = &window->range;
	pgoff_t edge = AMP_MAPS_WHOLE_FOLIOS && groups > 0 ? range->end - 1 : range->start;
	struct amp_state *state;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (!state)
		return range->start;
	return amp_sample_near(state, vmf->vma->vm_file->f_mapping->host,
			       edge + groups * BIT(state->engine->shift));
}

/* Linux counts the unmapping as a use, which would activate it before its neighbours. */
static void unmap_sample(struct vm_area_struct *vma, pgoff_t index)
{
	struct folio *folio = NULL;
	bool referenced;

	visit_mapped(vma, within_vma(vma, index + 1, 1), find_sample, &folio);
	if (!folio)
		return;
	referenced = folio_test_clear_referenced(folio);
	unmap_range(vma, index + 1, 1);
	if (!referenced)
		folio_clear_referenced(folio);
	folio_put(folio);
}

static void rearm_samples(struct vm_fault *vmf, const struct window *window)
{
	for (long groups = -GROUPS_REARMED; groups <= GROUPS_REARMED; groups++) {
		pgoff_t index = sample_at(vmf, window, groups);

		if (index < window->range.start || index >= window->range.end)
			unmap_sample(vmf->vma, index);
	}
}

static void find_watched(struct amp_state *state, struct amp_use *use, void *data)
{
	*(bool *)data = READ_ONCE(use->tags[use->first]) & (AMP_TAG_SAMPLED | AMP_TAG_LEAVING);
}

/*
 * The task is done with a record. All of it is unmapped, so that reclaim treats its
 * samples like the rest. A lookup's page may be hot, and stays unless it has to go.
 */
void amp_unmap_record(struct vm_area_struct *vma, struct amp_page_range range)
{
	unsigned long nr = range.end - range.start;
	bool unmap = nr > 1;

	range = within_vma(vma, range.end, nr);
	if (!unmap)
		visit_mapped(vma, range, find_watched, &unmap);
	if (unmap && range.start < range.end)
		unmap_range(vma, range.end, range.end - range.start);
}

/*
 * A stream is reading @nr pages again, so its mapping does not fit. The parts that it
 * populated, or read while there was room, are still mapped, and their hits unseen.
 * Each window stands for a larger part of the mapping, which we now unmap.
 */
void amp_sweep_mapping(struct vm_area_struct *vma, pgoff_t index, unsigned long nr)
{
	pgoff_t start = vma->vm_pgoff + (index - vma->vm_pgoff) * SWEEP_SPEED % vma_pages(vma);

	nr = min(nr * SWEEP_SPEED, MAX_SWEPT_PAGES);
	unmap_range(vma, start + nr, nr);
}

/*
 * If the faults on two pages unmapped each other, a load across both would never
 * complete. So a fault that repeats one of the last few unmaps nothing. A task that
 * is preempted or migrates only takes a few more faults to be noticed.
 */
static bool repeats_recent_fault(struct vm_fault *vmf)
{
	unsigned long page = (vmf->address & PAGE_MASK) ^ (unsigned long)vmf->vma->vm_mm;
	struct recent_faults *recent;

	guard(preempt)();
	recent = this_cpu_ptr(&recent_faults);
	for (unsigned int i = 0; i < PAGES_AT_ONCE; i++)
		if (recent->pages[i] == page)
			return true;
	recent->pages[recent->next++ % PAGES_AT_ONCE] = page;
	return false;
}

void __amp_file_fault_done(struct vm_fault *vmf, vm_fault_t result)
{
	bool by_user = vmf->flags & FAULT_FLAG_USER;
	struct window window = { .kind = by_user ? AMP_USE_USER_FAULT : AMP_USE_KERNEL_FAULT };
	enum amp_rearming rearming;

	/* After a retry the VMA is no longer ours to look at. */
	if (result & (VM_FAULT_ERROR | VM_FAULT_RETRY | VM_FAULT_COMPLETED) ||
	    vmf->flags & FAULT_FLAG_WRITE || !amp_maps_plain_data(vmf->vma))
		return;

	window.range = mapped_by(vmf);
	rearming = amp_readahead_faulted(vmf, &window.range);
	amp_widen_to_folios(vmf->vma, &window.range);
	visit_mapped(vmf->vma, window.range, use_folio, &window);

	/* Whoever asked the kernel to populate a range wants it to stay mapped. */
	if (!by_user)
		return;
	if (!(window.fetched || window.watched) || repeats_recent_fault(vmf))
		return;
	if (window.fetched)
		unmap_leaving(vmf, &window);
	if (rearming == AMP_REARM_SAMPLES)
		rearm_samples(vmf, &window);
}
