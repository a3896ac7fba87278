// SPDX-License-Identifier: BSD-3-Clause
/* amp dump: a trace's events, one a line. */
#include <inttypes.h>

#include "analysis/source.h"
#include "lib/clock.h"
#include "lib/command.h"
#include "lib/json.h"
#include "lib/kernel_compat.h"
#include "lib/map.h"
#include "lib/options.h"
#include "lib/output.h"
#include "lib/stack.h"
#include "lib/text.h"
#include "lib/units.h"
#include "trace/event.h"

/* Scripts rely on the order: add to the end. */
enum column {
	TIME,
	PID,
	TID,
	COMMAND,
	OP,
	CONTEXT,
	FILE_NUMBER,
	PATH,
	OFFSET,
	SIZE,
	PAGE,
	PAGES,
	RESULT,
	CONTINUED,
	LATENCY,
	CAUSE,
	TYPE,
	FD,
	TABLE,
	SOURCE_TABLE,
	CHILD,
	COLUMNS
};

static const char *const column_names[COLUMNS] = {
	"time_ns",    "pid",	"tid",	"command", "op",    "context",	    "file",
	"path",	      "offset", "size", "page",	   "pages", "result",	    "continued",
	"latency_ns", "cause",	"type", "fd",	   "table", "source_table", "child",
};

/* An event's values. Most kinds have only some of the columns. */
struct row {
	unsigned long present;
	uint64_t numbers[COLUMNS];
	const char *texts[COLUMNS]; /* NULL for a number */
	struct short_text context;
};

struct dump {
	struct trace *trace;
	FILE *out;
	struct json_stream json;
	bool no_stacks;
	struct map seen_contexts;
	void (*print)(struct dump *dump, const struct row *row);
};

static bool has(const struct row *row, enum column column)
{
	return row->present & BIT(column);
}

static void set_number(struct row *row, enum column column, uint64_t number)
{
	row->present |= BIT(column);
	row->numbers[column] = number;
}

static void set_text(struct row *row, enum column column, const char *text)
{
	row->present |= text ? BIT(column) : 0;
	row->texts[column] = text;
}

static void fill_range(struct row *row, const struct trace *trace, const struct trace_event *event)
{
	set_number(row, OFFSET, event->offset);
	set_number(row, SIZE, event->bytes);
	set_number(row, PAGE, event->page);
	set_number(row, PAGES, event->pages);
	if (!trace_is_access(event))
		return;
	set_text(row, RESULT, event->miss ? "miss" : "hit");
	set_number(row, CONTINUED, event->continued);
	if (trace_classes(trace) & AMP_EVENTS_LATENCY)
		set_number(row, LATENCY, event->latency_ns);
}

static void fill_descriptor(struct row *row, const struct trace_event *event)
{
	set_number(row, TABLE, event->table);
	if (event->kind <= TRACE_CLOSE) {
		set_text(row, TYPE, trace_type_name(event->type));
		set_number(row, FD, event->fd);
	} else if (event->kind == TRACE_TABLE_COPY) {
		set_number(row, SOURCE_TABLE, event->source_table);
	} else if (event->kind == TRACE_FORK) {
		set_number(row, CHILD, event->child_tid);
	}
}

static void fill_row(struct row *row, const struct trace *trace, const struct trace_event *event)
{
	set_number(row, TIME, event->time_ns);
	set_number(row, PID, event->pid);
	set_number(row, TID, event->tid);
	set_text(row, COMMAND, trace_command(trace, event->pid));
	set_text(row, OP, trace_kind_name(event->kind));
	set_text(row, CAUSE, trace_cause_name(event->kind, event->cause));
	if (event->kind <= TRACE_FETCH || event->kind == TRACE_OPEN || event->kind == TRACE_DUP) {
		row->context = format_context(event->context);
		row->numbers[CONTEXT] = event->context;
		set_text(row, CONTEXT, row->context.text);
	}
	if (event->file != TRACE_NO_FILE) {
		set_number(row, FILE_NUMBER, event->file);
		set_text(row, PATH, trace_file_path(trace, event->file));
	}
	if (kind_has_range(event->kind))
		fill_range(row, trace, event);
	else
		fill_descriptor(row, event);
}

static void print_csv(struct dump *dump, const struct row *row)
{
	for (int column = 0; column < COLUMNS; column++) {
		if (row->texts[column])
			text_put(dump->out, row->texts[column], TEXT_CSV);
		else if (has(row, column))
			fprintf(dump->out, "%" PRIu64, row->numbers[column]);
		fputc(column == COLUMNS - 1 ? '\n' : ',', dump->out);
	}
}

static void print_json(struct dump *dump, const struct row *row)
{
	json_object *event = json_new();

	for (int column = 0; column < COLUMNS; column++) {
		if (row->texts[column])
			json_string(event, column_names[column], row->texts[column]);
		else if (has(row, column))
			json_uint(event, column_names[column], row->numbers[column]);
	}
	json_print(&dump->json, event);
}

static void introduce_context(struct dump *dump, const struct row *row)
{
	bool added;
	char *name;

	map_insert(&dump->seen_contexts, row->numbers[CONTEXT], &added);
	name = added ? stack_describe(trace_stack(dump->trace, row->numbers[CONTEXT]),
				      STACK_WHOLE) :
		       NULL;
	if (!name)
		return;
	fprintf(dump->out, "# context %s ", row->context.text);
	text_put(dump->out, name, TEXT_TERMINAL);
	fputc('\n', dump->out);
	free(name);
}

static void print_text(struct dump *dump, const struct row *row)
{
	const uint64_t *number = row->numbers;
	FILE *out = dump->out;

	if (!dump->no_stacks && has(row, CONTEXT))
		introduce_context(dump, row);
	fprintf(out, "%" PRIu64 ".%09" PRIu64 " ", (uint64_t)(number[TIME] / NS_PER_S),
		(uint64_t)(number[TIME] % NS_PER_S));
	text_put(out, *row->texts[COMMAND] ? row->texts[COMMAND] : "-", TEXT_WORD);
	fprintf(out, " %" PRIu64 "/%" PRIu64 " %-6s %-16s", number[PID], number[TID],
		row->texts[OP], row->texts[CONTEXT] ?: "-");
	if (has(row, RESULT))
		fprintf(out, " %s", row->texts[RESULT]);
	for (int column = OFFSET; column < COLUMNS; column++) {
		if (!has(row, column) || column == RESULT ||
		    (column == CONTINUED && !number[column]))
			continue;
		if (row->texts[column])
			fprintf(out, " %s=%s", column_names[column], row->texts[column]);
		else
			fprintf(out, " %s=%" PRIu64, column_names[column], number[column]);
	}
	if (has(row, PATH)) {
		fputc(' ', out);
		text_put(out, row->texts[PATH], TEXT_TERMINAL);
	}
	fputc('\n', out);
}

static int print_events(struct dump *dump)
{
	struct trace_event event;
	int status = 0;

	if (dump->print == print_json) {
		json_object *head = json_new();

		dump->json.out = dump->out;
		json_uint(head, "dropped", trace_dropped(dump->trace));
		json_open(&dump->json, head, "events");
	}
	for (int column = 0; dump->print == print_csv && column < COLUMNS; column++)
		fprintf(dump->out, "%s%c", column_names[column], column < COLUMNS - 1 ? ',' : '\n');

	while (!ferror(dump->out) && (status = trace_next(dump->trace, &event)) > 0) {
		struct row row = { 0 };

		fill_row(&row, dump->trace, &event);
		dump->print(dump, &row);
	}
	if (dump->print == print_json && !status)
		json_close(&dump->json, NULL);
	return status < 0 ? -1 : 0;
}

static int dump_trace(struct dump *dump, const char *path, const char *target)
{
	struct output output;
	int status = -1;

	if (source_is_output(path, target))
		return -1;
	dump->trace = trace_open(path);
	if (dump->trace && !output_open(&output, target, OUTPUT_PRIVATE)) {
		dump->out = output.file;
		status = output_finish(&output, print_events(dump));
	}
	trace_close(dump->trace);
	map_free(&dump->seen_contexts);
	return status;
}

static int run_dump(int argc, char **argv)
{
	struct dump dump = { 0 };
	const char *target = NULL;
	bool csv = false, json = false;
	const struct option_rule rules[] = {
		{ "csv", .given = &csv },
		{ "json", .given = &json },
		{ "no-stacks", .given = &dump.no_stacks },
		{ "output", 'o', .text = &target },
		{ 0 },
	};

	if (options_read(argc, argv, rules, 0))
		return EXIT_USAGE;
	if (csv && json)
		return usage_error("choose one of --csv and --json");
	if (argc - optind != 1)
		return usage_error("name one trace");
	dump.print = csv ? print_csv : json ? print_json : print_text;
	return dump_trace(&dump, argv[optind], target);
}

static const struct command dump_command = {
	.name = "dump",
	.summary = "Print a trace's events as text, CSV or JSON",
	.help = "Usage: amp dump [OPTION...] TRACE\n"
		"\n"
		"Prints one line for each event: seconds, command, process/thread, operation,\n"
		"context, details and path. A line that starts with '#' gives a context's stack\n"
		"before its first event.\n"
		"\n"
		"  --csv               a header and a row for each event\n"
		"  --json              {\"dropped\": N, \"events\": [...]}, with the CSV's names\n"
		"  --no-stacks         leave out the lines that start with '#'\n"
		"  -o, --output FILE   write to FILE, whole or not at all\n"
		"\n"
		"Example:\n"
		"  amp dump --csv trace1.dat > trace1.csv\n",
	.run = run_dump,
};
REGISTER_COMMAND(dump_command);
