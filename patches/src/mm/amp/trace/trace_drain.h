/* SPDX-License-Identifier: GPL-2.0 */
/* Hands the rings to user space, in rounds: each CPU's chunks, then a mark. */
#ifndef _MM_AMP_TRACE_DRAIN_H
#define _MM_AMP_TRACE_DRAIN_H

#include "trace.h"

struct amp_drain {
	struct amp_chunk mark;	/* that will end the round */
	bool in_round;
	bool last_round;
};

/* Fixes what the next round delivers. It counts as a call of amp_tracer_sync(). */
void amp_drain_begin(struct amp_drain *drain, struct amp_tracer *tracer);
/* Copies as much of the round as fits. @size is more than a chunk's header. */
ssize_t amp_drain_copy(struct amp_drain *drain, struct amp_tracer *tracer, char __user *out,
		       size_t size);

#endif /* _MM_AMP_TRACE_DRAIN_H */
