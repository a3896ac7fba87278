/* SPDX-License-Identifier: GPL-2.0 */
/* Contexts of readers and writers in the kernel, such as nfsd and loop devices. */
#ifndef _MM_AMP_KTHREAD_H
#define _MM_AMP_KTHREAD_H

#include <linux/preempt.h>
#include <linux/sched.h>

#define AMP_KTHREAD_LABEL_SIZE	64

static inline bool amp_in_kthread(void)
{
	return (current->flags & PF_KTHREAD) && in_task();
}

/* Both are for amp_in_kthread() only. A label reads "[kernel:nfsd]". */
void amp_kthread_label(char label[AMP_KTHREAD_LABEL_SIZE]);
u64 amp_kthread_context(void);

#endif /* _MM_AMP_KTHREAD_H */
