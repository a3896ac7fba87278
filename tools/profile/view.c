// SPDX-License-Identifier: BSD-3-Clause
#include "profile/view.h"

#include <inttypes.h>
#include <wchar.h>

#include "lib/alloc.h"
#include "lib/json.h"
#include "lib/kernel_compat.h"
#include "lib/stack.h"
#include "lib/table.h"
#include "lib/text.h"
#include "lib/units.h"

/* Below this many columns, a stack gets a line of its own. */
#define WIDE_SCREEN 150
/* The title, the legend, the headings and the cursor's line. */
#define OTHER_LINES 4
#define UNNAMED "(stacks without a name)"

static const struct table_column columns[] = {
	{ "CONTEXT", "context" },
	{ "~ACCESSES", "accesses" },
	{ "~HITS", "hits" },
	{ "MISSES", "misses" },
	{ "AHEAD", "readahead" },
	{ NULL, "readahead_used" },
	{ "WASTED", "readahead_wasted" },
	{ "DISK", "disk_bytes" },
	{ "IO WAIT", "io_wait_ns" },
	{ "LOCK WAIT", "lock_wait_ns" },
	{ "THR", "threads" },
	{ "WAITING", "threads_waiting" },
	{ NULL, "samples" },
	{ NULL, "command" },
	{ "STACK", "stack" },
};

/* Looking up symbols reads files, and nobody asked about that. */
static bool is_own(const struct profiled *profiled, const char *program)
{
	for (size_t i = 0; program && i < profiled->stack.depth; i++)
		if (!strcmp(profiled->stack.frames[i].object, program))
			return true;
	return false;
}

static void add_figures(struct table *table, const struct profiled *profiled, uint64_t span_ns)
{
	const struct counters *counts = &profiled->counts;
	double waited = (double)counts->io_wait_ns + (double)counts->lock_wait_ns;

	table_text(table, format_context(profiled->stack.context).text);
	table_count(table, counts->accesses);
	table_count(table, counts->hits);
	table_count(table, counts->misses);
	table_count(table, counts->readahead);
	table_count(table, counts->ahead_used);
	table_count(table, counts->ahead_wasted);
	table_size(table, counts->disk_bytes);
	table_duration(table, counts->io_wait_ns);
	table_duration(table, counts->lock_wait_ns);
	table_count(table, profiled->threads);
	table_real(table, span_ns ? waited / (double)span_ns : 0, 2);
	table_count(table, counts->samples);
	table_text(table, profiled->stack.command);
}

/* Prints one line of @text, cut to @width unless that is 0, and returns the next. */
static const char *put_line(FILE *out, const char *text, unsigned int width)
{
	const char *end = strchrnul(text, '\n'), *cut = width ? text : end;
	mbstate_t state = { 0 };

	for (unsigned int used = 0; cut < end;) {
		wchar_t letter;
		size_t size = mbrtowc(&letter, cut, end - cut, &state);
		bool valid = size <= (size_t)(end - cut);

		used += valid ? max(wcwidth(letter), 0) : 1;
		if (used > width)
			break;
		cut += valid ? size : 1;
	}
	fprintf(out, "%.*s\n", (int)(cut - text), text);
	return *end ? end + 1 : end;
}

static void put_stack_line(FILE *out, const char *stack, unsigned int width)
{
	char *escaped = text_escape(stack, TEXT_TERMINAL), *line = xasprintf("  %s", escaped);

	put_line(out, line, width);
	free(line);
	free(escaped);
}

/* @stacks has one for each row if the table has none. */
static void print_text(const struct profile_view *view, const struct profile *profile,
		       const struct table *table, char **stacks, FILE *out)
{
	char *text;
	size_t size;
	FILE *memory = xmemstream(&text, &size);
	const char *line;

	fprintf(memory, "Contexts over %s, by %s%s\n", format_duration(profile->span_ns).text,
		profile_order_names[view->order], view->rows ? "; s sorts, q quits" : "");
	fprintf(memory,
		"~ is sampled: 1 in %" PRIu64 " cached accesses. HITS to WASTED are pages.\n",
		profile->sample_period);
	if (table_rows(table))
		table_print(table, memory);
	else
		fputs("No file was accessed.\n", memory);
	xmemstream_close(memory);

	line = text;
	for (size_t i = 1; *line; i++) {
		line = put_line(out, line, view->columns);
		if (stacks && i >= OTHER_LINES)
			put_stack_line(out, stacks[i - OTHER_LINES], view->columns);
	}
	free(text);
}

/* Frees @table. */
static void print_json(const struct profile *profile, struct table *table, FILE *out)
{
	json_object *json = json_new(), *sampled;

	json_uint(json, "interval_ns", profile->span_ns);
	json_uint(json, "sample_period", profile->sample_period);
	sampled = json_array(json, "sampled");
	json_string(sampled, NULL, "accesses");
	json_string(sampled, NULL, "hits");
	table_finish_json(table, json, "contexts");
	json_print(JSON_TO(out), json);
}

static size_t row_limit(const struct profile_view *view, bool two_lines)
{
	size_t limit = view->limit ?: SIZE_MAX;
	size_t room = view->rows > OTHER_LINES ? (view->rows - OTHER_LINES) / (1 + two_lines) : 0;

	return view->rows ? min(limit, room ?: 1) : limit;
}

void profile_print(struct profile_view *view, struct profile *profile, FILE *out)
{
	bool two_lines = view->columns && view->columns < WIDE_SCREEN;
	struct table *table = table_new(columns, ARRAY_SIZE(columns) - two_lines);
	char **stacks = xcalloc(profile->count + 1, sizeof(*stacks));
	char *program = realpath("/proc/self/exe", NULL);
	size_t rows = 0;

	profile_sort(profile, view->order);
	for (size_t i = 0; i < profile->count && rows < row_limit(view, two_lines); i++) {
		struct profiled *profiled = &profile->contexts[i];

		if (!profiled_is_active(profiled) || is_own(profiled, program))
			continue;
		symbols_name_stack(&view->symbols, &profiled->stack);
		stacks[rows] = profiled->stack.context ?
				       stack_describe(&profiled->stack,
						      view->json ? STACK_WHOLE : STACK_BRIEF) :
				       xstrdup(UNNAMED);
		add_figures(table, profiled, profile->span_ns);
		if (!two_lines)
			table_text(table, stacks[rows]);
		rows++;
	}
	if (view->json) {
		print_json(profile, table, out);
	} else {
		print_text(view, profile, table, two_lines ? stacks : NULL, out);
		table_free(table);
	}

	while (rows)
		free(stacks[--rows]);
	free(stacks);
	free(program);
}
