// SPDX-License-Identifier: GPL-2.0
/* Turns the page cache's hooks into accesses, and hands them to the observers. */

#include <linux/amp.h>
#include <linux/pagemap.h>

#include "../compat.h"
#include "access.h"
#include "profile.h"
#include "trace.h"

static __always_inline void observe(const struct amp_access *access)
{
	if (amp_wants(trace))
		amp_trace_access(access);
	if (amp_profiling())
		amp_profile_access(access);
}

/* Inlined into both observers' halves, which stay out of the way of the common case. */
static __always_inline void observe_read(struct kiocb *iocb, struct folio_batch *batch, loff_t end,
					 size_t done, void (*observer)(const struct amp_access *))
{
	struct folio *last = batch->folios[folio_batch_count(batch) - 1];
	struct amp_access access = {
		.file = iocb->ki_filp,
		.folios = batch->folios,
		.pos = iocb->ki_pos,
		.end = min_t(loff_t, end, folio_pos(last) + folio_size(last)),
		.kind = AMP_RECORD_READ,
		.entry = AMP_ENTRY_CALL,
		.continued = done,
	};

	if (likely(access.pos < access.end))
		observer(&access);
}

static noinline void trace_read(struct kiocb *iocb, struct folio_batch *batch, loff_t end,
				size_t done)
{
	observe_read(iocb, batch, end, done, amp_trace_access);
}

static noinline void profile_read(struct kiocb *iocb, struct folio_batch *batch, loff_t end,
				  size_t done)
{
	if (IS_ENABLED(CONFIG_AMP_PROFILE))
		observe_read(iocb, batch, end, done, amp_profile_access);
}

static __always_inline bool within_page(const struct kiocb *iocb, loff_t end)
{
	return !((iocb->ki_pos ^ (end - 1)) >> PAGE_SHIFT);
}

static __always_inline void offer_to_profile(struct kiocb *iocb, struct folio_batch *batch,
					     loff_t end, size_t done)
{
	if (amp_profiling() &&
	    !(within_page(iocb, end) && amp_profile_skips(batch->folios[0], iocb->ki_pos)))
		profile_read(iocb, batch, end, done);
}

static noinline void offer_to_both(struct kiocb *iocb, struct folio_batch *batch, loff_t end,
				   size_t done)
{
	if (!done && within_page(iocb, end))
		amp_trace_page_read(iocb, batch->folios[0], end);
	else
		trace_read(iocb, batch, end, done);
	offer_to_profile(iocb, batch, end, done);
}

void __amp_trace_read(struct kiocb *iocb, struct folio_batch *batch, loff_t end, size_t done)
{
	if (amp_trace_spares(AMP_ENTRY_CALL) && this_cpu_dec_return(amp_until_recheck) > 0)
		offer_to_profile(iocb, batch, end, done);
	else if (!amp_profiling() && !done && within_page(iocb, end))
		amp_trace_page_read(iocb, batch->folios[0], end);
	else
		offer_to_both(iocb, batch, end, done);
}

void __amp_count_read(struct kiocb *iocb, struct folio_batch *batch, loff_t end, size_t done)
{
	offer_to_profile(iocb, batch, end, done);
}

void __amp_trace_splice(struct file *file, struct folio *folio, loff_t pos, size_t bytes,
			size_t done)
{
	observe(&(struct amp_access){
		.file = file,
		.folios = &folio,
		.pos = pos,
		.end = pos + bytes,
		.kind = AMP_RECORD_SPLICE,
		.entry = AMP_ENTRY_CALL,
		.continued = done,
	});
}

void __amp_trace_write(struct kiocb *iocb, struct folio *folio, loff_t pos, size_t bytes,
		       size_t copied)
{
	/* A short copy into a folio that was never read is thrown away and made again. */
	if (!copied || (copied < bytes && !folio_test_uptodate(folio)) ||
	    folio_test_swapbacked(folio))
		return;
	observe(&(struct amp_access){
		.file = iocb->ki_filp,
		.folios = &folio,
		.pos = pos,
		.end = pos + copied,
		.kind = AMP_RECORD_WRITE,
		.entry = AMP_ENTRY_CALL,
		.continued = pos != iocb->ki_pos,
	});
}
EXPORT_SYMBOL_GPL(__amp_trace_write);

static enum amp_entry fault_entry(const struct vm_fault *vmf)
{
	if (!(vmf->flags & FAULT_FLAG_USER))
		return AMP_ENTRY_CALL;
	return vmf->vma->vm_flags & VM_EXEC ? AMP_ENTRY_CODE_FAULT : AMP_ENTRY_FAULT;
}

void __amp_trace_fault(struct vm_fault *vmf)
{
	guard(rcu)();
	if (rcu_access_pointer(amp_tracer) || amp_profile_exists())
		amp_note()->fault_entry = fault_entry(vmf);
	if (amp_wants(latency) && !(vmf->flags & FAULT_FLAG_TRIED) &&
	    !amp_trace_spares(fault_entry(vmf)))
		amp_trace_begin();
}

void __amp_trace_map(struct vm_fault *vmf, struct page *page, unsigned int nr,
		     unsigned long address)
{
	struct vm_area_struct *vma = vmf->vma;
	struct file *file = vma->vm_file;
	struct folio *folio;
	loff_t pos;

	/* What is mapped is a private copy; what was used is its source. */
	if ((vmf->flags & FAULT_FLAG_WRITE) && !(vma->vm_flags & VM_SHARED))
		page = vmf->page;
	if (!page || !amp_maps_page_cache(vma))
		return;
	folio = page_folio(page);
	if (folio->mapping != file->f_mapping || folio_test_swapbacked(folio))
		return;

	pos = folio_pos(folio) + folio_page_idx(folio, page) * PAGE_SIZE;
	observe(&(struct amp_access){
		.file = file,
		.folios = &folio,
		.pos = pos,
		.end = pos + nr * PAGE_SIZE,
		.fault_address = vmf->address,
		.kind = AMP_RECORD_FAULT,
		.entry = fault_entry(vmf),
		.continued = !in_range(vmf->address, address, nr * PAGE_SIZE),
	});
}

void __amp_trace_add(struct folio *folio)
{
	if (amp_wants(trace))
		amp_trace_added(folio);
	if (amp_profiling())
		amp_profile_added(folio);
}

void __amp_trace_fetch(struct file *file, struct address_space *mapping, pgoff_t index,
		       unsigned long nr, bool ahead)
{
	/* File systems read their own metadata this way too. */
	if (!file || file->f_mapping != mapping)
		return;
	if (amp_wants(trace))
		amp_trace_fetched(file, index, nr);
	if (amp_profiling())
		amp_profile_fetched(file, index, nr, ahead);
}

void __amp_trace_migrate(struct folio *old, struct folio *new)
{
	if (folio_test_swapbacked(old) || folio_test_hugetlb(old))
		return;
	if (amp_wants(trace))
		amp_trace_migrated(old, new);
	if (amp_profiling())
		amp_profile_migrated(old, new);
}
