// SPDX-License-Identifier: GPL-2.0
/*
 * A reader is seldom done with a page at its first use: it may take the page in small reads,
 * or through a mapping, or look back a little. So a folio waits here until the CPU's readers
 * have passed a few more, and is judged again then. By that time it is on an LRU list too.
 */
#include "act.h"

#define WAIT_PAGES	(SZ_256K / PAGE_SIZE)
/* Fewer are not worth taking the LRU lock. */
#define BATCH_PAGES	(SZ_128K / PAGE_SIZE)

static bool take(struct amp_passed *queue, struct amp_passed_entry *entry, bool may_sleep)
{
	guard(spinlock)(&queue->lock);
	*entry = queue->entries[queue->tail % AMP_PASSED_ENTRIES];
	if (queue->tail == queue->head || queue->pages - BIT(entry->order) < WAIT_PAGES ||
	    (entry->mapped && !may_sleep))
		return false;
	queue->tail++;
	queue->pages -= BIT(entry->order);
	queue->nr_mapped -= entry->mapped;
	return true;
}

static void carry_out(struct amp_state *state, struct folio_batch *leaving, struct folio_batch *staying,
		      bool may_sleep)
{
	if (may_sleep) {
		amp_unmap_batch(state, staying, false);
		amp_unmap_batch(state, leaving, false);
	}
	folios_put(staying);
	amp_demote_batch(state, leaving);
}

static void empty_queue(struct amp_passed *queue, bool may_sleep)
{
	struct folio_batch batches[2];
	struct amp_passed_entry entry;

	folio_batch_init(&batches[false]);
	folio_batch_init(&batches[true]);
	for (unsigned int i = 0; i < AMP_PASSED_ENTRIES && take(queue, &entry, may_sleep); i++) {
		struct folio *folio = amp_folio_try_get(entry.pfn);

		if (folio && !folio_batch_add(&batches[entry.leaves], folio))
			carry_out(queue->state, &batches[true], &batches[false], may_sleep);
	}
	carry_out(queue->state, &batches[true], &batches[false], may_sleep);
}

static void run_queue(struct work_struct *work)
{
	empty_queue(container_of(work, struct amp_passed, work), true);
}

/* In process context, under rcu_read_lock(). */
void amp_passed_add(struct amp_state *state, struct folio *folio, bool leaves, bool mapped)
{
	struct amp_passed_entry entry = { folio_pfn(folio), folio_order(folio), leaves, mapped };
	struct amp_passed *queue = raw_cpu_ptr(&state->cpus->passed);
	bool is_due, has_mapped;

	scoped_guard(spinlock, &queue->lock) {
		if (queue->head != queue->tail &&
		    queue->entries[(queue->head - 1) % AMP_PASSED_ENTRIES].pfn == entry.pfn)
			return;
		if (queue->head - queue->tail < AMP_PASSED_ENTRIES) {
			queue->entries[queue->head++ % AMP_PASSED_ENTRIES] = entry;
			queue->pages += folio_nr_pages(folio);
			queue->nr_mapped += mapped;
		} else {
			this_cpu_inc(state->cpus->dropped);
		}
		is_due = queue->pages >= WAIT_PAGES + BATCH_PAGES;
		has_mapped = queue->nr_mapped;
	}
	if (is_due && has_mapped)
		queue_work(state->workqueue, &queue->work);
	else if (is_due)
		empty_queue(queue, false);
}

void amp_passed_init(struct amp_state *state)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct amp_passed *queue = per_cpu_ptr(&state->cpus->passed, cpu);

		spin_lock_init(&queue->lock);
		INIT_WORK(&queue->work, run_queue);
		queue->state = state;
	}
}
