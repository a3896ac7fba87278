// SPDX-License-Identifier: BSD-3-Clause
#include "sim/formats/records.h"

#include <inttypes.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/trace.h"

struct records {
	struct input input;
	const struct record_format *format;
	struct stream *stream;
	uint64_t number; /* of the last record */
	size_t used, held; /* bytes of the buffer */
	unsigned char buffer[96 << 10];
};

static int refill(struct records *records)
{
	size_t size = records->format->size,
	       header = records->input.done ? 0 : records->format->header_size;
	ssize_t got = stream_read(records->stream, records->buffer,
				  header + (sizeof(records->buffer) - header) / size * size);

	if (got < 0)
		return -1;
	if ((size_t)got < header)
		return failure("%s is truncated within its header", records->input.name);
	records->used = header;
	records->held = got;
	records->input.done = stream_stored_position(records->stream);
	got -= header;
	if (got % size)
		return failure("%s is truncated: record %" PRIu64 " has %zu of its %zu bytes",
			       records->input.name, records->number + got / size + 1, got % size,
			       size);
	return 0;
}

static ssize_t records_read(struct input *input, struct request *requests, size_t room)
{
	struct records *records = (struct records *)input;
	const struct record_format format = *records->format;
	struct request *request = requests;

	while (request == requests) {
		size_t count;

		if (records->used == records->held && refill(records))
			return -1;
		count = min(room, (records->held - records->used) / format.size);
		if (!count)
			break;
		for (size_t i = 0, at = records->used; i < count; i++, at += format.size) {
			enum operation operation = format.decode(records->buffer + at, request);

			if (unlikely(operation != OPERATION_READ)) {
				if (operation == OPERATION_UNKNOWN)
					return failure("%s: record %" PRIu64
						       " is damaged, or its operation is unknown",
						       input->name, records->number + i + 1);
				request->write = true;
				request->pages *= operation == OPERATION_WRITE;
				input->skipped += operation == OPERATION_OTHER;
			}
			if (likely(request->pages))
				request++;
		}
		records->used += count * format.size;
		records->number += count;
	}
	return request - requests;
}

static void records_close(struct input *input)
{
	stream_close(((struct records *)input)->stream);
	free(input);
}

struct input *records_open(struct stream *stream, const struct record_format *format)
{
	struct records *records = xcalloc(1, sizeof(*records));

	records->format = format;
	records->stream = stream;
	records->input = (struct input){
		.format = format->format,
		.page_size = TRACE_PAGE_SIZE,
		.read = records_read,
		.close = records_close,
		.total = stream_stored_size(stream),
	};
	return &records->input;
}
