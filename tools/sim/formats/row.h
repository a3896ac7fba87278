/* SPDX-License-Identifier: BSD-3-Clause */
/* Cuts a line of a text trace into fields, and reads numbers from them. */
#ifndef AMP_SIM_ROW_H
#define AMP_SIM_ROW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As a separator: any run of spaces and tabs. */
#define ROW_BLANKS ' '

/* A zeroed one is ready, and serves for one line after another. */
struct row {
	char **fields; /* unquoted and trimmed */
	size_t count; /* without empty ones at the end */
	size_t capacity;
};

void row_free(struct row *row);

/* The comma, semicolon, tab or bar that the line has most of outside quotes; else ROW_BLANKS. */
char row_separator(const char *line);
/* Works in place. Returns false if the line ends inside quotes. */
bool row_split(struct row *row, char *line, char separator);

/* A field that the row lacks is empty. */
static inline const char *row_field(const struct row *row, size_t column)
{
	return column < row->count ? row->fields[column] : "";
}

/* Whether a line is blank, a comment, a checkpoint or a spreadsheet's empty row. */
bool line_is_filler(const char *line);

/* "12", "+12", "12.0", "1.2e1" and "0xc". Rounded forms, such as "1.2E+11", are refused. */
bool field_to_count(const char *field, uint64_t *count);
/* Takes a decimal comma too. */
bool field_to_real(const char *field, double *real);

#endif
