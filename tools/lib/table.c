// SPDX-License-Identifier: BSD-3-Clause
#include "lib/table.h"

#include <inttypes.h>
#include <libsmartcols.h>
#include <math.h>
#include <stdlib.h>

#include "lib/alloc.h"
#include "lib/text.h"
#include "lib/units.h"

struct cell {
	char *shown;
	json_object *value;
};

struct table {
	struct table_column *columns; /* with copies of the headings */
	size_t width, column_capacity;
	struct cell *cells; /* row by row */
	size_t count, capacity;
};

void table_add_column(struct table *table, const char *heading, const char *key)
{
	*ARRAY_APPEND(table->columns, table->width, table->column_capacity) =
		(struct table_column){ heading ? xstrdup(heading) : NULL, key };
}

struct table *table_new(const struct table_column *columns, size_t count)
{
	struct table *table = xcalloc(1, sizeof(*table));

	for (size_t i = 0; i < count; i++)
		table_add_column(table, columns[i].heading, columns[i].key);
	return table;
}

struct table *table_with_headings(const char *first, ...)
{
	struct table *table = table_new(NULL, 0);
	va_list rest;

	va_start(rest, first);
	for (const char *heading = first; heading; heading = va_arg(rest, const char *))
		table_add_column(table, heading, NULL);
	va_end(rest);
	return table;
}

void table_free(struct table *table)
{
	if (!table)
		return;
	for (size_t i = 0; i < table->count; i++) {
		json_object_put(table->cells[i].value);
		free(table->cells[i].shown);
	}
	for (size_t i = 0; i < table->width; i++)
		free((char *)table->columns[i].heading);
	free(table->columns);
	free(table->cells);
	free(table);
}

/* Takes over both. */
static void add(struct table *table, char *shown, json_object *value)
{
	*ARRAY_APPEND(table->cells, table->count, table->capacity) = (struct cell){ shown, value };
}

void table_none(struct table *table)
{
	add(table, xstrdup("-"), NULL);
}

void table_text(struct table *table, const char *raw)
{
	if (raw)
		add(table, text_escape(raw, TEXT_TERMINAL), json_object_new_string(raw));
	else
		table_none(table);
}

void table_count(struct table *table, uint64_t count)
{
	add(table, xasprintf("%" PRIu64, count), json_object_new_uint64(count));
}

void table_signed(struct table *table, int64_t count)
{
	add(table, xasprintf("%" PRId64, count), json_object_new_int64(count));
}

void table_size(struct table *table, uint64_t bytes)
{
	add(table, xstrdup(format_size(bytes).text), json_object_new_uint64(bytes));
}

void table_signed_size(struct table *table, int64_t bytes)
{
	add(table, xstrdup(format_signed_size(bytes).text), json_object_new_int64(bytes));
}

void table_duration(struct table *table, uint64_t ns)
{
	add(table, xstrdup(format_duration(ns).text), json_object_new_uint64(ns));
}

void table_real(struct table *table, double value, int decimals)
{
	if (isfinite(value))
		add(table, xasprintf("%.*f", decimals, value), json_new_real(value));
	else
		table_none(table);
}

void table_percent(struct table *table, double ratio)
{
	if (isfinite(ratio))
		add(table, xasprintf("%.1f%%", 100 * ratio), json_new_real(ratio));
	else
		table_none(table);
}

void table_bool(struct table *table, bool value)
{
	add(table, xstrdup(value ? "yes" : "no"), json_object_new_boolean(value));
}

void table_bar(struct table *table, double ratio)
{
	static const char bar[] = "########################################";
	double length = ratio > 0 ? ceil(fmin(ratio, 1) * (sizeof(bar) - 1)) : 0;

	add(table, xstrndup(bar, (size_t)length), NULL);
}

size_t table_rows(const struct table *table)
{
	return table->width ? table->count / table->width : 0;
}

static bool holds_numbers(const struct table *table, size_t column)
{
	for (size_t i = column; i < table->count; i += table->width)
		if (json_object_is_type(table->cells[i].value, json_type_int) ||
		    json_object_is_type(table->cells[i].value, json_type_double))
			return true;
	return false;
}

static void add_line(struct libscols_table *layout, const struct table *table, size_t row)
{
	struct libscols_line *line = scols_table_new_line(layout, NULL);
	const struct cell *cells = &table->cells[row * table->width];
	size_t place = 0;

	for (size_t i = 0; i < table->width; i++)
		if (table->columns[i].heading && scols_line_set_data(line, place++, cells[i].shown))
			out_of_memory();
}

void table_print(const struct table *table, FILE *out)
{
	struct libscols_table *layout = allocated(scols_new_table());

	scols_table_set_stream(layout, out);
	/* Cells are escaped already, and none may be cut to fit a window. */
	scols_table_enable_noencoding(layout, 1);
	scols_table_set_termforce(layout, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(layout, "  ");
	for (size_t i = 0; i < table->width; i++) {
		const char *heading = table->columns[i].heading;
		int flags = holds_numbers(table, i) ? SCOLS_FL_RIGHT : 0;

		if (heading && !scols_table_new_column(layout, heading, 0, flags))
			out_of_memory();
	}
	for (size_t row = 0; row < table_rows(table); row++)
		add_line(layout, table, row);
	scols_print_table(layout);
	scols_unref_table(layout);
}

/* The headings, if @cells is NULL. */
static void print_html_row(const struct table *table, const struct cell *cells, FILE *out)
{
	const char *tag = cells ? "td" : "th";

	fputs("<tr>", out);
	for (size_t i = 0; i < table->width; i++) {
		if (!table->columns[i].heading)
			continue;
		fprintf(out, "<%s%s>", tag, holds_numbers(table, i) ? " class=\"number\"" : "");
		text_put(out, cells ? cells[i].shown : table->columns[i].heading, TEXT_XML);
		fprintf(out, "</%s>", tag);
	}
	fputs("</tr>\n", out);
}

void table_print_html(const struct table *table, FILE *out)
{
	size_t rows = table_rows(table);

	fputs("<table>\n", out);
	print_html_row(table, NULL, out);
	for (size_t row = 0; row < rows; row++)
		print_html_row(table, &table->cells[row * table->width], out);
	fputs("</table>\n", out);
}

void table_finish_section(struct table *table, FILE *out, const char *title)
{
	if (table_rows(table)) {
		fprintf(out, "\n%s%s", title ?: "", title ? "\n" : "");
		table_print(table, out);
	}
	table_free(table);
}

void table_finish_json(struct table *table, json_object *json, const char *key)
{
	json_object *rows = json_array(json, key), *row = NULL;

	for (size_t i = 0; i < table->count; i++) {
		const char *name = table->columns[i % table->width].key;

		if (i % table->width == 0)
			row = json_child(rows, NULL);
		if (name)
			json_add(row, name, json_object_get(table->cells[i].value));
	}
	table_free(table);
}

void table_print_rest(FILE *out, uint64_t count, uint64_t limit)
{
	if (count > limit)
		fprintf(out, "... and %" PRIu64 " more (--rows all lists them)\n", count - limit);
}
