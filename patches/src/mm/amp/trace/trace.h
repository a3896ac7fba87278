/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracer.
 *
 * Each CPU encodes its events into its own ring, with interrupts disabled and
 * without a lock. Events carry numbers for files, contexts and processes; a
 * record that names a number goes ahead of its first use. All memory is taken
 * at the start, so an event can fail in one way only: its ring is full.
 */
#ifndef _MM_AMP_TRACE_H
#define _MM_AMP_TRACE_H

#include <linux/irq_work.h>
#include <linux/path.h>
#include <linux/sizes.h>
#include <linux/timekeeping.h>
#include <linux/wait.h>

#include "access.h"
#include "page_states.h"
#include "ring.h"
#include "trace_record.h"
#include "trace_filter.h"

#define AMP_ACCESS_FIELDS	(AMP_FIELD_LATENCY + 1)
#define AMP_EVENT_FIELDS	(AMP_FIELD_OTHER + 1)

#define AMP_NAME_MAX		SZ_8K
#define AMP_NAMED_BITS		15
#define AMP_COMMAND_SLOTS	4096
#define AMP_DIRTIED_BITS	19

/* Part of an access, all hits or all misses. */
struct amp_piece {
	u64 file, pos, bytes;
	unsigned long fault_address;
	unsigned int kind, flags;
};

/* An event that is held back because the next piece may extend it. No bytes, no event. */
struct amp_run {
	u64 time;
	unsigned int kind;
	unsigned long fault_address;
	u64 field[AMP_EVENT_FIELDS];
};

struct amp_trace_cpu {
	struct amp_ring ring;
	size_t drain_until;		/* the reader's */

	/* Used with interrupts disabled. @access is never the later of the two runs. */
	struct amp_run access ____cacheline_aligned;
	struct amp_run pages;		/* dirtied, written back or discarded */
	unsigned long kept, dropped;
	bool reader_called;
	struct amp_record_stream stream;

	/* Used in process context, with preemption disabled. */
	struct amp_stack stack;
	u8 name[AMP_NAME_MAX] __aligned(sizeof(u64));
};

/* One for each descriptor that has sent a command. trace_proc.c says what locks it. */
struct amp_tracer {
	/* Settings, which are fixed once it runs. */
	size_t size;
	unsigned int classes;
	struct amp_selection *selection;	/* NULL for all contexts */
	struct amp_filter filter;

	struct amp_trace_cpu __percpu *cpus;
	u64 epoch;
	u64 secret;		/* hides the addresses that numbers are made from */
	struct path root;	/* where paths start */
	struct amp_page_states pages;
	struct amp_trace_tables {
		/* These two may forget, which only repeats a name. */
		u64 named[1 << AMP_NAMED_BITS];
		u64 commands[AMP_COMMAND_SLOTS];
		/* Files that traced tasks wrote, and others with the same hash. */
		DECLARE_BITMAP(dirtied, 1 << AMP_DIRTIED_BITS);
	} *tables;

	struct irq_work call_reader ____cacheline_aligned;
	wait_queue_head_t reader;
	bool needs_draining;
	bool stopped;
	u64 duration;		/* once stopped */
};

struct amp_trace_totals {
	u64 size, used, written, kept, dropped;
};

/* Accesses from spared sites until one is walked after all. */
DECLARE_PER_CPU(int, amp_until_recheck);

/* The one that runs, or NULL. */
extern struct amp_tracer __rcu *amp_tracer;

/* trace.c. The caller keeps these apart from each other. */
struct amp_tracer *amp_tracer_create(void);
int amp_tracer_start(struct amp_tracer *tracer);
void amp_tracer_stop(struct amp_tracer *tracer);
void amp_tracer_destroy(struct amp_tracer *tracer);
/* Puts every event up to the time that it returns into the rings. */
u64 amp_tracer_sync(struct amp_tracer *tracer);
struct amp_trace_totals amp_tracer_totals(struct amp_tracer *tracer);

/* trace_events.c. All of them fill in the task's IDs, and may be called in any context. */
void amp_trace_event(struct amp_tracer *tracer, unsigned int kind, u64 field[AMP_EVENT_FIELDS]);
void amp_trace_pages(struct amp_tracer *tracer, unsigned int kind, u64 file, struct folio *folio,
		     unsigned int cause);
void amp_trace_drop(struct amp_tracer *tracer, unsigned long events);
/* Whether @piece could be added to the task's previous one. */
bool amp_trace_extend(struct amp_tracer *tracer, const struct amp_piece *piece);
void amp_trace_piece(struct amp_tracer *tracer, const struct amp_piece *piece, u64 context);
/* The same for a whole read that hit. */
void amp_trace_hit(struct amp_tracer *tracer, u64 file, u64 pos, u64 bytes, u64 context);
/* A record that is no event. Its length is in @field. */
bool amp_trace_name(struct amp_tracer *tracer, unsigned int kind, u64 field[AMP_EVENT_FIELDS],
		    const void *payload);
/* With interrupts disabled on @cpu, or while nothing can run there. */
void amp_trace_flush(struct amp_tracer *tracer, struct amp_trace_cpu *cpu);

/* trace_cache.c */
void amp_trace_begin(void);
void amp_trace_access(const struct amp_access *access);
/* The same for a whole read within one page, and quicker if it is cached. */
void amp_trace_page_read(struct kiocb *iocb, struct folio *folio, loff_t end);
void amp_trace_added(struct folio *folio);
void amp_trace_fetched(struct file *file, pgoff_t index, unsigned long nr);
void amp_trace_migrated(struct folio *old, struct folio *new);

static inline u64 amp_trace_time(const struct amp_tracer *tracer)
{
	return ktime_get_ns() - tracer->epoch;
}

/* The tracer, if the current task passes its filter. */
static __always_inline struct amp_tracer *amp_tracer_of_current(void)
{
	struct amp_tracer *tracer = rcu_dereference(amp_tracer);

	return tracer && amp_filter_passes(&tracer->filter) ? tracer : NULL;
}

/* Whether the task's site leads to no selected context, in as few instructions as can be. */
static __always_inline bool amp_trace_spares(enum amp_entry entry)
{
	struct amp_tracer *tracer;

	guard(rcu)();
	tracer = rcu_dereference(amp_tracer);
	return tracer && tracer->selection &&
	       amp_selection_spares(tracer->selection, amp_context_site(entry));
}

#endif /* _MM_AMP_TRACE_H */
