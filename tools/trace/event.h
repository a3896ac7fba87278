/* SPDX-License-Identifier: BSD-3-Clause */
/* Converts between events and records. */
#ifndef AMP_TRACE_EVENT_H
#define AMP_TRACE_EVENT_H

#include "amp/trace/trace_record.h"
#include "lib/trace.h"

static inline bool kind_has_range(unsigned int kind)
{
	return kind <= TRACE_DISCARD;
}

static inline void event_from_record(struct trace_event *event, unsigned int kind, uint64_t time,
				     const struct amp_trace_record *record)
{
	const u64 *field = record->field;
	uint64_t offset = field[AMP_FIELD_OFFSET], bytes = field[AMP_FIELD_BYTES];

	*event = (struct trace_event){
		.kind = kind,
		.miss = field[AMP_FIELD_FLAGS] & AMP_FLAG_MISS,
		.continued = field[AMP_FIELD_FLAGS] & AMP_FLAG_CONTINUED,
		.pid = field[AMP_FIELD_PID],
		.tid = field[AMP_FIELD_TID],
		.file = field[AMP_FIELD_FILE] - 1,
		.time_ns = time,
		.context = field[AMP_FIELD_CONTEXT],
		.latency_ns = field[AMP_FIELD_LATENCY],
		.cause = field[AMP_FIELD_CAUSE],
		.type = field[AMP_FIELD_TYPE],
		.fd = field[AMP_FIELD_FD],
		.table = field[AMP_FIELD_TABLE],
	};
	if (kind_has_range(kind)) {
		event->offset = offset;
		event->bytes = bytes;
		event->page = offset / TRACE_PAGE_SIZE;
		event->pages = (offset + bytes - 1) / TRACE_PAGE_SIZE - event->page + 1;
	} else if (kind == TRACE_TABLE_COPY) {
		event->source_table = field[AMP_FIELD_OTHER];
	} else if (kind == TRACE_FORK) {
		event->child_tid = field[AMP_FIELD_OTHER];
		event->child_pid =
			field[AMP_FIELD_FLAGS] & AMP_FLAG_THREAD ? event->pid : event->child_tid;
	}
}

static inline void event_to_record(const struct trace_event *event, struct amp_trace_record *record)
{
	bool fork = event->kind == TRACE_FORK;

	*record = (struct amp_trace_record){ {
		[AMP_FIELD_FLAGS] = (event->miss ? AMP_FLAG_MISS : 0) |
				    (event->continued ? AMP_FLAG_CONTINUED : 0) |
				    (fork && event->child_pid == event->pid ? AMP_FLAG_THREAD : 0),
		[AMP_FIELD_FILE] = (uint32_t)(event->file + 1),
		[AMP_FIELD_OFFSET] = event->offset,
		[AMP_FIELD_BYTES] = event->bytes,
		[AMP_FIELD_CONTEXT] = event->context,
		[AMP_FIELD_TID] = event->tid,
		[AMP_FIELD_PID] = event->pid,
		[AMP_FIELD_LATENCY] = event->latency_ns,
		[AMP_FIELD_CAUSE] = event->cause,
		[AMP_FIELD_TYPE] = event->type,
		[AMP_FIELD_FD] = event->fd,
		[AMP_FIELD_TABLE] = event->table,
		[AMP_FIELD_OTHER] = fork ? event->child_tid : event->source_table,
	} };
}

/* Whether readers can rely on what lib/trace.h promises, in a trace of @files files. */
static inline bool event_is_valid(const struct trace_event *event, uint32_t files)
{
	if (!kind_has_range(event->kind))
		return event->file < files || event->file == TRACE_NO_FILE;
	return event->file < files && event->bytes - 1 < AMP_MAX_EVENT_BYTES &&
	       event->offset <= INT64_MAX;
}

#endif
