// SPDX-License-Identifier: BSD-3-Clause
/* amp fds: descriptor churn in a trace. */
#include <inttypes.h>

#include "analysis/fds.h"
#include "analysis/source.h"
#include "lib/clock.h"
#include "lib/command.h"
#include "lib/json.h"
#include "lib/kernel_compat.h"
#include "lib/options.h"
#include "lib/sort.h"
#include "lib/stack.h"
#include "lib/table.h"
#include "lib/units.h"

#define DEFAULT_ROWS 10

struct view {
	const struct trace *trace;
	struct fds *fds;
	uint64_t rows;
	bool json;
};

static const struct table_column count_columns[] = {
	{ "OPENS", "opens" },
	{ "OPENS/S", "opens_per_second" },
	{ "DUPS", "dups" },
	{ "CLOSES", "closes" },
	{ NULL, "closes_per_second" },
	{ "SHORT", "short_lived" },
	{ "MEAN-AGE", "mean_age_ns" },
	{ "RECYCLED", "recycled" },
	{ "UNCLOSED", "never_closed" },
};

static const struct {
	const char *title, *key;
	struct table_column name;
} sections[FDS_GROUPINGS] = {
	[FDS_BY_TYPE] = { "By type:", "types", { "TYPE", "type" } },
	[FDS_BY_COMMAND] = { "By command:", "commands", { "COMMAND", "command" } },
	[FDS_BY_PATH] = { "By path:", "paths", { "PATH", "path" } },
	[FDS_BY_CONTEXT] = { "By the call stack that opened them:",
			     "contexts",
			     { "CONTEXT", "context" } },
	[FDS_BY_NUMBER] = { "By number:", "numbers", { "NUMBER", "fd" } },
};

static void add_counts(struct table *table, const struct fds *fds, const struct fds_counts *counts)
{
	table_count(table, counts->opens);
	table_real(table, fds_per_second(fds, counts->opens), 1);
	table_count(table, counts->dups);
	table_count(table, counts->closes);
	table_real(table, fds_per_second(fds, counts->closes), 1);
	table_count(table, counts->short_lived);
	if (counts->aged)
		table_duration(table, (uint64_t)(counts->age_sum_ns / (double)counts->aged));
	else
		table_none(table);
	table_count(table, counts->recycled);
	table_count(table, fds_never_closed(counts));
}

static struct table *group_table(const struct view *view, enum fds_grouping by, size_t count)
{
	struct table *table = table_new(count_columns, ARRAY_SIZE(count_columns));

	table_add_column(table, sections[by].name.heading, sections[by].name.key);
	if (by == FDS_BY_CONTEXT)
		table_add_column(table, "CODE", "stack");
	for (size_t i = 0; i < count && i < view->rows; i++) {
		const struct fds_group *group = &view->fds->by[by].groups[i];

		add_counts(table, view->fds, &group->counts);
		if (by == FDS_BY_CONTEXT)
			table_context(table, view->trace, group->key,
				      view->json ? STACK_WHOLE : STACK_BRIEF);
		else if (by == FDS_BY_NUMBER)
			table_count(table, group->key);
		else
			table_text(table, group->name);
	}
	return table;
}

static struct table *thread_table(const struct view *view)
{
	static const struct table_column columns[] = {
		{ "THREADS", "threads" }, { "OPERATIONS", "operations" },
		{ "WITHIN", "span_ns" },  { "CONTENDED", "contended" },
		{ "PID", "pid" },	  { "COMMAND", "command" },
	};
	struct table *table = table_new(columns, ARRAY_SIZE(columns));

	for (size_t i = 0; i < view->fds->table_count && i < view->rows; i++) {
		const struct fds_table *shared = &view->fds->tables[i];

		table_count(table, shared->threads);
		table_count(table, shared->operations);
		table_duration(table, shared->last_ns - shared->first_ns);
		table_bool(table, shared->contended);
		table_count(table, shared->pid);
		table_text(table, shared->command);
	}
	return table;
}

static void print_json(const struct view *view)
{
	const struct fds *fds = view->fds;
	json_object *json = json_new(), *causes;

	json_uint(json, "duration_ns", fds->duration_ns);
	json_uint(json, "dropped", trace_dropped(view->trace));
	json_uint(json, "opens", fds->total.opens);
	json_double(json, "opens_per_second", fds_per_second(fds, fds->total.opens));
	json_uint(json, "opens_in_busiest_second", fds->peak_opens);
	json_uint(json, "dups", fds->total.dups);
	json_uint(json, "closes", fds->total.closes);
	json_double(json, "closes_per_second", fds_per_second(fds, fds->total.closes));
	json_uint(json, "short_ns", fds->short_ns);
	json_uint(json, "short_lived", fds->total.short_lived);
	json_uint(json, "recycled", fds->total.recycled);
	json_uint(json, "never_closed", fds_never_closed(&fds->total));
	json_uint(json, "left_at_exit", fds->total.left_at_exit);
	json_uint(json, "still_open", fds->total.still_open);
	json_uint(json, "inherited_closes", fds->inherited_closes);
	causes = json_child(json, "closes_by_cause");
	for (uint32_t cause = 0; cause < FDS_CLOSE_CAUSES; cause++)
		json_uint(causes, trace_cause_name(TRACE_CLOSE, cause),
			  fds->closes_by_cause[cause]);
	durations_to_json(&fds->ages, json, "ages");
	for (int by = 0; by < FDS_GROUPINGS; by++)
		table_finish_json(group_table(view, by, fds->by[by].count), json, sections[by].key);
	table_finish_json(thread_table(view), json, "shared_tables");
	json_print(JSON_TO(stdout), json);
}

static void print_summary(const struct fds *fds)
{
	const struct fds_counts *total = &fds->total;

	printf("opens: %" PRIu64 " in %s, %.1f a second, %" PRIu64 " in the busiest second\n",
	       total->opens, format_duration(fds->duration_ns).text,
	       fds_per_second(fds, total->opens), fds->peak_opens);
	printf("dups: %" PRIu64 "\n", total->dups);
	printf("closes: %" PRIu64 ", %.1f a second\n", total->closes,
	       fds_per_second(fds, total->closes));
	printf("short-lived: %" PRIu64 " (closed in under %s)\n", total->short_lived,
	       format_duration(fds->short_ns).text);
	printf("recycled numbers: %" PRIu64 " opens\n", total->recycled);
	printf("never closed: %" PRIu64 " (%" PRIu64 " left to exit, %" PRIu64 " still open)\n",
	       fds_never_closed(total), total->left_at_exit, total->still_open);
	printf("every end, with %" PRIu64 " of inherited descriptors:", fds->inherited_closes);
	for (uint32_t cause = 0; cause < FDS_CLOSE_CAUSES; cause++)
		printf("%s %" PRIu64 " by %s", cause ? "," : "", fds->closes_by_cause[cause],
		       trace_cause_name(TRACE_CLOSE, cause));
	putchar('\n');
}

static int most_unclosed_first(const void *one, const void *other)
{
	const struct fds_group *a = one, *b = other;

	return COMPARE(fds_never_closed(&b->counts), fds_never_closed(&a->counts)) ?:
		       COMPARE(a->key, b->key);
}

/* A leak may come from code that opens too little to be listed otherwise. Reorders the groups. */
static void print_unclosed(const struct view *view, enum fds_grouping by, const char *title)
{
	struct fds_groups *groups = &view->fds->by[by];
	size_t count = 0;

	SORT(groups->groups, groups->count, most_unclosed_first);
	while (count < groups->count && fds_never_closed(&groups->groups[count].counts))
		count++;
	table_finish_section(group_table(view, by, count), stdout, title);
	table_print_rest(stdout, count, view->rows);
}

static void print_text(const struct view *view)
{
	const struct fds *fds = view->fds;

	if (!fds->total.opens && !fds->total.dups) {
		puts("No descriptor was opened.");
		return;
	}
	print_summary(fds);
	durations_print(&fds->ages, stdout, "Age from open to close");
	for (int by = 0; by < FDS_GROUPINGS; by++) {
		table_finish_section(group_table(view, by, fds->by[by].count), stdout,
				     sections[by].title);
		table_print_rest(stdout, fds->by[by].count, view->rows);
	}
	print_unclosed(view, FDS_BY_CONTEXT, "Never closed, by call stack:");
	print_unclosed(view, FDS_BY_PATH, "Never closed, by path:");
	table_finish_section(thread_table(view), stdout,
			     "Descriptor tables that several threads use:");
	table_print_rest(stdout, fds->table_count, view->rows);
	if (fds->table_count && fds->tables[0].contended)
		puts("Every open and close takes its table's lock: keep descriptors open, or give\n"
		     "the work to processes.");
}

static int analyse(struct view *view, const char *path, uint64_t short_ns)
{
	struct trace *trace = source_open(path, AMP_EVENTS_FDS);
	int result;

	view->trace = trace;
	view->fds = trace ? fds_analyse(trace, short_ns) : NULL;
	result = view->fds ? EXIT_OK : EXIT_FAILED;
	if (view->fds && view->json)
		print_json(view);
	else if (view->fds)
		print_text(view);
	fds_free(view->fds);
	trace_close(trace);
	return result;
}

static bool parse_milliseconds(const char *text, uint64_t *ns)
{
	return parse_duration(text, NS_PER_MS, ns);
}

static int run_fds(int argc, char **argv)
{
	uint64_t short_ns = FDS_SHORT_NS;
	struct view view = { 0 };
	const struct option_rule rules[] = {
		{ "short", .number = &short_ns, .parse = parse_milliseconds,
		  .complaint = "'%s' is not a duration, such as 500us or 2ms" },
		{ "rows", 'n', .number = &view.rows, .parse = parse_rows,
		  .complaint = "'%s' is neither a number of rows nor 'all'" },
		{ "json", .given = &view.json },
		{ 0 },
	};

	if (options_read(argc, argv, rules, 0))
		return EXIT_USAGE;
	if (argc - optind != 1)
		return usage_error("name one trace");
	if (!view.rows)
		view.rows = view.json ? UINT64_MAX : DEFAULT_ROWS;
	return analyse(&view, argv[optind], short_ns);
}

static const struct command fds_command = {
	.name = "fds",
	.summary = "Show descriptor churn in a trace: who opens what, and for how long",
	.help = "Usage: amp fds [OPTION...] TRACE\n"
		"\n"
		"Counts the opens and closes of files, sockets and pipes: by type, command, path,\n"
		"call stack and number. Shows their ages, those never closed, and descriptor\n"
		"tables that several threads contend for.\n"
		"\n"
		"      --short DURATION   count as short-lived under this age (default 1ms)\n"
		"  -n, --rows N|all       rows in each table (default 10; in JSON, all)\n"
		"      --json             write JSON\n"
		"\n"
		"Example:\n"
		"  amp trace 16 build -- make\n"
		"  amp fds build\n",
	.run = run_fds,
};
REGISTER_COMMAND(fds_command);
