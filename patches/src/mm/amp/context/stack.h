/* SPDX-License-Identifier: GPL-2.0 */
/* The frames behind a context's name, which only the unwinder knows. */
#ifndef _MM_AMP_STACK_H
#define _MM_AMP_STACK_H

#include "context.h"
#include "kthread.h"

#define AMP_CONTEXT_DEPTH	16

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
	char label[AMP_KTHREAD_LABEL_SIZE];	/* the path of a kernel thread's one frame */
};

/*
 * Like amp_context_current(), with the frames behind the name; an unknown
 * context has none. It always walks the stack, so call it once for each new
 * name. The caller holds rcu_read_lock() for as long as it uses the strings.
 */
u64 amp_context_stack(enum amp_entry entry, struct amp_stack *stack);

#endif /* _MM_AMP_STACK_H */
