// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: zipf_trace NAME ACCESSES PAGES
 *
 * Writes a trace of single-page reads whose popularity falls as 1 / rank.
 * The same arguments give the same trace.
 */
#include <math.h>
#include <stdio.h>

#include "lib/trace_writer.h"
#include "lib/units.h"
#include "sim/random.h"

#define CONTEXTS 4
#define BURST 64

int main(int argc, char **argv)
{
	struct trace_event event = {
		.kind = TRACE_READ, .bytes = TRACE_PAGE_SIZE, .pid = 1, .tid = 1
	};
	uint64_t accesses, pages, random = 1;
	struct trace_writer *writer;

	if (argc != 4 || !parse_count(argv[2], &accesses) || !parse_count(argv[3], &pages)) {
		fputs("Usage: zipf_trace NAME ACCESSES PAGES\n", stderr);
		return 2;
	}
	writer = trace_create(argv[1], AMP_EVENTS_CACHE);
	if (!writer)
		return 1;
	event.file = trace_add_file(writer, "/data/table");
	for (uint64_t i = 0; i < accesses; i++) {
		double share = (double)(random_next(&random) >> 11) / 0x1p53;
		uint64_t rank = (uint64_t)exp(share * log((double)pages + 1));

		event.offset = (rank - 1) * TRACE_PAGE_SIZE;
		event.context = 1 + i / BURST % CONTEXTS;
		event.time_ns = i * 1000;
		if (trace_write(writer, &event))
			break;
	}
	trace_progress(writer, event.time_ns, 0);
	return trace_finish(writer) ? 1 : 0;
}
