// SPDX-License-Identifier: GPL-2.0
/*
 * Demotion has to sleep here, so each CPU queues it for a work item. The queue holds
 * no references, and so keeps no folio, file or mount.
 *
 * A read is reported before its folios are copied and marked accessed, some of them a
 * whole batch before. So an entry is due only after two more events on its CPU.
 */
#include <linux/amp.h>
#include <linux/hash.h>
#include <linux/workqueue.h>

#include "amp/memory.h"
#include "amp/state.h"
#include "layer.h"

/* One page table's folios can be unmapped before the work gets to run. */
#define QUEUE_ENTRIES	1024
/* Fewer pages are not worth a switch of tasks. */
#define WAKE_PAGES	32

struct entry {
	unsigned long pfn;
	u32 check;
	bool unmapped;	/* else to be demoted */
};

/* A place in the queue: how many entries, and pages, had been added. */
struct mark {
	unsigned int entries;
	unsigned int pages;
};

/**
 * struct queue - one CPU's
 * @lock: Covers the rest.
 * @work: Takes the entries from @taken up to @due.
 * @taken: Entries that it has taken.
 * @woken_at: The pages of @due when it was last woken.
 * @due: @recent[1] at the last tick.
 * @recent: @head at the last tick, and at the one before.
 * @head: Where the next entry goes. If the queue is full, the folio stays where it is.
 * @entries: A ring.
 */
struct queue {
	spinlock_t lock;
	struct work_struct work;
	unsigned int taken;
	unsigned int woken_at;
	struct mark due, recent[2], head;
	struct entry entries[QUEUE_ENTRIES];
};

/* Exists while amp_state does, and during a self-test. */
static struct queue __percpu *queues;

/* Tells a folio from the next one in the same frame. */
static u32 check_of(struct folio *folio)
{
	return hash_long((unsigned long)READ_ONCE(folio->mapping) + READ_ONCE(folio->index), 32);
}

static void add(struct folio *folio, bool unmapped)
{
	struct entry entry = { folio_pfn(folio), check_of(folio), unmapped };
	struct queue *queue = raw_cpu_ptr(queues);
	unsigned long flags;

	spin_lock_irqsave(&queue->lock, flags);
	if (queue->head.entries - queue->taken < QUEUE_ENTRIES) {
		queue->entries[queue->head.entries++ % QUEUE_ENTRIES] = entry;
		queue->head.pages += folio_nr_pages(folio);
	}
	spin_unlock_irqrestore(&queue->lock, flags);
}

void deactivate_file_folio(struct folio *folio)
{
	add(folio, false);
}

/* @folio is about to lose its last mapping. */
void amp_demotion_unmapped(struct folio *folio)
{
	add(folio, true);
	amp_demotion_tick();
}

/* Call it at the end of each event that may have demoted. */
void amp_demotion_tick(void)
{
	struct queue *queue;
	bool wake;

	guard(preempt)();
	if (!rcu_access_pointer(amp_state))
		return;
	queue = this_cpu_ptr(queues);
	/* What an interrupt adds just now waits for the next tick. */
	if (data_race(queue->due.entries == queue->head.entries))
		return;

	scoped_guard(spinlock_irqsave, &queue->lock) {
		queue->due = queue->recent[1];
		queue->recent[1] = queue->recent[0];
		queue->recent[0] = queue->head;
		wake = queue->due.pages - queue->woken_at >= WAKE_PAGES;
		if (wake)
			queue->woken_at = queue->due.pages;
	}
	if (wake)
		queue_work_on(smp_processor_id(), system_highpri_wq, &queue->work);
}

static void make_all_due(struct queue *queue)
{
	spin_lock_irq(&queue->lock);
	queue->due = queue->head;
	queue->recent[0] = queue->head;
	queue->recent[1] = queue->head;
	spin_unlock_irq(&queue->lock);
}

static bool take(struct queue *queue, struct entry *entry)
{
	bool any;

	spin_lock_irq(&queue->lock);
	any = queue->taken != queue->due.entries;
	if (any)
		*entry = queue->entries[queue->taken++ % QUEUE_ENTRIES];
	spin_unlock_irq(&queue->lock);
	return any;
}

/* Returns true if the entry may have led to another. */
static bool carry_out(const struct entry *entry, struct folio_batch *batch)
{
	struct folio *folio = amp_folio_try_get(entry->pfn);

	if (!folio)
		return false;
	if (!folio_test_lru(folio) || check_of(folio) != entry->check) {
		folio_put(folio);
		return false;
	}
	if (entry->unmapped) {
		__amp_folio_unmapped(folio);
		folio_put(folio);
	} else if (!folio_batch_add(batch, folio)) {
		amp_invalidate(batch, AMP_INVALIDATE_DEMOTE);
	}
	return entry->unmapped;
}

static bool run_due(struct queue *queue)
{
	struct folio_batch batch;
	struct entry entry;
	bool more = false;

	folio_batch_init(&batch);
	while (take(queue, &entry))
		more |= carry_out(&entry, &batch);
	amp_invalidate(&batch, AMP_INVALIDATE_DEMOTE);
	return more;
}

static void run_queue(struct work_struct *work)
{
	struct queue *queue = container_of(work, struct queue, work);

	/* The newest folios are not on their lists yet. */
	lru_add_drain();
	if (run_due(queue)) {
		make_all_due(queue);
		run_due(queue);
	}
}

/* Carries out all that is queued. */
void amp_demotion_flush(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct queue *queue = per_cpu_ptr(queues, cpu);

		make_all_due(queue);
		/* At worst the work has just taken the last, and runs for nothing. */
		if (data_race(queue->taken != queue->due.entries))
			queue_work(system_highpri_wq, &queue->work);
		flush_work(&queue->work);
	}
}

int amp_demotion_start(void)
{
	int cpu;

	queues = amp_alloc_percpu(AMP_MEMORY_SAMPLES, sizeof(struct queue));
	if (!queues)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		struct queue *queue = per_cpu_ptr(queues, cpu);

		spin_lock_init(&queue->lock);
		INIT_WORK(&queue->work, run_queue);
	}
	return 0;
}

/* amp_state must have been NULL for an RCU grace period. */
void amp_demotion_stop(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		cancel_work_sync(&per_cpu_ptr(queues, cpu)->work);
	amp_free_percpu(AMP_MEMORY_SAMPLES, queues, sizeof(struct queue));
}
