/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The numbers of the trace format, shared by the kernel and the tools. They are
 * ABI: add to the end of a list, and never renumber. Readers skip kinds, fields
 * and flags that they do not know, so only a change of the encoding (see
 * trace_record.h) needs a new version.
 */
#ifndef _MM_AMP_TRACE_FORMAT_H
#define _MM_AMP_TRACE_FORMAT_H

#define AMP_TRACE_VERSION	1

enum amp_record_kind {
	AMP_RECORD_READ,
	AMP_RECORD_SPLICE,
	AMP_RECORD_WRITE,
	AMP_RECORD_FAULT,
	AMP_RECORD_FETCH,
	AMP_RECORD_DIRTY,
	AMP_RECORD_WRITEBACK,
	AMP_RECORD_DISCARD,
	AMP_RECORD_OPEN,
	AMP_RECORD_DUP,
	AMP_RECORD_CLOSE,
	AMP_RECORD_TABLE_COPY,
	AMP_RECORD_FORK,
	AMP_RECORD_EXEC,
	AMP_RECORD_EXIT,
	/* Names, in the payload, for the numbers that events use. */
	AMP_RECORD_COMMAND,	/* of PID */
	AMP_RECORD_PATH,	/* of FILE, which is one name of the file OTHER */
	AMP_RECORD_STACK,	/* of CONTEXT: offset, build ID and path of each frame */
	AMP_RECORD_HANDLE,	/* of FILE, for open_by_handle_at(): its TYPE, on device OTHER */
	AMP_RECORD_KINDS,
	AMP_RECORD_MAX_KINDS = 64
};

enum amp_field {
	AMP_FIELD_FLAGS,
	AMP_FIELD_FILE,		/* 0 for none */
	AMP_FIELD_OFFSET,
	AMP_FIELD_BYTES,
	AMP_FIELD_CONTEXT,
	AMP_FIELD_TID,
	AMP_FIELD_PID,
	AMP_FIELD_LATENCY,
	AMP_FIELD_PAYLOAD,	/* this many bytes follow the record */
	AMP_FIELD_CAUSE,
	AMP_FIELD_TYPE,
	AMP_FIELD_FD,
	AMP_FIELD_TABLE,
	AMP_FIELD_OTHER,	/* the new thread, or the table that was copied */
	AMP_MAX_FIELDS = 16
};

#define AMP_FLAG_MISS		0x1
#define AMP_FLAG_CONTINUED	0x2	/* a further piece of one call or fault */
#define AMP_FLAG_THREAD		0x4	/* a fork within the process */
/* Of a PATH. */
#define AMP_FLAG_MAKESHIFT	0x8	/* it leads nowhere: unlinked, or on a private mount */
#define AMP_FLAG_LINKED		0x10	/* the file has other names too */
#define AMP_FLAG_FOREIGN	0x20	/* as in another mount namespace */
#define AMP_FLAG_STACKED	0x40	/* on an overlay, above the file that holds the data */

#define AMP_MAX_PAYLOAD		16384
#define AMP_MAX_EVENT_BYTES	0x80000000ULL

enum amp_fd_type {
	AMP_FD_OTHER,
	AMP_FD_FILE,
	AMP_FD_DIRECTORY,
	AMP_FD_SOCKET,
	AMP_FD_PIPE,
	AMP_FD_DEVICE,
};

enum amp_close_cause {
	AMP_CLOSE_CALL,		/* close(), also through io_uring */
	AMP_CLOSE_RANGE,	/* close_range() */
	AMP_CLOSE_REPLACED,	/* dup2() onto it */
	AMP_CLOSE_EXEC,		/* close-on-exec */
	AMP_CLOSE_EXIT,		/* its table lost the last user */
};

enum amp_writeback_cause {
	AMP_WRITEBACK_OTHER,		/* a journal commit, for one */
	AMP_WRITEBACK_BACKGROUND,	/* too much memory is dirty */
	AMP_WRITEBACK_PERIODIC,		/* dirty for too long */
	AMP_WRITEBACK_RECLAIM,		/* memory is short */
	AMP_WRITEBACK_SYNC,		/* sync(), syncfs(), unmounting */
	AMP_WRITEBACK_FSYNC,		/* fsync(), msync(), O_SYNC and the like */
	AMP_WRITEBACK_FLUSH,		/* started for one file, and not waited for */
};

enum amp_discard_cause {
	AMP_DISCARD_DIRTY,	/* these pages were dirty */
	AMP_DISCARD_RANGE,	/* all that was cut off or deleted, dirty or not */
};

/* The classes of events that can be selected. */
#define AMP_EVENTS_CACHE	0x1	/* READ to FETCH */
#define AMP_EVENTS_WRITEBACK	0x2	/* DIRTY to DISCARD */
#define AMP_EVENTS_FDS		0x4	/* OPEN to EXIT */
#define AMP_EVENTS_LATENCY	0x8	/* the field of that name, in accesses */
#define AMP_EVENTS_NEED_CACHE	(AMP_EVENTS_WRITEBACK | AMP_EVENTS_LATENCY)
#define AMP_EVENTS_NAMES	{ "cache", "writeback", "fds", "latency" }

#endif /* _MM_AMP_TRACE_FORMAT_H */
