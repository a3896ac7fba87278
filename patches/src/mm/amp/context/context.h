/* SPDX-License-Identifier: GPL-2.0 */
/* Program contexts: names for user call stacks. */
#ifndef _MM_AMP_CONTEXT_H
#define _MM_AMP_CONTEXT_H

#include <linux/types.h>

#include "../attach.h"

struct seq_file;

#define AMP_CONTEXT_UNKNOWN	0

/* How the task came to the page cache. */
enum amp_entry {
	AMP_ENTRY_CALL,
	AMP_ENTRY_FAULT,
	/* On an executable mapping. Callers predict nothing here, so all are named "[code]". */
	AMP_ENTRY_CODE_FAULT,
};

/* Naming works, and holds memory, only between these. They nest and may sleep. */
int amp_context_start(void);
void amp_context_stop(void);

/*
 * Go programs used to be named by inode and time. A stack keeps that name for as long as
 * a client's @is_stored, which runs under rcu_read_lock(), says that it was given it.
 */
void amp_context_keep_names(enum amp_client client, bool (*is_stored)(u64 context));

/*
 * The name of the current task's user call stack, or of a kernel thread's job. Never
 * sleeps, faults or waits for a sleeping lock.
 * For process context, with interrupts enabled.
 */
u64 amp_context_current(enum amp_entry entry);
/* The same, but rules that would have to come from disk are not sent for. */
u64 amp_context_without_io(enum amp_entry entry);

/*
 * Prints how often each method gave a name, as one line:
 * "contexts eh_frame=N frame_pointers=N call_site=N unknown=N ..."
 */
void amp_context_show(struct seq_file *seq);

#endif /* _MM_AMP_CONTEXT_H */
