// SPDX-License-Identifier: BSD-3-Clause
#include "trace/merge.h"

#include "lib/alloc.h"
#include "lib/command.h"

#define MAX_CPUS 65536

struct cpu_stream {
	u8 *bytes; /* with room for a decoder to overrun @size */
	size_t size, capacity, next;
	struct amp_record_stream state;
	/* Decoded, and not yet delivered. Its payload starts at @next. */
	bool has_record;
	unsigned int kind;
};

static int malformed(void)
{
	return failure("the kernel sent a malformed record");
}

static void add_bytes(struct merge *merge, uint32_t cpu, const u8 *bytes, size_t size)
{
	struct cpu_stream *stream;

	merge->cpus = xgrow(merge->cpus, &merge->cpu_count, cpu + 1, sizeof(struct cpu_stream *));
	if (!merge->cpus[cpu])
		merge->cpus[cpu] = xcalloc(1, sizeof(*stream));
	stream = merge->cpus[cpu];
	stream->bytes =
		xgrow(stream->bytes, &stream->capacity, stream->size + size + AMP_RECORD_MAX, 1);
	memcpy(stream->bytes + stream->size, bytes, size);
	stream->size += size;
}

/* Returns whether @stream has a record that is due by @time, or -1. */
static int has_due_record(struct cpu_stream *stream, uint64_t time)
{
	const u8 *start = stream->bytes + stream->next, *end = stream->bytes + stream->size;
	const u8 *payload;

	if (!stream->has_record) {
		if (start == end)
			return 0;
		payload = amp_record_decode(&stream->state, start);
		if (!payload || payload > end ||
		    stream->state.last[*start].field[AMP_FIELD_PAYLOAD] > (size_t)(end - payload))
			return malformed();
		stream->kind = *start;
		stream->next = payload - stream->bytes;
		stream->has_record = true;
	}
	return stream->state.time <= time;
}

static void sift_down(struct merge *merge, size_t at)
{
	struct cpu_stream **heap = merge->heap, *stream = heap[at];

	for (size_t child; (child = 2 * at + 1) < merge->heap_count; at = child) {
		child += child + 1 < merge->heap_count &&
			 heap[child + 1]->state.time < heap[child]->state.time;
		if (stream->state.time <= heap[child]->state.time)
			break;
		heap[at] = heap[child];
	}
	heap[at] = stream;
}

static int build_heap(struct merge *merge, uint64_t time)
{
	merge->heap = xgrow(merge->heap, &merge->heap_capacity, merge->cpu_count + 1,
			    sizeof(struct cpu_stream *));
	merge->heap_count = 0;
	for (size_t cpu = 0; cpu < merge->cpu_count; cpu++) {
		int due = merge->cpus[cpu] ? has_due_record(merge->cpus[cpu], time) : 0;

		if (due < 0)
			return -1;
		if (due)
			merge->heap[merge->heap_count++] = merge->cpus[cpu];
	}
	for (size_t at = merge->heap_count / 2; at-- > 0;)
		sift_down(merge, at);
	return 0;
}

static int deliver_earliest(struct merge *merge, uint64_t time)
{
	struct cpu_stream *stream = merge->heap[0];
	struct merged_record record = {
		.kind = stream->kind,
		.time_ns = max(stream->state.time, merge->time_ns),
		.record = &stream->state.last[stream->kind],
		.payload = stream->bytes + stream->next,
	};
	int due;

	merge->time_ns = record.time_ns;
	stream->next += record.record->field[AMP_FIELD_PAYLOAD];
	stream->has_record = false;
	if (merge->deliver(merge->data, &record))
		return -1;
	due = has_due_record(stream, time);
	if (!due)
		merge->heap[0] = merge->heap[--merge->heap_count];
	sift_down(merge, 0);
	return due < 0 ? -1 : 0;
}

static int reach_mark(struct merge *merge, const struct amp_chunk *mark)
{
	if (build_heap(merge, mark->time))
		return -1;
	while (merge->heap_count)
		if (deliver_earliest(merge, mark->time))
			return -1;

	for (size_t cpu = 0; cpu < merge->cpu_count; cpu++) {
		struct cpu_stream *stream = merge->cpus[cpu];

		if (!stream)
			continue;
		stream->size -= stream->next;
		memmove(stream->bytes, stream->bytes + stream->next, stream->size);
		stream->next = 0;
	}
	merge->marks++;
	merge->time_ns = max(merge->time_ns, mark->time);
	merge->dropped = mark->dropped;
	return 0;
}

int merge_feed(struct merge *merge, const u8 *bytes, size_t size)
{
	for (const u8 *end = bytes + size; bytes < end;) {
		struct amp_chunk chunk;

		if ((size_t)(end - bytes) < sizeof(chunk))
			return malformed();
		memcpy(&chunk, bytes, sizeof(chunk));
		bytes += sizeof(chunk);
		if (chunk.size > (size_t)(end - bytes))
			return malformed();
		if (chunk.cpu < MAX_CPUS)
			add_bytes(merge, chunk.cpu, bytes, chunk.size);
		else if (chunk.cpu != AMP_CHUNK_MARK)
			return malformed();
		else if (reach_mark(merge, &chunk))
			return -1;
		bytes += chunk.size;
	}
	return 0;
}

void merge_free(struct merge *merge)
{
	for (size_t cpu = 0; cpu < merge->cpu_count; cpu++) {
		if (merge->cpus[cpu])
			free(merge->cpus[cpu]->bytes);
		free(merge->cpus[cpu]);
	}
	free(merge->cpus);
	free(merge->heap);
}
