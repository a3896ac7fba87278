// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: mixed_trace NAME PASSES TEXT
 *
 * Writes a trace with known answers. Each pass opens a file of 1,000 pages, reads
 * it amid as many random reads of 100 hot pages, closes it, and writes one page
 * twice before it goes to disk. Every path, command and symbol ends in TEXT.
 */
#include <stdio.h>
#include <stdlib.h>

#include "lib/alloc.h"
#include "lib/trace_writer.h"
#include "lib/units.h"
#include "sim/random.h"

#define LOOP_PAGES 1000
#define HOT_PAGES 100

/* Each is a context and has a file of its own. */
enum actor { SCAN = 1, LOOKUP, LOG, ACTORS };

static void add_actor(struct trace_writer *writer, enum actor actor, const char *text)
{
	static const char *const names[ACTORS] = { "", "scan", "lookup", "log" };
	char *name = xasprintf("%s%s", names[actor], text), *path = xasprintf("/data/%s", name);
	struct trace_frame frame = { .object = path, .function = name };

	trace_add_file(writer, path);
	trace_add_stack(writer, &(struct trace_stack){ actor, name, 1, &frame });
	trace_name_process(writer, actor, name);
	free(path);
	free(name);
}

static void emit(struct trace_writer *writer, enum trace_kind kind, enum actor actor, uint64_t page)
{
	static uint64_t now;
	struct trace_event event = {
		.kind = kind,
		.pid = actor,
		.tid = actor,
		.file = actor - SCAN,
		.context = actor,
		.time_ns = now += 1000,
		.offset = page * TRACE_PAGE_SIZE,
		.bytes = TRACE_PAGE_SIZE,
		.fd = 3,
		.table = 1,
	};

	trace_write(writer, &event);
	trace_progress(writer, now, 0);
}

int main(int argc, char **argv)
{
	struct trace_writer *writer;
	uint64_t passes, random = 1;

	if (argc != 4 || !parse_count(argv[2], &passes)) {
		fputs("Usage: mixed_trace NAME PASSES TEXT\n", stderr);
		return 2;
	}
	writer = trace_create(argv[1], AMP_EVENTS_CACHE | AMP_EVENTS_WRITEBACK | AMP_EVENTS_FDS);
	if (!writer)
		return 1;
	for (enum actor actor = SCAN; actor < ACTORS; actor++)
		add_actor(writer, actor, argv[3]);
	for (uint64_t pass = 0; pass < passes; pass++) {
		emit(writer, TRACE_OPEN, SCAN, 0);
		for (uint64_t page = 0; page < LOOP_PAGES; page++) {
			emit(writer, TRACE_READ, SCAN, page);
			emit(writer, TRACE_READ, LOOKUP, random_below(&random, HOT_PAGES));
		}
		emit(writer, TRACE_CLOSE, SCAN, 0);
		emit(writer, TRACE_WRITE, LOG, pass);
		emit(writer, TRACE_DIRTY, LOG, pass);
		emit(writer, TRACE_WRITE, LOG, pass);
		emit(writer, TRACE_WRITEBACK, LOG, pass);
	}
	return trace_finish(writer) ? 1 : 0;
}
