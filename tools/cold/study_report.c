// SPDX-License-Identifier: BSD-3-Clause
#include <inttypes.h>

#include "cold/study.h"
#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/sort.h"
#include "lib/table.h"
#include "lib/text.h"
#include "lib/units.h"

static const char *const temperature_names[] = { [COLD] = "cold", [WARM] = "warm" };
static const char *const cost_keys[] = {
	[COST_TIME] = "time_ns",
	[COST_READ_BYTES] = "read_bytes",
	[COST_MAJOR_FAULTS] = "major_faults",
};
static const char *const end_names[] = {
	[RUN_EXITED] = "exit",
	[RUN_READY] = "ready",
	[RUN_TIMED_OUT] = "timeout",
};
static const struct {
	const char *key, *phrase;
} methods[] = {
	[DISCOVERY_NONE] = { "list", "from the list" },
	[DISCOVERY_TRACER] = { "tracer", "found by the tracer" },
	[DISCOVERY_FANOTIFY] = { "fanotify", "found by fanotify" },
};

struct spread {
	uint64_t least, median, most;
};

struct totals {
	uint64_t evicted, survived, loaded; /* pages */
	uint64_t unknown_files, loading_files;
};

static int compare_numbers(const void *one, const void *other)
{
	return COMPARE(*(const uint64_t *)one, *(const uint64_t *)other);
}

static struct spread spread_of(const struct study *study, int temperature, enum cost cost)
{
	size_t count = study->rounds;
	uint64_t *values = xcalloc(count, sizeof(*values));
	struct spread spread;

	for (size_t i = 0; i < count; i++)
		values[i] = study->runs[temperature][i].cost[cost];
	SORT(values, count, compare_numbers);
	spread = (struct spread){ values[0], (values[(count - 1) / 2] + values[count / 2]) / 2,
				  values[count - 1] };
	free(values);
	return spread;
}

static int costlier_first(const void *one, const void *other)
{
	const struct studied_file *a = one, *b = other;

	return COMPARE(b->loaded, a->loaded) ?: strcmp(a->path, b->path);
}

static struct totals sort_and_sum(struct study *study)
{
	struct totals totals = { 0 };

	SORT(study->files, study->file_count, costlier_first);
	for (size_t i = 0; i < study->file_count; i++) {
		const struct studied_file *file = &study->files[i];

		totals.evicted += file->eviction.evicted;
		totals.survived += file->eviction.survived;
		totals.loaded += file->loaded;
		totals.unknown_files += !eviction_is_checked(&file->eviction);
		totals.loading_files += file->loaded > 0;
	}
	return totals;
}

static uint64_t pages_a_run(const struct study *study, uint64_t pages)
{
	return (pages + study->rounds / 2) / study->rounds;
}

/* Prints up to @top of the files that are @checked, or are not, and were not left clean. */
static void print_survivors(const struct study *study, bool checked, size_t top)
{
	size_t count = 0;

	for (size_t i = 0; i < study->file_count; i++) {
		const struct studied_file *file = &study->files[i];

		if (file->eviction.cause == SURVIVAL_NONE ||
		    eviction_is_checked(&file->eviction) != checked || count++ >= top)
			continue;
		printf("  ");
		eviction_print(&file->eviction, file->path, file->is_image);
	}
	if (count > top)
		printf("  and %zu more (see --top)\n", count - top);
}

static void print_eviction(const struct study *study, const struct totals *totals, size_t top)
{
	printf("Evicted %s from %zu file%s %s", format_size(totals->evicted * page_bytes()).text,
	       study->file_count, plural(study->file_count), methods[study->method].phrase);
	eviction_print_rest(totals->survived, totals->unknown_files);
	print_survivors(study, true, top);
	print_survivors(study, false, top);
}

static void print_runs(const struct study *study)
{
	bool repeated = study->rounds > 1;
	struct table *table = table_with_headings("RUN", "TIME", "DISK READS", "MAJOR FAULTS",
						  repeated ? "FASTEST" : NULL, "SLOWEST", NULL);

	for (int i = COLD; i <= (study->cold_only ? COLD : WARM); i++) {
		struct spread time = spread_of(study, i, COST_TIME);

		table_text(table, temperature_names[i]);
		table_duration(table, time.median);
		table_size(table, spread_of(study, i, COST_READ_BYTES).median);
		table_count(table, spread_of(study, i, COST_MAJOR_FAULTS).median);
		if (repeated) {
			table_duration(table, time.least);
			table_duration(table, time.most);
		}
	}
	table_finish_section(table, stdout, NULL);
	if (repeated)
		printf("Medians of %zu runs.\n", study->rounds);
	if (study->runs[COLD][0].end == RUN_READY)
		puts("Measured until the service was ready.");
	else if (study->runs[COLD][0].end == RUN_TIMED_OUT)
		puts("Measured until the time-out; --ready would time the start itself.");
}

static void print_costliest(const struct study *study, const struct totals *totals, size_t top)
{
	struct table *table = table_with_headings("LOADED", "SHARE", "SIZE", "FILE", NULL);
	size_t shown = min_t(size_t, totals->loading_files, top);

	for (size_t i = 0; i < shown; i++) {
		const struct studied_file *file = &study->files[i];
		char *name = xasprintf("%s%s%s", file->path, file->is_image ? IMAGE_MARK : "",
				       file->written ? " (also written)" : "");

		table_size(table, pages_a_run(study, file->loaded) * page_bytes());
		table_percent(table, (double)file->loaded / (double)totals->loaded);
		table_size(table, file->status.st_size);
		table_text(table, name);
		free(name);
	}
	table_finish_section(table, stdout, NULL);
	if (shown && shown < totals->loading_files)
		printf("and %" PRIu64 " more (see --top)\n", totals->loading_files - shown);
}

void study_print(struct study *study, size_t top)
{
	struct totals totals = sort_and_sum(study);

	print_eviction(study, &totals, top);
	print_runs(study);
	print_costliest(study, &totals, top);
}

static void runs_to_json(const struct study *study, int temperature, json_object *json)
{
	json_object *runs;

	json = json_add(json, temperature_names[temperature],
			study->runs[temperature] ? json_new() : NULL);
	if (!json)
		return;
	for (int cost = 0; cost < COSTS; cost++)
		json_uint(json, cost_keys[cost], spread_of(study, temperature, cost).median);
	runs = json_array(json, "runs");
	for (size_t i = 0; i < study->rounds; i++) {
		const struct run_result *run = &study->runs[temperature][i];

		json = json_child(runs, NULL);
		for (int cost = 0; cost < COSTS; cost++)
			json_uint(json, cost_keys[cost], run->cost[cost]);
		json_string(json, "ended_by", end_names[run->end]);
		json_int(json, "status", run->status);
	}
}

static json_object *file_to_json(const struct study *study, const struct studied_file *file)
{
	json_object *json = json_of_file(file->path, file->is_image);

	json_uint(json, "size_bytes", file->status.st_size);
	pages_to_json(json, "loaded", pages_a_run(study, file->loaded),
		      eviction_is_checked(&file->eviction));
	json_bool(json, "written", file->written);
	eviction_to_json(&file->eviction, json);
	return json;
}

void study_print_json(struct study *study)
{
	struct totals totals = sort_and_sum(study);
	bool known = !study->file_count || totals.unknown_files < study->file_count;
	struct json_stream stream = { .out = stdout };
	json_object *json = json_new(), *command = json_array(json, "command"), *total;

	for (char **word = study->runner->argv; *word; word++)
		json_string(command, NULL, *word);
	json_string(json, "discovery", methods[study->method].key);
	json_uint(json, "page_size", page_bytes());
	json_int(json, "status", study_status(study));
	runs_to_json(study, COLD, json);
	runs_to_json(study, WARM, json);
	json_open(&stream, json, "files");
	for (size_t i = 0; i < study->file_count; i++)
		json_print(&stream, file_to_json(study, &study->files[i]));

	json = json_new();
	total = json_child(json, "total");
	json_uint(total, "files", study->file_count);
	json_uint(total, "unknown_files", totals.unknown_files);
	json_uint(total, "hidden_caches", study->walk.layers.hidden);
	json_uint(total, "skipped_paths", study->walk.skipped + study->walk.failed);
	pages_to_json(total, "loaded", pages_a_run(study, totals.loaded), known);
	pages_to_json(total, "evicted", totals.evicted, known);
	pages_to_json(total, "survived", totals.survived, known);
	json_close(&stream, json);
}
