// SPDX-License-Identifier: BSD-3-Clause
#include "sim/results.h"

#include <inttypes.h>

#include "lib/json.h"
#include "lib/kernel_compat.h"
#include "lib/table.h"
#include "lib/text.h"
#include "lib/units.h"
#include "sim/ranking.h"

#define JSON_VERSION 1

/* A column for each policy follows the two that are named. */
static struct table *policy_table(const struct simulation *simulation, const char *first,
				  const char *second)
{
	struct table *table = table_with_headings(first, second, NULL);

	for (size_t policy = 0; policy < simulation->policy_count; policy++)
		table_add_column(table, sim_policy_title(simulation->policies[policy]).text, NULL);
	return table;
}

static double ratio(uint64_t part, uint64_t whole)
{
	return (double)part / (double)whole;
}

static void print_sizes(const struct simulation *simulation, const struct input *input, FILE *out)
{
	struct table *table = policy_table(simulation, "PAGES", "SIZE");

	for (size_t size = 0; size < simulation->size_count; size++) {
		table_count(table, simulation->sizes[size]);
		table_size(table, simulation->sizes[size] * input->page_size);
		for (size_t policy = 0; policy < simulation->policy_count; policy++)
			table_percent(table, 1 - simulation_miss_ratio(simulation, policy, size));
	}
	table_finish_section(table, out, "Hit rate by cache size:");
}

static void print_contexts(const struct simulation *simulation, const struct input *input,
			   size_t size, FILE *out)
{
	const struct workload *workload = simulation->workload;
	struct table *table = policy_table(simulation, "CONTEXT", "ACCESSES");
	size_t *order = rank_falling(simulation->context_accesses, workload->contexts);

	table_add_column(table, "STACK", NULL);
	fprintf(out, "\nHit rate by context, with %" PRIu64 " page%s:\n", simulation->sizes[size],
		plural(simulation->sizes[size]));
	for (size_t i = 0; i < workload->contexts; i++) {
		size_t context = order[i];
		uint64_t accesses = simulation->context_accesses[context];
		char *stack = input_describe(input, workload->context_ids[context]);

		table_text(table, format_context(workload->context_ids[context]).text);
		table_count(table, accesses);
		for (size_t policy = 0; policy < simulation->policy_count; policy++) {
			uint64_t misses =
				simulation_context_misses(simulation, policy, size)[context];

			table_percent(table, 1 - ratio(misses, accesses));
		}
		table_text(table, stack);
		free(stack);
	}
	free(order);
	table_print(table, out);
	table_free(table);
}

static void print_change(const struct simulation *simulation, const struct input *input,
			 struct sim_change change, FILE *out)
{
	double percent = 100 * (change.ratio - 1);

	fprintf(out, "%+.1f%% at %s", percent,
		format_size(simulation->sizes[change.size] * input->page_size).text);
}

/* Hit rates hide how much I/O is saved: from 98% to 99% is half of it. */
static void print_gains(const struct simulation *simulation, const struct input *input, FILE *out)
{
	size_t lru = simulation_find_policy(simulation, "lru");
	const char *gap = "\n";

	for (size_t policy = 0; policy < simulation->policy_count; policy++) {
		struct sim_change best, worst;

		if (lru == simulation->policy_count ||
		    !(simulation->policies[policy]->needs & SIM_NEEDS_CONTEXTS))
			continue;
		simulation_compare(simulation, policy, lru, &best, &worst);
		fprintf(out, "%sMisses of %s against LRU: ", gap,
			sim_policy_title(simulation->policies[policy]).text);
		print_change(simulation, input, best, out);
		if (worst.size != best.size) {
			fputs(" (best), ", out);
			print_change(simulation, input, worst, out);
			fputs(" (worst)", out);
		}
		fputc('\n', out);
		gap = "";
	}
}

void results_print_table(const struct simulation *simulation, const struct input *input, FILE *out)
{
	const struct workload *workload = simulation->workload;

	text_put(out, input->name, TEXT_TERMINAL);
	fprintf(out, " (%s): %" PRIu64 " access%s to %" PRIu32 " page%s (%s)",
		input_format_name(input->format), workload->accesses,
		workload->accesses == 1 ? "" : "es", workload->pages, plural(workload->pages),
		format_size((uint64_t)workload->pages * input->page_size).text);
	if (input->has_contexts)
		fprintf(out, " from %" PRIu32 " context%s", workload->contexts,
			plural(workload->contexts));
	fputc('\n', out);
	print_sizes(simulation, input, out);
	print_gains(simulation, input, out);
	for (size_t size = 0; simulation->by_context && size < simulation->size_count; size++)
		print_contexts(simulation, input, size, out);
}

static void put_counts(const struct simulation *simulation, size_t policy, size_t size,
		       uint64_t accesses, uint64_t misses, FILE *out)
{
	fprintf(out, "%s,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%.6f",
		simulation->policies[policy]->name, simulation->sizes[size], accesses, misses,
		ratio(misses, accesses));
}

static void put_context_rows(const struct simulation *simulation, const struct input *input,
			     size_t policy, size_t size, FILE *out)
{
	const uint64_t *misses = simulation_context_misses(simulation, policy, size);

	for (uint32_t context = 0; context < simulation->workload->contexts; context++) {
		uint64_t id = simulation->workload->context_ids[context];
		char *stack = input_describe(input, id);

		put_counts(simulation, policy, size, simulation->context_accesses[context],
			   misses[context], out);
		fprintf(out, ",0x%s,", format_context(id).text);
		text_put(out, stack ? stack : "", TEXT_CSV);
		fputc('\n', out);
		free(stack);
	}
}

void results_print_csv(const struct simulation *simulation, const struct input *input, FILE *out)
{
	fprintf(out, "policy,cache_pages,accesses,misses,miss_ratio%s\n",
		simulation->by_context ? ",context,stack" : "");
	for (size_t policy = 0; policy < simulation->policy_count; policy++) {
		for (size_t size = 0; size < simulation->size_count; size++) {
			if (simulation->by_context) {
				put_context_rows(simulation, input, policy, size, out);
				continue;
			}
			put_counts(simulation, policy, size, simulation->workload->accesses,
				   simulation_misses(simulation, policy, size), out);
			fputc('\n', out);
		}
	}
}

static void add_counts(json_object *json, uint64_t accesses, uint64_t misses)
{
	json_uint(json, "accesses", accesses);
	json_uint(json, "misses", misses);
	json_double(json, "miss_ratio", ratio(misses, accesses));
}

static void print_json_result(struct json_stream *stream, const struct simulation *simulation,
			      const struct input *input, size_t policy, size_t size)
{
	json_object *json = json_new();

	json_string(json, "policy", simulation->policies[policy]->name);
	json_uint(json, "cache_pages", simulation->sizes[size]);
	add_counts(json, simulation->workload->accesses,
		   simulation_misses(simulation, policy, size));
	json_uint(json, "read_misses", simulation_read_misses(simulation, policy, size));
	if (!simulation->by_context) {
		json_print(stream, json);
		return;
	}
	json_open(stream, json, "contexts");
	for (uint32_t context = 0; context < simulation->workload->contexts; context++) {
		uint64_t id = simulation->workload->context_ids[context];
		char *stack = input_describe(input, id);

		json = json_new();
		json_string(json, "context", format_context(id).text);
		json_string(json, "stack", stack);
		add_counts(json, simulation->context_accesses[context],
			   simulation_context_misses(simulation, policy, size)[context]);
		json_print(stream, json);
		free(stack);
	}
	json_close(stream, NULL);
}

void results_print_json(const struct simulation *simulation, const struct input *input, FILE *out)
{
	struct json_stream stream = { .out = out };
	json_object *json = json_new();

	json_uint(json, "version", JSON_VERSION);
	json_string(json, "trace", input->name);
	json_string(json, "format", input_format_name(input->format));
	json_uint(json, "accesses", simulation->workload->accesses);
	json_uint(json, "pages", simulation->workload->pages);
	json_uint(json, "page_size", input->page_size);
	json_uint(json, "contexts", input->has_contexts ? simulation->workload->contexts : 0);
	json_uint(json, "seed", simulation->seed);
	json_open(&stream, json, "results");
	for (size_t policy = 0; policy < simulation->policy_count; policy++)
		for (size_t size = 0; size < simulation->size_count; size++)
			print_json_result(&stream, simulation, input, policy, size);
	json_close(&stream, NULL);
}
