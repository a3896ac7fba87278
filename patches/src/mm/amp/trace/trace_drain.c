// SPDX-License-Identifier: GPL-2.0
/* Implements trace_drain.h. */

#include <linux/uaccess.h>

#include "trace_drain.h"

void amp_drain_begin(struct amp_drain *drain, struct amp_tracer *tracer)
{
	int cpu;

	WRITE_ONCE(tracer->needs_draining, false);
	drain->in_round = true;
	drain->last_round = tracer->stopped;
	drain->mark.cpu = AMP_CHUNK_MARK;
	drain->mark.time = amp_tracer_sync(tracer);
	drain->mark.dropped = amp_tracer_totals(tracer).dropped;
	for_each_possible_cpu(cpu) {
		struct amp_trace_cpu *state = per_cpu_ptr(tracer->cpus, cpu);

		state->drain_until = amp_ring_written(&state->ring);
	}
}

/* Returns the bytes stored, of which a full @out takes none. */
static ssize_t copy_chunk(struct amp_chunk chunk, const u8 *bytes, char __user *out, size_t room)
{
	if (room < sizeof(chunk) + chunk.size)
		return 0;
	if (copy_to_user(out, &chunk, sizeof(chunk)) ||
	    copy_to_user(out + sizeof(chunk), bytes, chunk.size))
		return -EFAULT;
	return sizeof(chunk) + chunk.size;
}

ssize_t amp_drain_copy(struct amp_drain *drain, struct amp_tracer *tracer, char __user *out,
		       size_t size)
{
	ssize_t done = 0, copied;
	int cpu;

	for_each_possible_cpu(cpu) {
		struct amp_trace_cpu *state = per_cpu_ptr(tracer->cpus, cpu);
		struct amp_chunk chunk = { .cpu = cpu };
		const u8 *bytes;
		size_t ready;

		while ((ready = amp_ring_peek(&state->ring, state->drain_until, &bytes))) {
			if (size - done <= sizeof(chunk))
				return done;
			chunk.size = min(ready, size - done - sizeof(chunk));
			copied = copy_chunk(chunk, bytes, out + done, size - done);
			if (copied < 0)
				return done ?: copied;
			amp_ring_consume(&state->ring, chunk.size);
			done += copied;
			cond_resched();
		}
	}
	copied = copy_chunk(drain->mark, NULL, out + done, size - done);
	if (copied <= 0)
		return done ?: copied;
	drain->in_round = false;
	return done + copied;
}
