/* SPDX-License-Identifier: GPL-2.0 */
/* What readahead remembers of contexts and of tasks. All of it needs rcu_read_lock(). */
#ifndef _MM_AMP_READAHEAD_TABLES_H
#define _MM_AMP_READAHEAD_TABLES_H

#include <linux/sched.h>
#include <linux/spinlock.h>

#include "../engine/window.h"
#include "../state.h"

#define AMP_NARROWED_FILES	1024

/* What Linux's windows have lately read for a context, with memory short. */
struct amp_stock_reads {
	u16 misses;
	u16 cached;	/* of the pages that its latest probe covered */
	u32 pages;
	u32 requests;
	u32 avoidable;	/* when observing: read since we would have stepped in, less the waste */
};

/**
 * struct amp_reader - the habit of the record in the same slot
 * @lock: Covers the fields up to @habit. Taken inside a trail's lock.
 * @key: The record's ID; 0 while the slot is unused. Also read without the lock.
 * @context: Its ID.
 * @cgroup: The ID of the memcg that missed last.
 * @comm: Of the task that came first.
 * @accounted: How much of @ended @habit has been told.
 * @stock: The baseline for @saved.
 * @saved: By its narrow windows, or a prediction of that (savings.c).
 * @habit: Decides.
 * @ended: Samples of its readahead that were used, and that were evicted unused.
 */
struct amp_reader {
	spinlock_t lock;
	u32 key;
	u64 context;
	u64 cgroup;
	char comm[TASK_COMM_LEN];
	unsigned long accounted[2];
	struct amp_stock_reads stock;
	struct amp_read_parts saved;
	struct amp_habit habit;
	atomic_long_t ended[2];
};

/* Outlives the reader that it names. */
struct amp_reader_ref {
	struct amp_reader *reader;
	u32 key;
};

/* Pages of a mapping that a task has used together. */
struct amp_mapped_record {
	u64 file;
	struct amp_span pages;
};

/**
 * struct amp_trail - what a task has done since it last went to the disk
 * @lock: Covers the rest. @pid, @credit and @probing are also read without it.
 * @pid: Tasks share slots, and the last to miss starts afresh.
 * @credit: Faults for which we still narrow its fault-around.
 * @probing: @probe is under way, for @prober.
 * @learns: The policy lets @reader learn its window.
 * @takes_records: Its faults at the stack depth of @call do.
 * @narrowed_faults: Its misses in mappings for which we chose the window; saturates.
 * @reach: Of a record, on each side of its first fault.
 * @call: See @takes_records.
 * @reader: Answers for what is read ahead in @file.
 * @file: Of its last miss.
 * @wanted: What that miss asked for.
 * @stock_reach: Where Linux's window for that miss may lie; empty if it is not measured.
 * @last_fault: Its page.
 * @run_start: Where its faults began to come in order.
 * @record: The one that it is in.
 * @prober: See @probing.
 * @probe: See @probing.
 */
struct amp_trail {
	spinlock_t lock;
	pid_t pid;
	u16 credit;
	bool probing;
	bool learns;
	bool takes_records;
	u8 narrowed_faults;
	u16 reach[AMP_NR_SIDES];
	unsigned long call;
	struct amp_reader_ref reader;
	u64 file;
	struct amp_span wanted;
	struct amp_span stock_reach;
	u64 last_fault;
	u64 run_start;
	struct amp_mapped_record record;
	struct amp_reader_ref prober;
	struct amp_probe probe;
} ____cacheline_aligned_in_smp;

/* A mask is one less than its table has slots. */
struct amp_readahead {
	unsigned int trail_mask;
	unsigned int reader_mask;
	struct amp_trail *trails;
	struct amp_reader *readers;
	u32 narrowed_files[AMP_NARROWED_FILES];	/* hashes; the latest takes a slot */
	atomic_long_t retired[2] ____cacheline_aligned_in_smp;	/* @ended of replaced readers */
	atomic64_t retired_saved_pages;	/* and their @saved */
	atomic64_t retired_saved_requests;
};

static __always_inline struct amp_trail *amp_trail_slot(struct amp_readahead *tables)
{
	return &tables->trails[current->pid & tables->trail_mask];
}

struct amp_reader_ref amp_reader_get(struct amp_readahead *tables, const struct amp_record *record,
				     u64 cgroup);
void amp_reader_count(struct amp_readahead *tables, u32 record, bool wasted);
unsigned long amp_reader_account(struct amp_reader *reader);

#endif /* _MM_AMP_READAHEAD_TABLES_H */
