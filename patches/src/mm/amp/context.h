/* SPDX-License-Identifier: GPL-2.0 */
/* Program contexts: names for user call stacks. */
#ifndef _MM_AMP_CONTEXT_H
#define _MM_AMP_CONTEXT_H

#include <linux/types.h>

#define AMP_CONTEXT_UNKNOWN	0

/* Naming works, and holds memory, only between these. They nest and may sleep. */
int amp_context_start(void);
void amp_context_stop(void);

/*
 * The name of the current task's user call stack. @fault is set in a page
 * fault. Never sleeps, faults or waits for a sleeping lock.
 */
u64 amp_context_current(bool fault);

#endif /* _MM_AMP_CONTEXT_H */
