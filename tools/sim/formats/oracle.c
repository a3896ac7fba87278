// SPDX-License-Identifier: BSD-3-Clause
/* An object is one page, and the recorded future is not trusted. */
#include "sim/formats/oracle.h"

#include <inttypes.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/trace.h"
#include "sim/oracle_record.h"

#define BUFFERED_RECORDS 4096
/* Text, in UTF-16 too, reads as a larger place than this. */
#define PLAUSIBLE_PLACES (1LL << 40)

struct oracle {
	struct input input;
	struct stream *stream;
	uint64_t records_read;
	size_t used, count;
	struct oracle_record records[BUFFERED_RECORDS];
};

bool oracle_recognize(const void *start, size_t size)
{
	const struct oracle_record *records = start;
	bool names_object = false;

	for (size_t i = 0; i < size / sizeof(*records); i++) {
		int64_t next = records[i].next;

		/* Writers differ in how they say "never" and "unknown". */
		if (next < -2 || (next > PLAUSIBLE_PLACES && next != INT64_MAX))
			return false;
		names_object |= records[i].id || records[i].size;
	}
	return names_object;
}

static int refill(struct oracle *oracle)
{
	ssize_t got = stream_read(oracle->stream, oracle->records, sizeof(oracle->records));

	if (got < 0)
		return -1;
	oracle->used = 0;
	oracle->count = got / sizeof(struct oracle_record);
	oracle->records_read += oracle->count;
	oracle->input.done = stream_stored_position(oracle->stream);
	if (got % sizeof(struct oracle_record))
		return failure("%s is truncated: record %" PRIu64 " has %zu of its %zu bytes",
			       oracle->input.name, oracle->records_read + 1,
			       got % sizeof(struct oracle_record), sizeof(struct oracle_record));
	return 0;
}

static ssize_t oracle_read(struct input *input, struct request *requests, size_t room)
{
	struct oracle *oracle = (struct oracle *)input;
	size_t count = 0;

	while (count < room) {
		const struct oracle_record *record;

		if (oracle->used == oracle->count && refill(oracle))
			return -1;
		if (!oracle->count)
			break;
		record = &oracle->records[oracle->used++];
		requests[count] = (struct request){
			.page = record->id,
			.pages = 1,
			.time_ns = record->time * NS_PER_S,
		};
		/* As in libCacheSim, an object without bytes is no access. */
		count += record->size > 0;
	}
	return (ssize_t)count;
}

static void oracle_close(struct input *input)
{
	stream_close(((struct oracle *)input)->stream);
	free(input);
}

struct input *oracle_open(struct stream *stream)
{
	struct oracle *oracle = xcalloc(1, sizeof(*oracle));

	oracle->stream = stream;
	oracle->input = (struct input){
		.format = FORMAT_ORACLE,
		.page_size = TRACE_PAGE_SIZE,
		.read = oracle_read,
		.close = oracle_close,
		.total = stream_stored_size(stream),
	};
	return &oracle->input;
}
