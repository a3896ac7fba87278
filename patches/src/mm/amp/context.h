/* SPDX-License-Identifier: GPL-2.0 */
/* Program contexts: names for user call stacks. */
#ifndef _MM_AMP_CONTEXT_H
#define _MM_AMP_CONTEXT_H

#include <linux/types.h>

struct seq_file;

#define AMP_CONTEXT_UNKNOWN	0
#define AMP_CONTEXT_DEPTH	16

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
 * The name of the current task's user call stack. Never sleeps, faults or waits
 * for a sleeping lock. For process context, with interrupts enabled.
 */
u64 amp_context_current(enum amp_entry entry);
/* The same, but rules that would have to come from disk are not sent for. */
u64 amp_context_without_io(enum amp_entry entry);

/**
 * struct amp_frame - a place in an executable or library
 * @object: Names the object, by its build ID or else by its file's identity.
 * @offset: In the object's file. It lies inside the call or system call
 *	instruction, so it can be looked up as it is.
 * @path: Raw bytes, or a name in brackets such as "[vdso]". Never NULL.
 * @build_id: In hexadecimal, or empty. Never NULL.
 */
struct amp_frame {
	u64 object;
	u64 offset;
	const char *path;
	const char *build_id;
};

/* Innermost first, with repeated frames folded. */
struct amp_stack {
	unsigned int depth;
	struct amp_frame frames[AMP_CONTEXT_DEPTH];
};

/*
 * Like amp_context_current(), with the frames behind the name; an unknown
 * context has none. It always walks the stack, so call it once for each new
 * name. The caller holds rcu_read_lock() for as long as it uses the strings.
 */
u64 amp_context_stack(enum amp_entry entry, struct amp_stack *stack);

/*
 * Prints how often each method gave a name, as one line:
 * "contexts eh_frame=N frame_pointers=N call_site=N unknown=N ..."
 */
void amp_context_show(struct seq_file *seq);

#endif /* _MM_AMP_CONTEXT_H */
