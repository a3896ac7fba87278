// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: crowded_trace NAME CONTEXTS PAGES
 *
 * Writes a trace in which each context has a process, a stack and a file of its
 * own. They take turns, three times over, to open the file and use its PAGES
 * pages: most read them, and every fourth writes them. After that there are as
 * many reads again, of any page by any context.
 */
#include <stdio.h>
#include <stdlib.h>

#include "lib/alloc.h"
#include "lib/trace_writer.h"
#include "lib/units.h"
#include "sim/random.h"

#define PASSES 3
#define WRITERS_ONE_IN 4

static void add_context(struct trace_writer *writer, uint32_t context)
{
	char *path = xasprintf("/data/%u", context);
	struct trace_frame frame = { .object = "/bin/crowd", .offset = context };

	trace_add_file(writer, path);
	trace_add_stack(writer, &(struct trace_stack){ context, "crowd", 1, &frame });
	trace_name_process(writer, context, "crowd");
	free(path);
}

static struct trace_event event_of(enum trace_kind kind, uint32_t context, uint64_t pages)
{
	static uint64_t now;

	return (struct trace_event){
		.kind = kind,
		.pid = context,
		.tid = context,
		.file = context - 1,
		.context = context,
		.time_ns = now += 1000,
		.bytes = pages * TRACE_PAGE_SIZE,
		.fd = 3,
		.table = context,
	};
}

static void emit(struct trace_writer *writer, enum trace_kind kind, uint32_t context,
		 uint64_t pages)
{
	struct trace_event event = event_of(kind, context, pages);

	trace_write(writer, &event);
}

static void read_at_random(struct trace_writer *writer, uint32_t contexts, uint32_t pages)
{
	static uint64_t random;
	struct trace_event event = event_of(TRACE_READ, 1 + random_below(&random, contexts), 1);

	event.file = random_below(&random, contexts);
	event.offset = (uint64_t)random_below(&random, pages) * TRACE_PAGE_SIZE;
	trace_write(writer, &event);
}

static void take_turn(struct trace_writer *writer, uint32_t context, uint64_t pages)
{
	emit(writer, TRACE_OPEN, context, pages);
	if (context % WRITERS_ONE_IN) {
		emit(writer, TRACE_READ, context, pages);
	} else {
		emit(writer, TRACE_WRITE, context, pages);
		emit(writer, TRACE_DIRTY, context, pages);
		emit(writer, TRACE_WRITEBACK, context, pages);
	}
	emit(writer, TRACE_CLOSE, context, pages);
}

int main(int argc, char **argv)
{
	struct trace_writer *writer;
	uint64_t contexts, pages;

	if (argc != 4 || !parse_count(argv[2], &contexts) || !parse_count(argv[3], &pages)) {
		fputs("Usage: crowded_trace NAME CONTEXTS PAGES\n", stderr);
		return 2;
	}
	writer = trace_create(argv[1], AMP_EVENTS_CACHE | AMP_EVENTS_WRITEBACK | AMP_EVENTS_FDS);
	if (!writer)
		return 1;
	for (uint32_t context = 1; context <= contexts; context++)
		add_context(writer, context);
	for (int pass = 0; pass < PASSES; pass++)
		for (uint32_t context = 1; context <= contexts; context++)
			take_turn(writer, context, pages);
	for (uint64_t i = 0; i < PASSES * contexts * pages; i++)
		read_at_random(writer, contexts, pages);
	return trace_finish(writer) ? 1 : 0;
}
