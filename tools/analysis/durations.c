// SPDX-License-Identifier: BSD-3-Clause
#include "analysis/durations.h"

#include <math.h>

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/table.h"
#include "lib/units.h"

#define STEP_BITS 4
#define FIRST_BOUND_NS 10000

_Static_assert(DURATION_STEPS == 1 << STEP_BITS, "steps are told apart by their leading bits");

/* What the durations of a decade stay under. The last has no bound. */
static uint64_t bound_of(unsigned int decade)
{
	uint64_t bound = FIRST_BOUND_NS;

	while (decade--)
		bound *= 10;
	return bound;
}

static size_t step_of(uint64_t ns)
{
	int shift = 63 - __builtin_clzll(ns | DURATION_STEPS) - STEP_BITS;

	return (size_t)shift * DURATION_STEPS + (ns >> shift);
}

static uint64_t middle_of(size_t step)
{
	size_t shift = step < DURATION_STEPS ? 0 : step / DURATION_STEPS - 1;

	return ((step - shift * DURATION_STEPS) << shift) + (1ULL << shift) / 2;
}

void durations_add(struct durations *durations, uint64_t ns)
{
	unsigned int decade = 0;

	for (uint64_t bound = FIRST_BOUND_NS; ns >= bound && decade < DURATION_DECADES - 1;
	     bound *= 10)
		decade++;
	durations->decades[decade]++;
	durations->steps[step_of(ns)]++;
	durations->count++;
	durations->longest_ns = max(durations->longest_ns, ns);
}

uint64_t durations_quantile(const struct durations *durations, double share)
{
	uint64_t wanted = (uint64_t)ceil(share * (double)durations->count), seen = 0;

	for (size_t step = 0; step < ARRAY_SIZE(durations->steps); step++) {
		seen += durations->steps[step];
		if (seen && seen >= wanted)
			return min(middle_of(step), durations->longest_ns);
	}
	return durations->longest_ns;
}

void durations_to_json(const struct durations *durations, json_object *json, const char *key)
{
	json_object *histogram;

	json = json_child(json, key);
	json_uint(json, "count", durations->count);
	json_uint(json, "median_ns", durations_quantile(durations, 0.5));
	json_uint(json, "p90_ns", durations_quantile(durations, 0.9));
	json_uint(json, "p99_ns", durations_quantile(durations, 0.99));
	json_uint(json, "longest_ns", durations->longest_ns);
	histogram = json_array(json, "histogram");
	for (unsigned int decade = 0; decade < DURATION_DECADES; decade++) {
		json_object *bar = json_child(histogram, NULL);
		bool is_last = decade == DURATION_DECADES - 1;

		json_add(bar, "under_ns",
			 is_last ? NULL : json_object_new_uint64(bound_of(decade)));
		json_uint(bar, "count", durations->decades[decade]);
	}
}

void durations_print(const struct durations *durations, FILE *out, const char *title)
{
	struct table *table = table_with_headings("UNDER", "COUNT", "SHARE", "", NULL);
	uint64_t seen = 0;
	char *heading;

	for (unsigned int decade = 0; seen < durations->count; decade++) {
		double share = (double)durations->decades[decade] / (double)durations->count;

		seen += durations->decades[decade];
		if (!seen)
			continue;
		if (decade < DURATION_DECADES - 1)
			table_duration(table, bound_of(decade));
		else
			table_text(table, "longer");
		table_count(table, durations->decades[decade]);
		table_percent(table, share);
		table_bar(table, share);
	}
	heading = xasprintf("%s (median %s, 99th percentile %s, longest %s):", title,
			    format_duration(durations_quantile(durations, 0.5)).text,
			    format_duration(durations_quantile(durations, 0.99)).text,
			    format_duration(durations->longest_ns).text);
	table_finish_section(table, out, heading);
	free(heading);
}
