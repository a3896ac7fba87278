/* SPDX-License-Identifier: GPL-2.0 */
/* The user registers that a context is named from. */
#ifndef _MM_AMP_ARCH_H
#define _MM_AMP_ARCH_H

#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

/* Where the current task left user mode. */
struct amp_regs {
	unsigned long ip, sp, bp;
	unsigned long link;	/* the return address register, if there is one */
};

#ifdef CONFIG_X86_64

static inline struct amp_regs amp_arch_regs(void)
{
	const struct pt_regs *regs = task_pt_regs(current);

	return (struct amp_regs){ regs->ip, regs->sp, regs->bp };
}

static inline unsigned long amp_arch_thread_pointer(void)
{
	return current->thread.fsbase;
}

static inline bool amp_arch_in_syscall(void)
{
	return (long)task_pt_regs(current)->orig_ax >= 0;
}

static inline unsigned long amp_arch_third_argument(void)
{
	return task_pt_regs(current)->dx;
}

#else /* CONFIG_ARM64 */

static inline struct amp_regs amp_arch_regs(void)
{
	const struct pt_regs *regs = task_pt_regs(current);

	return (struct amp_regs){ regs->pc, regs->sp, regs->regs[29], regs->regs[30] };
}

static inline unsigned long amp_arch_thread_pointer(void)
{
	return current->thread.uw.tp_value;
}

static inline bool amp_arch_in_syscall(void)
{
	return in_syscall(task_pt_regs(current));
}

static inline unsigned long amp_arch_third_argument(void)
{
	return task_pt_regs(current)->regs[2];
}

#endif

#endif /* _MM_AMP_ARCH_H */
