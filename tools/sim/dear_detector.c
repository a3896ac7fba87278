// SPDX-License-Identifier: BSD-3-Clause
/*
 * At the end of a period, look at the known pages that were used in it. Each
 * had a backward distance and a frequency when the period began, and has now
 * shown its forward distance. The pattern is how the latter follows the former.
 */
#include "sim/dear_detector.h"

#include <stdlib.h>

#include "lib/alloc.h"
#include "lib/big_array.h"
#include "lib/sort.h"
#include "sim/random.h"

#define GROUPS 5

enum attribute { BACKWARD_DISTANCE, FREQUENCY, ATTRIBUTES };
enum trend { MIXED, RISING, FALLING };

struct sample {
	uint64_t attributes[ATTRIBUTES];
	uint32_t forward_distance;
	uint32_t tie_break; /* arbitrary, so that equal attributes show no trend */
};

struct history {
	uint64_t last_use; /* position plus 1 */
	uint32_t frequency;
};

struct process {
	enum dear_pattern pattern;
	uint32_t last_page; /* plus 1 */
	uint32_t references, repeats; /* in this period */
	uint64_t period_start;
	struct sample *samples;
	size_t count, capacity;
};

struct dear_detector {
	struct history *pages;
	struct process *processes;
	uint32_t process_count;
};

struct dear_detector *dear_detector_new(const struct workload *workload)
{
	struct dear_detector *detector = xcalloc(1, sizeof(*detector));

	detector->pages = big_array_new(workload->pages, sizeof(*detector->pages));
	detector->processes = xcalloc(workload->processes, sizeof(*detector->processes));
	detector->process_count = workload->processes;
	return detector;
}

void dear_detector_free(struct dear_detector *detector)
{
	for (uint32_t i = 0; i < detector->process_count; i++)
		free(detector->processes[i].samples);
	free(detector->processes);
	free(detector->pages);
	free(detector);
}

static int compare_samples(const void *left, const void *right, void *by)
{
	const struct sample *a = left, *b = right;
	enum attribute attribute = *(enum attribute *)by;

	return COMPARE(a->attributes[attribute], b->attributes[attribute]) ?:
		       COMPARE(a->tie_break, b->tie_break);
}

/* How the groups' mean forward distance moves as the attribute rises. */
static enum trend trend(struct process *process, enum attribute attribute)
{
	unsigned int rises = 0, falls = 0;
	double previous = 0;

	qsort_r(process->samples, process->count, sizeof(*process->samples), compare_samples,
		&attribute);
	for (size_t group = 0; group < GROUPS; group++) {
		size_t begin = process->count * group / GROUPS;
		size_t end = process->count * (group + 1) / GROUPS;
		double mean = 0;

		for (size_t i = begin; i < end; i++)
			mean += process->samples[i].forward_distance;
		mean /= (double)(end - begin);
		rises += group && mean > previous;
		falls += group && mean < previous;
		previous = mean;
	}
	if (rises == GROUPS - 1)
		return RISING;
	return falls == GROUPS - 1 ? FALLING : MIXED;
}

static enum dear_pattern classify(struct process *process)
{
	enum trend by_distance;

	if (!process->repeats)
		return DEAR_SEQUENTIAL;
	if (process->count < GROUPS)
		return DEAR_OTHER;
	by_distance = trend(process, BACKWARD_DISTANCE);
	if (by_distance != MIXED)
		return by_distance == FALLING ? DEAR_LOOP : DEAR_CLUSTERED;
	return trend(process, FREQUENCY) == FALLING ? DEAR_PROBABILISTIC : DEAR_OTHER;
}

void dear_observe(struct dear_detector *detector, const struct sim_access *access)
{
	struct process *process = &detector->processes[access->process];
	struct history *page = &detector->pages[access->page];

	if (process->last_page == access->page + 1)
		return;
	process->last_page = access->page + 1;
	if (!process->references)
		process->period_start = access->position;
	if (page->last_use && page->last_use <= process->period_start)
		*ARRAY_APPEND(process->samples, process->count,
			      process->capacity) = (struct sample){
			.attributes = { process->period_start - page->last_use, page->frequency },
			.forward_distance = process->references,
			.tie_break = random_mix(access->position),
		};
	process->repeats += page->last_use != 0;
	page->last_use = access->position + 1;
	page->frequency += page->frequency < UINT32_MAX;
	if (++process->references == DEAR_PERIOD) {
		process->pattern = classify(process);
		process->references = process->repeats = process->count = 0;
	}
}

enum dear_pattern dear_pattern(const struct dear_detector *detector, uint32_t process)
{
	return detector->processes[process].pattern;
}

uint32_t dear_frequency(const struct dear_detector *detector, uint32_t page)
{
	return detector->pages[page].frequency;
}
