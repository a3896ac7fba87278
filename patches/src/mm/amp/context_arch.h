/* SPDX-License-Identifier: GPL-2.0 */
/* All that naming a context needs to know about the architecture. */
#ifndef _MM_AMP_CONTEXT_ARCH_H
#define _MM_AMP_CONTEXT_ARCH_H

#include <linux/compat.h>
#include <linux/mm_types.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

/* Where the current task left user mode. */
struct amp_regs {
	unsigned long ip, sp, bp;
	unsigned long link;	/* the return address register, if there is one */
};

#ifdef CONFIG_X86_64

#include <asm/vdso.h>

#define AMP_ARCH_HAS_LINK	false

static inline struct amp_regs amp_arch_regs(void)
{
	const struct pt_regs *regs = task_pt_regs(current);

	return (struct amp_regs){ regs->ip, regs->sp, regs->bp };
}

static inline bool amp_arch_in_syscall(void)
{
	return (long)task_pt_regs(current)->orig_ax >= 0;
}

/* The size of a stack slot, or 0 if such stacks cannot be walked. */
static inline unsigned int amp_arch_word_size(void)
{
	return user_64bit_mode(task_pt_regs(current)) ? 8 : 4;
}

static inline unsigned long amp_arch_return_address(unsigned long word)
{
	return word;
}

static inline unsigned long amp_arch_thread_pointer(void)
{
	return current->thread.fsbase;
}

/* Not 0, and never given to another address space. */
static inline u64 amp_arch_space(struct mm_struct *mm)
{
	return mm->context.ctx_id;
}

/* The vdso's ELF image, if @vma maps it and its rules are of use. */
static inline const void *amp_arch_vdso(const struct vm_area_struct *vma, size_t *size)
{
	const mm_context_t *context = &vma->vm_mm->context;

	if (!context->vdso_image || vma->vm_start != (unsigned long)context->vdso)
		return NULL;
	*size = context->vdso_image->size;
	return context->vdso_image->data;
}

#else /* CONFIG_ARM64: its ABI keeps frame records, and no rules are read. */

#include <asm/pointer_auth.h>

#define AMP_ARCH_HAS_LINK	true

static inline struct amp_regs amp_arch_regs(void)
{
	const struct pt_regs *regs = task_pt_regs(current);

	return (struct amp_regs){ regs->pc, regs->sp, regs->regs[29], regs->regs[30] };
}

static inline bool amp_arch_in_syscall(void)
{
	return in_syscall(task_pt_regs(current));
}

static inline unsigned int amp_arch_word_size(void)
{
	return is_compat_task() ? 0 : 8;
}

static inline unsigned long amp_arch_return_address(unsigned long word)
{
	return ptrauth_strip_user_insn_pac(word);
}

static inline unsigned long amp_arch_thread_pointer(void)
{
	return current->thread.uw.tp_value;
}

/* The ASID with its generation. A rollover changes it, which only costs a walk. */
static inline u64 amp_arch_space(struct mm_struct *mm)
{
	return atomic64_read(&mm->context.id);
}

static inline const void *amp_arch_vdso(const struct vm_area_struct *vma, size_t *size)
{
	return NULL;
}

#endif

#endif /* _MM_AMP_CONTEXT_ARCH_H */
