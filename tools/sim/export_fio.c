// SPDX-License-Identifier: BSD-3-Clause
/*
 * The log names one scratch file, never a traced one, whose data the replay's
 * writes would destroy. So the pages must first be known, to give each a place.
 */
#include <inttypes.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/sort.h"
#include "lib/units.h"
#include "sim/export.h"
#include "sim/spool.h"

#define TARGET "amp-replay"
/* The default readahead window, in pages: a longer gap looks no different to the kernel. */
#define LONGEST_GAP 32
/* The largest file on ext4. */
#define MAX_PAGES (1ULL << 32)
/* fio holds a request in one buffer. */
#define MAX_REQUEST_PAGES 16384
#define BATCH 256

struct replay {
	struct page_index index;
	struct spool *requests;
	uint64_t count;

	struct page_name *names; /* sorted */
	uint64_t *places; /* of those, in pages */
};

static int keep_requests(void *state, const struct request *requests, size_t count)
{
	struct replay *replay = state;
	uint32_t number;

	for (const struct request *request = requests; request < requests + count; request++)
		for (uint64_t i = 0; i < request->pages; i++)
			page_index_number(&replay->index,
					  &(struct page_name){ request->page + i, request->file },
					  1, &number);
	replay->count += count;
	return page_index_check(&replay->index) ?:
		       spool_append(replay->requests, requests, count * sizeof(*requests));
}

static int compare_names(const void *one, const void *other)
{
	const struct page_name *a = one, *b = other;

	return COMPARE(a->file, b->file) ?: COMPARE(a->index, b->index);
}

/* A single disk or file keeps its offsets. Else neighbours stay neighbours, and gaps shrink. */
static void place_pages(struct replay *replay, bool are_objects)
{
	struct page_name *names = replay->names = page_index_names(&replay->index);
	size_t count = replay->index.pages;
	uint64_t longest = are_objects ? 0 : LONGEST_GAP, end = 0;

	SORT(names, count, compare_names);
	if (!are_objects && names->file == names[count - 1].file &&
	    names[count - 1].index < MAX_PAGES)
		longest = MAX_PAGES;
	replay->places = xcalloc(count, sizeof(*replay->places));
	for (size_t i = 0; i < count; i++) {
		uint64_t gap = i ? names[i].index - names[i - 1].index - 1 : names->index;

		end += i && names[i].file != names[i - 1].file ? longest : min(gap, longest);
		replay->places[i] = end++;
	}
}

static void write_request(const struct replay *replay, const struct request *request,
			  uint64_t time_us, uint64_t page_size, FILE *out)
{
	struct page_name first = { request->page, request->file };
	const struct page_name *name =
		bsearch(&first, replay->names, replay->index.pages, sizeof(first), compare_names);

	for (uint64_t done = 0; done < request->pages; done += MAX_REQUEST_PAGES)
		fprintf(out, "%" PRIu64 " " TARGET " %s %" PRIu64 " %" PRIu64 "\n", time_us,
			request->write ? "write" : "read",
			(replay->places[name - replay->names] + done) * page_size,
			min_t(uint64_t, request->pages - done, MAX_REQUEST_PAGES) * page_size);
}

static int write_log(const struct replay *replay, uint64_t page_size, FILE *out)
{
	uint64_t start_ns = 0, time_us = 0;
	struct request batch[BATCH];

	fputs("fio version 3 iolog\n0 " TARGET " add\n0 " TARGET " open\n", out);
	for (uint64_t i = 0; i < replay->count; i++) {
		const struct request *request = &batch[i % BATCH];

		if (request == batch &&
		    spool_read(replay->requests, i * sizeof(*batch), batch,
			       min_t(uint64_t, replay->count - i, BATCH) * sizeof(*batch)))
			return -1;
		start_ns = i ? start_ns : request->time_ns;
		time_us = max(time_us, (max(request->time_ns, start_ns) - start_ns) / 1000);
		write_request(replay, request, time_us, page_size, out);
	}
	fprintf(out, "%" PRIu64 " " TARGET " close\n", time_us);
	return 0;
}

int export_fio(struct input *input, FILE *out)
{
	struct replay replay = { .requests = spool_new() };
	int result;

	page_index_init(&replay.index);
	result = input_each(input, keep_requests, &replay);
	if (!result) {
		uint64_t bytes;

		place_pages(&replay, input->format == FORMAT_ORACLE || input->format == FORMAT_LCS);
		bytes = (replay.places[replay.index.pages - 1] + 1) * input->page_size;
		warning("fio will need a file named " TARGET " of %" PRIu64 " bytes (%s)", bytes,
			format_size(bytes).text);
		result = write_log(&replay, input->page_size, out);
	}
	free(replay.names);
	free(replay.places);
	spool_free(replay.requests);
	page_index_destroy(&replay.index);
	return result;
}
