/* SPDX-License-Identifier: GPL-2.0 */
/* Program contexts: names for user call stacks. */
#ifndef _MM_AMP_CONTEXT_H
#define _MM_AMP_CONTEXT_H

#include <linux/types.h>

struct seq_file;

#define AMP_CONTEXT_UNKNOWN	0

/* How the task came to the page cache. */
enum amp_entry {
	AMP_ENTRY_CALL,
	AMP_ENTRY_FAULT,
	/* On an executable mapping. Callers predict nothing here, so all are named "[code]". */
	AMP_ENTRY_CODE_FAULT,
};

/* The site (site.h) but for its lowest bit, or the name of a kernel thread's job. */
u64 amp_context_by_site(void);
unsigned long amp_sites_named(void);

/* Stacks are named, and hold memory, only between these. They nest and may sleep. */
int amp_context_start(void);
void amp_context_stop(void);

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
