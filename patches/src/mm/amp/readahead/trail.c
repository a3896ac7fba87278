// SPDX-License-Identifier: GPL-2.0
/*
 * What a task uses after a miss.
 *
 * Fault-around hides that, so for a while after each miss the task gets less of it.
 * It never maps a sample, whose own fault then tells the truth about its neighbours.
 * It maps nothing within a probe's reach. And for a context that uses one record at
 * a time it maps that record only, or its neighbours would seem to reclaim to be in use.
 *
 * A task that has stopped going to the disk soon faults as on any kernel.
 */
#include <linux/amp_readahead.h>

#include "../mappings.h"
#include "../readahead.h"
#include "trail.h"

/* Makes the slot the current task's. */
void amp_trail_enter(struct amp_trail *trail)
{
	if (trail->pid == current->pid)
		return;
	WRITE_ONCE(trail->pid, current->pid);
	WRITE_ONCE(trail->probing, false);
	trail->takes_records = false;
	trail->narrowed_faults = 0;
	trail->reader.reader = NULL;
	trail->record = (struct amp_mapped_record){};
}

/* For the trail's last miss, before anything is read for it. */
void amp_trail_start_probe(struct amp_trail *trail, struct address_space *mapping)
{
	struct amp_probe *probe = &trail->probe;
	XA_STATE(xas, &mapping->i_pages, 0);
	struct amp_span span;
	void *entry;

	amp_probe_start(probe, trail->file, trail->wanted,
			DIV_ROUND_UP(i_size_read(mapping->host), PAGE_SIZE));
	span = amp_probe_span(probe);
	xas_set(&xas, span.start);
	xas_for_each(&xas, entry, span.end - 1) {
		unsigned long nr, start;

		if (xas_retry(&xas, entry))
			continue;
		nr = 1UL << xas_get_order(&xas);
		start = round_down(xas.xa_index, nr);
		if (xa_is_value(entry))
			probe->evicted++;
		else
			amp_probe_cached(probe, (struct amp_span){ start, start + nr });
	}
	trail->prober = trail->reader;
	WRITE_ONCE(trail->probing, true);
}

static void probe_use(struct amp_trail *trail, u64 file, pgoff_t start, pgoff_t end)
{
	struct amp_reader *reader = trail->prober.reader;

	if (!trail->probing || amp_probe_use(&trail->probe, file, (struct amp_span){ start, end }))
		return;

	WRITE_ONCE(trail->probing, false);
	spin_lock(&reader->lock);
	if (reader->key == trail->prober.key) {
		amp_habit_learn(&reader->habit, &trail->probe);
		reader->stock.cached = trail->probe.cached;
	}
	spin_unlock(&reader->lock);
}

/* Later reads of a large folio are not reported, so all of it counts. */
void amp_probe_read(struct amp_state *state, struct inode *inode, struct folio *folio)
{
	struct amp_trail *trail = amp_trail_slot(state->readahead);

	spin_lock(&trail->lock);
	if (trail->pid == current->pid)
		probe_use(trail, amp_file_key(state, inode), folio->index, folio_next_index(folio));
	spin_unlock(&trail->lock);
}

/* Returns the record that the task is in, or NULL if it has gone on to @index. */
const struct amp_mapped_record *amp_trail_record(const struct amp_trail *trail, u64 file,
						 pgoff_t index)
{
	const struct amp_mapped_record *record = &trail->record;

	return record->file == file && amp_span_has(record->pages, index) ? record : NULL;
}

static bool takes_records(const struct amp_trail *trail)
{
	return trail->takes_records && trail->call == amp_current_call();
}

static struct amp_mapped_record record_at(const struct amp_trail *trail, u64 file,
					  struct vm_fault *vmf)
{
	const struct amp_mapped_record *record = amp_trail_record(trail, file, vmf->pgoff);

	return record ? *record : (struct amp_mapped_record){
		.file = file,
		.pages = amp_span_widen((struct amp_span){ vmf->pgoff, vmf->pgoff + 1 },
					trail->reach[AMP_BEHIND], trail->reach[AMP_AHEAD]),
	};
}

static void keep_within(struct amp_span *range, struct amp_span span)
{
	range->start = max_t(u64, range->start, span.start);
	range->end = min_t(u64, range->end, span.end);
}

static void leave_out(struct amp_span *range, pgoff_t fault, pgoff_t index)
{
	if (index < fault)
		range->start = max_t(u64, range->start, index + 1);
	else if (index > fault)
		range->end = min_t(u64, range->end, index);
}

static void narrow_range(const struct amp_state *state, const struct amp_trail *trail,
			 struct vm_fault *vmf, struct amp_span *range)
{
	const struct inode *inode = vmf->vma->vm_file->f_mapping->host;
	u64 file = amp_file_key(state, inode);
	unsigned int shift = state->engine->shift;
	pgoff_t fault = vmf->pgoff;

	if (trail->probing && trail->probe.file == file &&
	    amp_span_has(amp_probe_span(&trail->probe), fault)) {
		keep_within(range, (struct amp_span){ fault, fault + 1 });
		return;
	}
	if (takes_records(trail))
		keep_within(range, record_at(trail, file, vmf).pages);
	leave_out(range, fault, amp_sample_near((struct amp_page){ file, range->start }, shift));
	leave_out(range, fault, amp_sample_near((struct amp_page){ file, range->end - 1 }, shift));
}

/* Returns NULL unless the current task has lately gone to the disk, and gave no advice. */
static __always_inline struct amp_trail *warm_trail(struct amp_state *state, struct vm_fault *vmf)
{
	struct amp_trail *trail = state ? amp_trail_slot(state->readahead) : NULL;

	if (!trail || (!READ_ONCE(trail->credit) && !READ_ONCE(trail->probing)) ||
	    READ_ONCE(trail->pid) != current->pid || !(vmf->flags & FAULT_FLAG_USER) ||
	    vmf->vma->vm_flags & (VM_RAND_READ | VM_SEQ_READ | VM_HUGEPAGE))
		return NULL;
	return trail;
}

static noinline void narrow_ptes(struct vm_fault *vmf, pgoff_t *from_pte, pgoff_t *to_pte,
				 struct amp_state *state, struct amp_trail *trail)
{
	pgoff_t base = vmf->pgoff - pte_index(vmf->address);
	struct amp_span range = { base + *from_pte, base + *to_pte + 1 };

	if (!amp_maps_plain_data(vmf->vma))
		return;
	scoped_guard(spinlock, &trail->lock)
		narrow_range(state, trail, vmf, &range);
	*from_pte = range.start - base;
	*to_pte = range.end - 1 - base;
}

void __amp_fault_around(struct vm_fault *vmf, pgoff_t *from_pte, pgoff_t *to_pte)
{
	struct amp_state *state;
	struct amp_trail *trail;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	trail = warm_trail(state, vmf);
	if (trail)
		narrow_ptes(vmf, from_pte, to_pte, state, trail);
}

/* Returns true if the fault begins a record, or the task takes none. */
static bool enter_record(struct amp_trail *trail, u64 file, struct vm_fault *vmf)
{
	if (!takes_records(trail))
		return true;
	if (amp_trail_record(trail, file, vmf->pgoff))
		return false;
	trail->record = record_at(trail, file, vmf);
	return true;
}

bool amp_readahead_faulted(struct amp_state *state, struct vm_fault *vmf)
{
	struct amp_trail *trail = warm_trail(state, vmf);
	struct folio *folio;
	bool is_passing;
	u64 file;

	if (!trail)
		return false;
	/* If its own page is missing, the fault has yet to choose a window, and will be back. */
	folio = xa_load(&vmf->vma->vm_file->f_mapping->i_pages, vmf->pgoff);
	if (!folio || xa_is_value(folio))
		return false;
	file = amp_file_key(state, vmf->vma->vm_file->f_mapping->host);
	spin_lock(&trail->lock);
	/* One fault can come here up to three times. */
	if (vmf->pgoff != trail->last_fault) {
		probe_use(trail, file, vmf->pgoff, vmf->pgoff + 1);
		if (!amp_trail_goes_on(trail, vmf))
			trail->run_start = vmf->pgoff;
		trail->last_fault = vmf->pgoff;
		if (enter_record(trail, file, vmf) && trail->credit)
			WRITE_ONCE(trail->credit, trail->credit - 1);
	}
	is_passing = takes_records(trail) && amp_span_pages(trail->record.pages) > 1;
	spin_unlock(&trail->lock);
	return is_passing;
}
