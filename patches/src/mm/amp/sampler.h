/* SPDX-License-Identifier: GPL-2.0 */
/* The way from folios to the engine. All of it needs rcu_read_lock(). */
#ifndef _MM_AMP_SAMPLER_H
#define _MM_AMP_SAMPLER_H

#include <linux/hash.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "keys.h"
#include "use.h"

/* A stand-in for the context that takes no walk: this task, at this depth of its stack. */
static __always_inline unsigned long amp_current_call(void)
{
	return user_stack_pointer(task_pt_regs(current)) ^ (unsigned long)current;
}

static __always_inline unsigned int amp_call_slot(unsigned long call)
{
	return hash_long(call, AMP_RECENT_CALL_BITS);
}

struct amp_user amp_user_of(const struct amp_state *state, const struct amp_use *use,
			    struct mem_cgroup *memcg, u64 context);
bool amp_report_hit(struct amp_state *state, const struct inode *inode, pgoff_t index, bool mapped);
void amp_report_use(struct amp_state *state, const struct amp_use *use, unsigned long page,
		    u64 context);
bool amp_is_acting(struct amp_state *state, struct folio *folio);

#endif /* _MM_AMP_SAMPLER_H */
