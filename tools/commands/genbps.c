// SPDX-License-Identifier: BSD-3-Clause
/* amp genbps: from a trace to the pattern of each context. */

#include "analysis/classify.h"
#include "analysis/source.h"
#include "lib/command.h"
#include "lib/json.h"
#include "lib/options.h"
#include "lib/output.h"
#include "lib/units.h"

static void write_json(const struct bps *bps, FILE *out)
{
	struct json_stream stream = { .out = out };
	json_object *json = json_new();

	json_uint(json, "events", bps->trace_events);
	json_uint(json, "dropped", bps->dropped);
	json_open(&stream, json, "contexts");
	for (size_t i = 0; i < bps->count; i++) {
		const struct bps_context *entry = &bps->contexts[i];

		json = json_new();
		json_string(json, "context", format_context(entry->context).text);
		json_string(json, "pattern", amp_pattern_name(entry->pattern));
		json_string(json, "reason", entry->reason);
		json_uint(json, "accesses", entry->accesses);
		json_uint(json, "pages", entry->pages);
		json_uint(json, "files", entry->files);
		json_uint(json, "repeats", entry->repeats);
		json_uint(json, "reused", entry->reused);
		json_uint(json, "misses", entry->misses);
		json_double(json, "recency", entry->recency);
		json_string(json, "stack", entry->stack);
		json_print(&stream, json);
	}
	json_close(&stream, NULL);
}

static int write_patterns(struct trace *trace, const char *destination, bool json)
{
	struct bps bps = { 0 };
	struct output output;

	if (output_open(&output, destination, OUTPUT_SHARED))
		return -1;
	if (classify_trace(trace, &bps))
		return output_finish(&output, true);
	if (!bps.count)
		warning("the trace holds no access to the page cache");
	if (json)
		write_json(&bps, output.file);
	else
		bps_write(&bps, output.file);
	bps_free(&bps);
	return output_commit(&output);
}

static int run_genbps(int argc, char **argv)
{
	const char *destination = NULL;
	struct trace *trace;
	bool json = false;
	const struct option_rule rules[] = {
		{ "output", 'o', .text = &destination },
		{ "json", .given = &json },
		{ 0 },
	};
	int result;

	if (options_read(argc, argv, rules, 0))
		return EXIT_USAGE;
	if (argc - optind != 1)
		return usage_error("name one trace");
	if (source_is_output(argv[optind], destination))
		return EXIT_FAILED;

	trace = source_open(argv[optind], AMP_EVENTS_CACHE);
	if (!trace)
		return EXIT_FAILED;
	result = write_patterns(trace, destination, json);
	trace_close(trace);
	return result;
}

static const struct command genbps_command = {
	.name = "genbps",
	.summary = "Find the access pattern of each context in a trace",
	.help = "Usage: amp genbps [OPTION...] TRACE\n"
		"\n"
		"Prints each context of TRACE with its pattern (loop, oneshot or default), the\n"
		"evidence and the call stack. 'amp policy' and 'amp sim' read the result.\n"
		"\n"
		"  -o, --output FILE   write to FILE\n"
		"      --json          write JSON in place of a .bps file\n"
		"\n"
		"Example:\n"
		"  amp genbps trace1.dat > trace1.bps\n",
	.run = run_genbps,
};
REGISTER_COMMAND(genbps_command);
