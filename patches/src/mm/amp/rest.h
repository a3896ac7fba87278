/* SPDX-License-Identifier: GPL-2.0 */
/* While all data is cached, the hooks of hits rest; rest.c says why they may. */
#ifndef _MM_AMP_REST_H
#define _MM_AMP_REST_H

#include <linux/amp.h>

#include "backend.h"
#include "state.h"

void amp_wake_hooks(void);
void amp_note_samples(struct inode *inode, pgoff_t first, pgoff_t last, bool write);

/* Turning preemption off keeps the state too, and unlike rcu_read_lock() it is no call. */
static __always_inline bool amp_may_have_sample(struct inode *inode, pgoff_t first, pgoff_t last)
{
	struct amp_state *state;
	unsigned int shift;

	guard(preempt)();
	state = rcu_dereference_sched(amp_state);
	if (!state)
		return false;
	shift = state->engine->shift;
	return (first ^ last) >> shift ||
	       amp_sample_near(amp_page_of(state, inode, first), shift) - first <= last - first;
}

/* A call uses these pages. */
static __always_inline void amp_use_at_rest(struct inode *inode, pgoff_t first, pgoff_t last,
					    bool write)
{
	if (amp_may_have_sample(inode, first, last))
		amp_note_samples(inode, first, last, write);
}

#endif /* _MM_AMP_REST_H */
