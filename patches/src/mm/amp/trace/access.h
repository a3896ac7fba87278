/* SPDX-License-Identifier: GPL-2.0 */
/* Page cache accesses in one form, for the two that observe them: tracer and profile. */
#ifndef _MM_AMP_ACCESS_H
#define _MM_AMP_ACCESS_H

#include <linux/amp_trace.h>
#include <linux/fs.h>
#include <linux/sched.h>

#include "../context/stack.h"
#include "trace_format.h"

/* One piece of a call or a fault. Its @folios cover the bytes from @pos to @end, in order. */
struct amp_access {
	struct file *file;
	struct folio *const *folios;
	loff_t pos, end;
	unsigned long fault_address;	/* tells one fault's pieces from the next one's */
	enum amp_record_kind kind;
	enum amp_entry entry;
	bool continued;			/* set in all pieces but one */
};

/*
 * What one hook leaves for a later one in the same task. Tasks whose IDs are a
 * multiple of AMP_NOTES apart take a note from each other, which costs an event
 * its latency or its cause; in return task_struct does not grow.
 */
struct amp_note {
	pid_t tid;
	u8 fault_entry;		/* enum amp_entry of the latest fault */
	u8 writeback_cause;	/* plus one, or 0 outside writeback */
	u64 since;		/* the start of the access, or 0 */
};

#define AMP_NOTES	4096

/* The hooks run between these. They nest and may sleep. */
int amp_observe_start(void);
/* The caller has hidden itself from the hooks, and has waited for RCU since. */
void amp_observe_stop(void);

/* For an observer that starts: an earlier one may have stopped between two hooks. */
void amp_notes_clear(void);
/* The current task's note. For an observer, under the rcu_read_lock() that found it. */
struct amp_note *amp_note(void);
/* For a hook that can be reached from a call and from a fault. The same rule applies. */
enum amp_entry amp_current_entry(void);

/* Whether this is a write that had to read the page at @index first, if that was not cached. */
bool amp_write_reads_page(const struct amp_access *access, pgoff_t index);

/*
 * Stores the frames as a STACK record has them, as many as fit in @size bytes,
 * and returns their length. With @out NULL it only measures.
 */
size_t amp_stack_pack(const struct amp_stack *stack, u8 *out, size_t size);

#endif /* _MM_AMP_ACCESS_H */
