// SPDX-License-Identifier: BSD-3-Clause
#include <inttypes.h>

#include "cold/eviction.h"
#include "cold/selection.h"
#include "lib/command.h"
#include "lib/text.h"
#include "lib/units.h"

struct evict {
	struct selection selection;
	bool verbose, strict;
	struct json_stream json;
	struct evictor evictor;
	uint64_t files, unknown_files, evicted, survived;
	bool failed;
};

static void evict_and_report(const struct open_file *file, void *data)
{
	struct evict *evict = data;
	struct eviction eviction;

	if (evict_file(&evict->evictor, file, evict->selection.range, &eviction) ||
	    eviction.cause == SURVIVAL_UNREADABLE ||
	    (evict->strict && eviction.cause != SURVIVAL_NONE))
		evict->failed = true;
	evict->evicted += eviction.evicted;
	if (!file->is_repeat) {
		evict->files++;
		evict->unknown_files += !eviction_is_checked(&eviction);
		evict->survived += eviction.survived;
	}

	if (evict->selection.json) {
		json_object *json = json_of_file(file->path, file->is_image);

		eviction_to_json(&eviction, json);
		json_print(&evict->json, json);
	} else if (evict->verbose || file->is_image || eviction.cause != SURVIVAL_NONE) {
		eviction_print(&eviction, file->path, file->is_image);
	}
}

static void report_as_text(struct evict *evict)
{
	uint64_t checked;

	selection_visit(&evict->selection, evict_and_report, evict);
	checked = evict->files - evict->unknown_files;
	printf("Evicted %s (%" PRIu64 " page%s) from %" PRIu64 " file%s",
	       format_size(evict->evicted * page_bytes()).text, evict->evicted,
	       plural(evict->evicted), checked, plural(checked));
	eviction_print_rest(evict->survived, evict->unknown_files);
}

static void report_as_json(struct evict *evict)
{
	json_object *json = json_new(), *total;
	bool known;

	json_uint(json, "page_size", page_bytes());
	json_open(&evict->json, json, "files");
	selection_visit(&evict->selection, evict_and_report, evict);

	known = !evict->files || evict->unknown_files < evict->files;
	json = json_new();
	total = selection_total(&evict->selection, json, evict->files, evict->unknown_files);
	pages_to_json(total, "evicted", evict->evicted, known);
	pages_to_json(total, "survived", evict->survived, known);
	json_close(&evict->json, json);
}

static int run_evict(int argc, char **argv)
{
	struct evict evict = { .selection = SELECTION_INIT, .json = { .out = stdout } };
	const struct option_rule rules[] = {
		SELECTION_RULES(&evict.selection),
		{ "verbose", 'v', .given = &evict.verbose },
		{ "strict", 'S', .given = &evict.strict },
		{ 0 },
	};
	int status = options_read(argc, argv, rules, 0) ?:
			     selection_operands(&evict.selection, argv + optind);

	if (!status && evict.selection.json)
		report_as_json(&evict);
	else if (!status)
		report_as_text(&evict);
	evict.failed |= evict.strict && evict.selection.walk.layers.hidden;
	evictor_free(&evict.evictor);
	return selection_finish(&evict.selection, evict.failed ? EXIT_FAILED : status);
}

static const struct command evict_command = {
	.name = "evict",
	.summary = "Take files, trees or a range out of the page cache",
	.help = "Usage: amp evict [OPTION...] PATH...\n"
		"\n"
		"Writes the files' dirty pages, evicts their pages, checks, and names what\n"
		"survived and why. No file changes.\n"
		"\n"
		"  -v, --verbose          a line for every file\n"
		"  -S, --strict           fail if a page survives, or a cache cannot be checked\n" SELECTION_HELP
		"\n"
		"Example:\n"
		"  amp evict --range 0-64M data.db\n",
	.run = run_evict,
};
REGISTER_COMMAND(evict_command);
