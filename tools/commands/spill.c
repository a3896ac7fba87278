// SPDX-License-Identifier: BSD-3-Clause
/* amp spill: sizes a RAM write cache that overflows to disk. */
#include <inttypes.h>

#include "analysis/source.h"
#include "analysis/spill.h"
#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/json.h"
#include "lib/kernel_compat.h"
#include "lib/options.h"
#include "lib/stack.h"
#include "lib/table.h"
#include "lib/text.h"
#include "lib/units.h"

#define DEFAULT_ROWS 10
#define TIMELINE_ROWS 16
#define FILES_WITH_OFFSETS 3

struct view {
	const struct trace *trace;
	const struct spill *spill;
	uint64_t rows;
	uint64_t *sizes; /* in pages */
	size_t size_count, size_capacity;
	bool json;
};

static const char *cause_name(uint32_t cause)
{
	return trace_cause_name(TRACE_WRITEBACK, cause);
}

static uint64_t mean_delay(const struct spill_account *account)
{
	return (uint64_t)(account->delay_sum_ns /
			  (double)max_t(uint64_t, account->delayed_pages, 1));
}

static struct table *cause_table(const struct spill_account *account)
{
	static const struct table_column columns[] = {
		{ "CAUSE", "cause" }, { "DISK", "disk_bytes" }, { "OPS", "disk_ops" }, { "", NULL }
	};
	struct table *table = table_new(columns, ARRAY_SIZE(columns));

	for (uint32_t cause = 0; cause < SPILL_CAUSES; cause++) {
		uint64_t bytes = account->disk_bytes_by_cause[cause];

		if (!bytes)
			continue;
		table_text(table, cause_name(cause));
		table_size(table, bytes);
		table_count(table, account->disk_ops_by_cause[cause]);
		table_bar(table, (double)bytes / (double)account->disk_bytes);
	}
	return table;
}

static struct table *offset_table(const struct spill_account *account)
{
	static const struct table_column columns[] = {
		{ "OFFSET", "offset" },
		{ "LENGTH", "length" },
		{ "WRITTEN", "written_bytes" },
		{ "DISK", "disk_bytes" },
	};
	struct table *table = table_new(columns, ARRAY_SIZE(columns));

	/* Like neighbours share a row. */
	for (uint64_t i = 0, run; i < account->region_count; i += run) {
		const struct spill_region *region = &account->regions[i];

		for (run = 1; i + run < account->region_count; run++)
			if (memcmp(region, region + run, sizeof(*region)) != 0)
				break;
		if (!region->written_bytes && !region->disk_bytes)
			continue;
		table_size(table, i << account->region_shift);
		table_size(table, run << account->region_shift);
		table_size(table, run * region->written_bytes);
		table_size(table, run * region->disk_bytes);
	}
	return table;
}

static struct table *timeline_table(const struct spill *spill, size_t rows)
{
	static const struct table_column columns[] = {
		{ "UNTIL", "until_ns" },
		{ "WRITTEN", "written_bytes" },
		{ "DISK", "disk_bytes" },
		{ "DIRTY", "dirty_bytes" },
		{ "", NULL },
	};
	struct table *table = table_new(columns, ARRAY_SIZE(columns));
	size_t step = (spill->moment_count + rows - 1) / rows;
	uint64_t dirty = 0;

	for (size_t count = 1; count <= spill->moment_count; count++) {
		const struct spill_moment *moment = &spill->moments[count - 1];

		dirty = max(dirty, moment->dirty_bytes);
		if (count % step && count < spill->moment_count)
			continue;
		table_duration(table, count * spill->moment_ns);
		table_size(table, moment->written_bytes);
		table_size(table, moment->disk_bytes);
		table_size(table, dirty);
		table_bar(table, (double)dirty / (double)spill->peak_dirty_bytes);
		dirty = 0;
	}
	return table;
}

static struct table *replay_table(const struct view *view)
{
	static const struct table_column columns[] = {
		{ "RAM", "ram_bytes" },
		{ "OVERFLOW", "overflow_bytes" },
		{ "DISK", "disk_bytes" },
		{ "", NULL },
	};
	struct table *table = table_new(columns, ARRAY_SIZE(columns));
	uint64_t most = replay_at(view->spill->replay, 0).disk;

	for (size_t i = 0; i < view->size_count; i++) {
		struct replay_outcome outcome = replay_at(view->spill->replay, view->sizes[i]);

		table_size(table, view->sizes[i] * TRACE_PAGE_SIZE);
		table_size(table, outcome.overflow * TRACE_PAGE_SIZE);
		table_size(table, outcome.disk * TRACE_PAGE_SIZE);
		table_bar(table, (double)outcome.disk / (double)most);
	}
	return table;
}

static void account_to_json(const struct spill_account *account, json_object *json)
{
	json_uint(json, "written_bytes", account->written_bytes);
	json_uint(json, "written_ops", account->written_ops);
	json_uint(json, "absorbed_bytes", spill_absorbed(account));
	json_uint(json, "absorbed_ops", account->absorbed_ops);
	json_uint(json, "overwritten_bytes", account->overwritten_bytes);
	json_uint(json, "deleted_bytes", account->deleted_bytes);
	json_uint(json, "pending_bytes", account->pending_bytes);
	json_uint(json, "disk_bytes", account->disk_bytes);
	json_uint(json, "disk_ops", account->disk_ops);
	json_uint(json, "mean_delay_ns", mean_delay(account));
	json_uint(json, "longest_delay_ns", account->longest_delay_ns);
	table_finish_json(cause_table(account), json, "causes");
	table_finish_json(offset_table(account), json, "offsets");
}

static json_object *named_account(const struct view *view, const struct spill_account *account)
{
	json_object *json = json_new();

	if (account->path) {
		json_string(json, "path", account->path);
	} else {
		char *stack =
			stack_describe(trace_stack(view->trace, account->context), STACK_WHOLE);

		json_string(json, "context", format_context(account->context).text);
		json_string(json, "stack", stack);
		free(stack);
	}
	account_to_json(account, json);
	return json;
}

static void overflow_to_json(const struct spill *spill, json_object *json)
{
	json = json_add(json, "overflow", spill->overflowed ? json_new() : NULL);
	if (!json)
		return;
	json_uint(json, "time_ns", spill->overflow_ns);
	json_uint(json, "written_bytes", spill->overflow.written_bytes);
	json_uint(json, "dirty_bytes", spill->overflow.dirty_bytes);
}

static void print_json(const struct view *view)
{
	const struct spill *spill = view->spill;
	struct json_stream stream = { .out = stdout };
	json_object *json = json_new(), *contexts;

	json_uint(json, "duration_ns", trace_duration_ns(view->trace));
	json_uint(json, "dropped", trace_dropped(view->trace));
	account_to_json(&spill->total, json);
	json_uint(json, "earlier_bytes", spill->earlier_bytes);
	json_uint(json, "peak_dirty_bytes", spill->peak_dirty_bytes);
	json_uint(json, "peak_ns", spill->peak_ns);
	overflow_to_json(spill, json);
	json_uint(json, "enough_ram_bytes", replay_enough(spill->replay) * TRACE_PAGE_SIZE);
	json_uint(json, "no_overflow_ram_bytes", replay_peak(spill->replay) * TRACE_PAGE_SIZE);
	durations_to_json(&spill->delays, json, "delays");
	json_open(&stream, json, "files");
	for (size_t i = 0; i < spill->files.count && i < view->rows; i++)
		json_print(&stream, named_account(view, &spill->files.accounts[i]));
	json = json_new();
	contexts = json_array(json, "contexts");
	for (size_t i = 0; i < spill->contexts.count && i < view->rows; i++)
		json_add(contexts, NULL, named_account(view, &spill->contexts.accounts[i]));
	table_finish_json(timeline_table(spill, SPILL_MOMENTS), json, "timeline");
	table_finish_json(replay_table(view), json, "replay");
	json_close(&stream, json);
}

static void add_account(struct table *table, const struct spill_account *account)
{
	uint32_t chief = 0;

	for (uint32_t cause = 0; cause < SPILL_CAUSES; cause++)
		if (account->disk_bytes_by_cause[cause] > account->disk_bytes_by_cause[chief])
			chief = cause;
	table_size(table, account->written_bytes);
	table_count(table, account->written_ops);
	table_size(table, spill_absorbed(account));
	table_count(table, account->absorbed_ops);
	table_size(table, account->disk_bytes);
	table_count(table, account->disk_ops);
	table_size(table, account->pending_bytes);
	if (account->delayed_pages)
		table_duration(table, mean_delay(account));
	else
		table_none(table);
	table_text(table, account->disk_bytes ? cause_name(chief) : NULL);
}

static void print_accounts(const struct view *view, const struct spill_accounts *list)
{
	bool by_file = list == &view->spill->files;
	struct table *table = table_with_headings(
		"WRITTEN", "OPS", "ABSORBED", "OPS", "DISK", "OPS", "PENDING", "DELAY", "MOSTLY",
		by_file ? "PATH" : "CONTEXT", by_file ? NULL : "CODE", NULL);

	for (size_t i = 0; i < list->count && i < view->rows; i++) {
		add_account(table, &list->accounts[i]);
		if (by_file)
			table_text(table, list->accounts[i].path);
		else
			table_context(table, view->trace, list->accounts[i].context, STACK_BRIEF);
	}
	table_finish_section(table, stdout, by_file ? "By file:" : "By call stack:");
	table_print_rest(stdout, list->count, view->rows);
}

static void print_offsets(const struct spill_accounts *files)
{
	for (size_t i = 0; i < files->count && i < FILES_WITH_OFFSETS; i++) {
		char *path, *title;

		if (files->accounts[i].region_count < 2)
			continue;
		path = text_escape(files->accounts[i].path, TEXT_TERMINAL);
		title = xasprintf("By offset in %s:", path);
		table_finish_section(offset_table(&files->accounts[i]), stdout, title);
		free(title);
		free(path);
	}
}

static void print_summary(const struct spill *spill)
{
	const struct spill_account *total = &spill->total;

	printf("written: %s in %" PRIu64 " operation%s\n", format_size(total->written_bytes).text,
	       total->written_ops, plural(total->written_ops));
	printf("absorbed in RAM: %s (%s overwritten, %s deleted)\n",
	       format_size(spill_absorbed(total)).text, format_size(total->overwritten_bytes).text,
	       format_size(total->deleted_bytes).text);
	printf("sent to disk: %s in %" PRIu64 " operation%s", format_size(total->disk_bytes).text,
	       total->disk_ops, plural(total->disk_ops));
	if (spill->earlier_bytes)
		printf(", %s of it not written in this trace",
		       format_size(spill->earlier_bytes).text);
	printf("\nstill in RAM at the end: %s\n", format_size(total->pending_bytes).text);
	printf("peak of dirty memory: %s, after %s\n", format_size(spill->peak_dirty_bytes).text,
	       format_duration(spill->peak_ns).text);
	if (spill->overflowed)
		printf("overflow: started after %s, with %s written and %s dirty\n",
		       format_duration(spill->overflow_ns).text,
		       format_size(spill->overflow.written_bytes).text,
		       format_size(spill->overflow.dirty_bytes).text);
	else
		puts("overflow: none");
}

static void print_advice(const struct replay *replay)
{
	uint64_t enough = replay_enough(replay);

	if (enough)
		printf("RAM past %s no longer helps: disk writes then stay at %s.\n",
		       format_size(enough * TRACE_PAGE_SIZE).text,
		       format_size(replay_at(replay, enough).disk * TRACE_PAGE_SIZE).text);
	else
		puts("RAM past 0 B no longer helps: it only delays these disk writes.");
	printf("With %s nothing overflows.\n",
	       format_size(replay_peak(replay) * TRACE_PAGE_SIZE).text);
}

static void print_text(const struct view *view)
{
	const struct spill *spill = view->spill;

	if (!spill->files.count) {
		puts("Nothing was written through the page cache.");
		return;
	}
	print_summary(spill);
	table_finish_section(cause_table(&spill->total), stdout, "Why pages went to disk:");
	durations_print(&spill->delays, stdout, "Pages by delay from write to disk");
	print_accounts(view, &spill->files);
	print_accounts(view, &spill->contexts);
	print_offsets(&spill->files);
	table_finish_section(timeline_table(spill, TIMELINE_ROWS), stdout, "Over time:");
	table_finish_section(replay_table(view), stdout,
			     "Replayed with a write cache of each size:");
	print_advice(spill->replay);
}

static void add_size(struct view *view, uint64_t pages)
{
	*ARRAY_APPEND(view->sizes, view->size_count, view->size_capacity) = pages;
}

static int take_size(void *view, const char *word)
{
	uint64_t bytes;

	if (!parse_size(word, 1, &bytes))
		return usage_error("'%s' is not a size, such as 64M", word);
	add_size(view, bytes / TRACE_PAGE_SIZE);
	return 0;
}

static void show(struct view *view)
{
	uint64_t pages = 0;

	if (!view->size_count)
		do
			add_size(view, pages);
		while ((pages = spill_next_size(view->spill, pages)));
	if (!view->rows)
		view->rows = view->json ? UINT64_MAX : DEFAULT_ROWS;
	if (view->json)
		print_json(view);
	else
		print_text(view);
}

static int analyse(struct view *view, const char *path)
{
	struct trace *trace = source_open(path, AMP_EVENTS_CACHE | AMP_EVENTS_WRITEBACK);
	struct spill *spill = trace ? spill_analyse(trace) : NULL;
	int result = spill ? EXIT_OK : EXIT_FAILED;

	view->trace = trace;
	view->spill = spill;
	if (spill)
		show(view);
	spill_free(spill);
	trace_close(trace);
	return result;
}

static int run_spill(int argc, char **argv)
{
	struct view view = { 0 };
	const struct option_rule rules[] = {
		{ "sizes", .take = take_size, .target = &view, .is_list = true },
		{ "rows", 'n', .number = &view.rows, .parse = parse_rows,
		  .complaint = "'%s' is neither a number of rows nor 'all'" },
		{ "json", .given = &view.json },
		{ 0 },
	};
	int result = options_read(argc, argv, rules, 0);

	if (!result)
		result = argc - optind == 1 ? analyse(&view, argv[optind]) :
					      usage_error("name one trace");
	free(view.sizes);
	return result;
}

static const struct command spill_command = {
	.name = "spill",
	.summary = "Show what writes RAM absorbed, and size a write cache",
	.help = "Usage: amp spill [OPTION...] TRACE\n"
		"\n"
		"Shows, by file and call stack, what was written, what RAM absorbed (overwritten\n"
		"or deleted before writeback), and what went to disk, why and when. Then replays\n"
		"the writes against RAM of each size, and names the size that is enough.\n"
		"\n"
		"      --sizes LIST   replay these sizes, such as 0,64M,1G\n"
		"  -n, --rows N|all   files and call stacks to list (default 10; in JSON, all)\n"
		"      --json         write JSON\n"
		"\n"
		"Example:\n"
		"  amp trace 16 build -- sh -c 'make; sync'\n"
		"  amp spill build\n",
	.run = run_spill,
};
REGISTER_COMMAND(spill_command);
