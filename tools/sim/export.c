// SPDX-License-Identifier: BSD-3-Clause
#include "sim/export.h"

#include <inttypes.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/kernel_compat.h"
#include "sim/future.h"
#include "sim/oracle_record.h"
#include "sim/page_index.h"
#include "sim/progress.h"

/* From this access on, the time in seconds is this. */
struct tick {
	uint64_t position;
	uint32_t time;
};

struct timed_workload {
	struct workload_builder *builder;
	uint64_t accesses;
	struct tick *ticks;
	size_t count, capacity;
};

static int add_timed(void *state, const struct request *requests, size_t count)
{
	struct timed_workload *timed = state;

	for (size_t i = 0; i < count; i++) {
		uint32_t time = min_t(uint64_t, requests[i].time_ns / NS_PER_S, UINT32_MAX);

		if (!timed->count || timed->ticks[timed->count - 1].time != time)
			*ARRAY_APPEND(timed->ticks, timed->count, timed->capacity) =
				(struct tick){ timed->accesses, time };
		timed->accesses += requests[i].pages;
	}
	return workload_add(timed->builder, requests, count);
}

struct oracle_writer {
	const struct timed_workload *timed;
	const uint32_t *next;
	uint32_t page_size;
	size_t tick;
	FILE *out;
};

static void write_record(void *state, const struct sim_access *access)
{
	struct oracle_writer *writer = state;
	const struct timed_workload *timed = writer->timed;
	uint32_t next = writer->next[access->position];
	struct oracle_record record = {
		.id = access->page + 1,
		.size = writer->page_size,
		.next = next == FUTURE_NEVER ? -1 : (int64_t)next + 1,
	};

	while (writer->tick + 1 < timed->count &&
	       timed->ticks[writer->tick + 1].position <= access->position)
		writer->tick++;
	record.time = timed->ticks[writer->tick].time;
	fwrite_unlocked(&record, sizeof(record), 1, writer->out);
	if (access->position % WORKLOAD_BATCH == 0)
		progress_show("writing", access->position, timed->accesses);
}

int export_oracle(struct input *input, FILE *out)
{
	struct timed_workload timed = { .builder = workload_begin() };
	struct workload *workload = NULL;
	uint32_t *next = NULL;
	int result = -1;

	if (input_each(input, add_timed, &timed))
		workload_abandon(timed.builder);
	else
		workload = workload_finish(timed.builder, false);
	if (workload)
		next = future_compute(workload);
	if (next)
		result = workload_each(
			workload, write_record,
			&(struct oracle_writer){ &timed, next, input->page_size, 0, out });
	progress_clear();
	free(next);
	workload_free(workload);
	free(timed.ticks);
	return result;
}

struct csv_writer {
	const struct input *input;
	struct page_index index;
	FILE *out;
};

static void write_row(struct csv_writer *writer, const struct request *request, uint64_t page)
{
	const struct input *input = writer->input;
	FILE *out = writer->out;
	uint32_t number;

	if (!writer->index.pages)
		fprintf(out, "time_ns,id,file,page,op%s%s\n", input->has_processes ? ",pid" : "",
			input->has_contexts ? ",context" : "");
	page_index_number(&writer->index, &(struct page_name){ page, request->file }, 1, &number);
	fprintf(out, "%" PRIu64 ",%" PRIu32 ",%" PRIu32 ",%" PRIu64 ",%s", request->time_ns,
		number + 1, request->file, page, request->write ? "write" : "read");
	if (input->has_processes)
		fprintf(out, ",%" PRIu32, request->pid);
	/* Without 0x a spreadsheet takes some contexts for numbers, and rounds them. */
	if (input->has_contexts)
		fprintf(out, ",0x%016" PRIx64, request->context);
	fputc('\n', out);
}

static int write_rows(void *writer, const struct request *requests, size_t count)
{
	for (const struct request *request = requests; request < requests + count; request++)
		for (uint64_t i = 0; i < request->pages; i++)
			write_row(writer, request, request->page + i);
	return page_index_check(&((struct csv_writer *)writer)->index);
}

int export_csv(struct input *input, FILE *out)
{
	struct csv_writer writer = { .input = input, .out = out };
	int result;

	page_index_init(&writer.index);
	result = input_each(input, write_rows, &writer);
	page_index_destroy(&writer.index);
	return result;
}
