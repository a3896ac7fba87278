/* SPDX-License-Identifier: GPL-2.0 */
/* While all data is cached, the hooks of hits rest; rest.c says why they may. */
#ifndef _AMP_MODULE_REST_H
#define _AMP_MODULE_REST_H

#include <linux/jiffies.h>

#include "amp/state.h"

extern unsigned long amp_awake_until;

static __always_inline bool amp_hooks_rest(void)
{
	return time_is_before_jiffies(READ_ONCE(amp_awake_until));
}

void amp_wake_hooks(void);
void amp_add_at_rest(struct folio *folio);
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

#endif /* _AMP_MODULE_REST_H */
