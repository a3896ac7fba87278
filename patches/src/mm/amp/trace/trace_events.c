// SPDX-License-Identifier: GPL-2.0
/*
 * Puts records into this CPU's ring.
 *
 * Hooks see one folio at a time, so adjoining pieces are gathered into runs. A
 * run has the time of its first piece, and anything else that happens on the
 * CPU ends it, which keeps each ring in order of time.
 */

#include <linux/pagemap.h>

#include "trace.h"

/* Bounds how far a piece can be moved ahead of what other CPUs did to its pages. */
#define RUN_MAX_BYTES	SZ_2M
/* The reader is called when a ring is this part full. */
#define CALL_SHARE	4

static __always_inline bool append(struct amp_tracer *tracer, struct amp_trace_cpu *cpu,
				   unsigned int kind, u64 time, const u64 *field,
				   unsigned int fields, const void *payload)
{
	size_t length = payload ? field[AMP_FIELD_PAYLOAD] : 0;
	struct amp_ring *ring = &cpu->ring;
	u8 *at = amp_ring_reserve(ring, AMP_RECORD_MAX + length);

	if (unlikely(amp_ring_used(ring) > ring->size / CALL_SHARE) && !cpu->reader_called) {
		cpu->reader_called = true;
		/* Hooks run under locks that a wake-up must not nest in. */
		irq_work_queue(&tracer->call_reader);
	}
	if (unlikely(!at))
		return false;

	at = amp_record_encode(&cpu->stream, at, kind, max(time, cpu->stream.time), field, fields);
	if (payload)
		memcpy(at, payload, length);
	amp_ring_commit(ring, at + length);
	return true;
}

static bool append_any(struct amp_tracer *tracer, struct amp_trace_cpu *cpu, unsigned int kind,
		       u64 time, const u64 *field, const void *payload)
{
	return append(tracer, cpu, kind, time, field, AMP_EVENT_FIELDS, payload);
}

static __always_inline void count(struct amp_trace_cpu *cpu, bool kept)
{
	if (likely(kept))
		WRITE_ONCE(cpu->kept, cpu->kept + 1);
	else
		WRITE_ONCE(cpu->dropped, cpu->dropped + 1);
}

void amp_trace_flush(struct amp_tracer *tracer, struct amp_trace_cpu *cpu)
{
	struct amp_run *run = &cpu->access;

	if (run->field[AMP_FIELD_BYTES]) {
		count(cpu, append(tracer, cpu, run->kind, run->time, run->field, AMP_ACCESS_FIELDS,
				  NULL));
		run->field[AMP_FIELD_BYTES] = 0;
	}
	run = &cpu->pages;
	if (run->field[AMP_FIELD_BYTES]) {
		count(cpu, append_any(tracer, cpu, run->kind, run->time, run->field, NULL));
		run->field[AMP_FIELD_BYTES] = 0;
	}
}

static __always_inline void set_task(u64 *field)
{
	field[AMP_FIELD_TID] = current->pid;
	field[AMP_FIELD_PID] = current->tgid;
}

static bool append_now(struct amp_tracer *tracer, struct amp_trace_cpu *cpu, unsigned int kind,
		       u64 *field, const void *payload)
{
	amp_trace_flush(tracer, cpu);
	set_task(field);
	return append_any(tracer, cpu, kind, amp_trace_time(tracer), field, payload);
}

void amp_trace_event(struct amp_tracer *tracer, unsigned int kind, u64 field[AMP_EVENT_FIELDS])
{
	struct amp_trace_cpu *cpu;

	guard(irqsave)();
	cpu = this_cpu_ptr(tracer->cpus);
	count(cpu, append_now(tracer, cpu, kind, field, NULL));
}

bool amp_trace_name(struct amp_tracer *tracer, unsigned int kind, u64 field[AMP_EVENT_FIELDS],
		    const void *payload)
{
	guard(irqsave)();
	return append_now(tracer, this_cpu_ptr(tracer->cpus), kind, field, payload);
}

void amp_trace_drop(struct amp_tracer *tracer, unsigned long events)
{
	this_cpu_add(tracer->cpus->dropped, events);
}

static bool adjoins(const struct amp_run *run, unsigned int kind, u64 file, loff_t pos)
{
	u64 bytes = run->field[AMP_FIELD_BYTES];

	return bytes && bytes < RUN_MAX_BYTES && run->kind == kind &&
	       run->field[AMP_FIELD_FILE] == file && run->field[AMP_FIELD_OFFSET] + bytes == pos &&
	       run->field[AMP_FIELD_TID] == current->pid;
}

static __always_inline void begin_run(struct amp_tracer *tracer, struct amp_trace_cpu *cpu,
				      struct amp_run *run, unsigned int kind, u64 file,
				      loff_t pos, size_t bytes)
{
	/* The pages that a write dirties gather beside it. */
	if (run == &cpu->access || run->field[AMP_FIELD_BYTES])
		amp_trace_flush(tracer, cpu);
	run->kind = kind;
	run->field[AMP_FIELD_FILE] = file;
	run->field[AMP_FIELD_OFFSET] = pos;
	run->field[AMP_FIELD_BYTES] = bytes;
	set_task(run->field);
	run->time = amp_trace_time(tracer);
}

void amp_trace_pages(struct amp_tracer *tracer, unsigned int kind, u64 file, struct folio *folio,
		     unsigned int cause)
{
	struct amp_trace_cpu *cpu;
	struct amp_run *run;

	guard(irqsave)();
	cpu = this_cpu_ptr(tracer->cpus);
	run = &cpu->pages;
	if (adjoins(run, kind, file, folio_pos(folio)) && run->field[AMP_FIELD_CAUSE] == cause) {
		run->field[AMP_FIELD_BYTES] += folio_size(folio);
		return;
	}
	begin_run(tracer, cpu, run, kind, file, folio_pos(folio), folio_size(folio));
	run->field[AMP_FIELD_CAUSE] = cause;
}

/* The time since the access began or had its previous piece, so that pieces add up. */
static __always_inline u64 take_latency(u64 now)
{
	struct amp_note *note = amp_note();
	u64 since = note->since;

	note->since = now;
	return since && since < now ? now - since : 0;
}

bool amp_trace_extend(struct amp_tracer *tracer, const struct amp_piece *piece)
{
	struct amp_run *run;
	u64 flags;

	guard(irqsave)();
	run = &this_cpu_ptr(tracer->cpus)->access;
	flags = run->field[AMP_FIELD_FLAGS];
	if (!adjoins(run, piece->kind, piece->file, piece->pos) ||
	    run->fault_address != piece->fault_address || (flags ^ piece->flags) & AMP_FLAG_MISS ||
	    !((flags | piece->flags) & AMP_FLAG_CONTINUED))
		return false;

	run->field[AMP_FIELD_FLAGS] = flags & piece->flags;
	run->field[AMP_FIELD_BYTES] += piece->bytes;
	if (amp_wants(latency))
		run->field[AMP_FIELD_LATENCY] += take_latency(amp_trace_time(tracer));
	return true;
}

static __always_inline void begin_access(struct amp_tracer *tracer, const struct amp_piece *piece,
					 u64 context)
{
	struct amp_trace_cpu *cpu;
	struct amp_run *run;

	guard(irqsave)();
	cpu = this_cpu_ptr(tracer->cpus);
	run = &cpu->access;
	begin_run(tracer, cpu, run, piece->kind, piece->file, piece->pos, piece->bytes);
	run->fault_address = piece->fault_address;
	run->field[AMP_FIELD_FLAGS] = piece->flags;
	run->field[AMP_FIELD_CONTEXT] = context;
	if (amp_wants(latency))
		run->field[AMP_FIELD_LATENCY] = take_latency(run->time);
}

void amp_trace_piece(struct amp_tracer *tracer, const struct amp_piece *piece, u64 context)
{
	begin_access(tracer, piece, context);
}

void amp_trace_hit(struct amp_tracer *tracer, u64 file, u64 pos, u64 bytes, u64 context)
{
	begin_access(tracer, &(struct amp_piece){
		.file = file,
		.pos = pos,
		.bytes = bytes,
		.kind = AMP_RECORD_READ,
	}, context);
}
