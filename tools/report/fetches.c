// SPDX-License-Identifier: BSD-3-Clause
/* A fetched page is wasted unless an access comes before it is fetched again. */
#include "report/fetches.h"

#include <stdlib.h>

#include "lib/alloc.h"
#include "lib/sort.h"
#include "lib/stack.h"

/* The ends of streams waste less than this share. */
#define NOTABLE_WASTE_SHARE 8

struct file_state {
	struct map unused; /* by page: the number of its fetcher */
	bool is_program;
};

struct analysis {
	struct fetches *fetches;
	struct map numbers; /* by context */
	struct file_state *files;
};

static size_t fetcher_number(struct analysis *analysis, uint64_t context)
{
	struct fetches *fetches = analysis->fetches;
	size_t number = map_number(&analysis->numbers, context);

	if (number == fetches->count)
		ARRAY_APPEND(fetches->fetchers, fetches->count, fetches->capacity)->context =
			context;
	return number;
}

static void count_use(void *fetches, uint64_t number)
{
	((struct fetches *)fetches)->fetchers[number].wasted--;
}

static void note_event(struct analysis *analysis, const struct trace_event *event)
{
	struct map *unused = &analysis->files[event->file].unused;
	size_t number = fetcher_number(analysis, event->context);
	struct fetcher *fetcher = &analysis->fetches->fetchers[number];

	if (event->kind != TRACE_FETCH) {
		fetcher->maps |= event->kind == TRACE_FAULT;
		map_take_range(unused, event->page, event->pages, count_use, analysis->fetches);
		return;
	}
	fetcher->fetched += event->pages;
	fetcher->wasted += event->pages;
	for (uint64_t page = event->page; page < event->page + event->pages; page++)
		*map_insert(unused, page, NULL) = number;
}

static void note_program(struct analysis *analysis, const struct trace *trace,
			 const struct trace_event *event)
{
	if (event->kind == TRACE_FAULT && stack_is_code(trace_stack(trace, event->context)))
		analysis->files[event->file].is_program = true;
}

static int read_events(struct analysis *analysis, struct trace *trace)
{
	struct trace_event event;
	int result;

	while ((result = trace_next(trace, &event)) > 0)
		note_program(analysis, trace, &event);
	if (result || trace_rewind(trace))
		return -1;
	while ((result = trace_next(trace, &event)) > 0)
		if (event.kind <= TRACE_FETCH && !analysis->files[event.file].is_program)
			note_event(analysis, &event);
	return result;
}

static int most_wasteful_first(const void *one, const void *other)
{
	const struct fetcher *a = one, *b = other;

	return COMPARE(b->wasted, a->wasted) ?: COMPARE(a->context, b->context);
}

int fetches_analyse(struct fetches *fetches, struct trace *trace)
{
	uint32_t files = trace_file_count(trace);
	struct analysis analysis = { fetches, .files = xcalloc(files, sizeof(*analysis.files)) };
	int result = trace_rewind(trace) ?: read_events(&analysis, trace);

	for (uint32_t file = 0; file < files; file++)
		map_free(&analysis.files[file].unused);
	free(analysis.files);
	map_free(&analysis.numbers);

	SORT(fetches->fetchers, fetches->count, most_wasteful_first);
	for (size_t i = 0; i < fetches->count; i++) {
		fetches->fetched += fetches->fetchers[i].fetched;
		fetches->wasted += fetches->fetchers[i].wasted;
	}
	return result;
}

void fetches_free(struct fetches *fetches)
{
	free(fetches->fetchers);
}

/* A page that stays mapped is used unseen, and the simulator knows no readahead. */
bool fetcher_defies_replay(const struct fetcher *fetcher)
{
	return fetcher->maps || fetcher->wasted > fetcher->fetched / NOTABLE_WASTE_SHARE;
}
