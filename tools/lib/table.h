/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A table for people (aligned, with units) or for scripts (JSON, in bytes and
 * nanoseconds). Add cells from left to right; a full row starts the next.
 */
#ifndef AMP_TABLE_H
#define AMP_TABLE_H

#include <stdint.h>

#include "lib/json.h"

struct table_column {
	const char *heading; /* "DISK"; NULL for a column that only JSON has */
	const char *key; /* "disk_bytes"; NULL for a column that JSON lacks */
};

struct table;

/* Columns of numbers are aligned right. Keys must outlive the table. */
struct table *table_new(const struct table_column *columns, size_t count);
/* For people alone. The first NULL ends the headings. */
struct table *table_with_headings(const char *first, ...) __attribute__((sentinel));
/* Due before the first cell. */
void table_add_column(struct table *table, const char *heading, const char *key);
void table_free(struct table *table);

void table_text(struct table *table, const char *raw); /* escapes it; NULL as table_none() */
void table_count(struct table *table, uint64_t count);
void table_signed(struct table *table, int64_t count);
void table_size(struct table *table, uint64_t bytes);
void table_signed_size(struct table *table, int64_t bytes);
void table_duration(struct table *table, uint64_t ns);
void table_real(struct table *table, double value, int decimals);
void table_percent(struct table *table, double ratio); /* 0.125: "12.5%", in JSON 0.125 */
void table_bool(struct table *table, bool value); /* "yes" or "no" */
void table_bar(struct table *table, double ratio); /* for a column that JSON lacks */
void table_none(struct table *table); /* "-", in JSON null */

size_t table_rows(const struct table *table);
void table_print(const struct table *table, FILE *out);
void table_print_html(const struct table *table, FILE *out);

/* Both free @table. A section starts with a blank line and any @title, unless it has no rows. */
void table_finish_section(struct table *table, FILE *out, const char *title);
/* An array of one object a row. */
void table_finish_json(struct table *table, json_object *json, const char *key);
/* Says how many of @count rows a --rows @limit has left out, if any. */
void table_print_rest(FILE *out, uint64_t count, uint64_t limit);

#endif
