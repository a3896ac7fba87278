/* SPDX-License-Identifier: GPL-2.0 */
/* Following a task after its misses. The caller holds the trail's lock. */
#ifndef _MM_AMP_READAHEAD_TRAIL_H
#define _MM_AMP_READAHEAD_TRAIL_H

#include <linux/sched/task_stack.h>

#include "../compat.h"
#include "tables.h"

void amp_trail_enter(struct amp_trail *trail);
void amp_trail_start_probe(struct amp_trail *trail, struct address_space *mapping);
const struct amp_mapped_record *amp_trail_record(const struct amp_trail *trail, u64 file,
						 pgoff_t index);

/* A stand-in for the context that takes no name: this task, at this depth of its stack. */
static __always_inline unsigned long amp_current_call(void)
{
	return user_stack_pointer(task_pt_regs(current)) ^ (unsigned long)current;
}

/* Whether a fault lies just after what the last one mapped, which may be a large folio. */
static inline bool amp_trail_goes_on(const struct amp_trail *trail, const struct vm_fault *vmf)
{
	return vmf->pgoff - trail->last_fault <=
	       (AMP_MAPS_WHOLE_FOLIOS ? PTRS_PER_PTE : SZ_64K / PAGE_SIZE);
}

#endif /* _MM_AMP_READAHEAD_TRAIL_H */
