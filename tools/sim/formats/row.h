/* SPDX-License-Identifier: BSD-3-Clause */
/* Cuts a line of a text trace into fields, and reads numbers from them. */
#ifndef AMP_SIM_ROW_H
#define AMP_SIM_ROW_H

#include "lib/lines.h"

/* As a separator: any run of spaces and tabs. */
#define ROW_BLANKS ' '

/* A zeroed one is ready, and serves for one line after another. */
struct row {
	char **fields; /* unquoted and trimmed */
	size_t count; /* without empty ones at the end */
	size_t capacity;
};

/* A copy of a line, cut up at the separator that it suggests itself. */
struct sample {
	char *text, *cut;
	uint64_t number;
	char separator;
	struct row row;
};

struct sample sample_take(const char *line, uint64_t number);
void sample_free(struct sample *sample);
void row_free(struct row *row);

/* Works in place. Returns false if the line ends inside quotes. */
bool row_split(struct row *row, char *line, char separator);
/* Makes @count fields of the words. The one numbered @wide takes those that are left over. */
void row_split_around(struct row *row, char *line, size_t wide, size_t count);
/* In a text without blanks at its end. */
char *last_word(char *text);

/* A field that the row lacks is empty. */
static inline const char *row_field(const struct row *row, size_t column)
{
	return column < row->count ? row->fields[column] : "";
}

/*
 * Returns 1 if @line is blank, a comment, a checkpoint or an empty row, else 0. It refuses,
 * with -1, one that could as well be a row like that above it, which had @width fields.
 */
int skip_filler(const struct lines *lines, const char *line, char separator, size_t width);

/* "12", "+12", "12.0", "1.2e1" and "0xc". Rounded forms, such as "1.2E+11", are refused. */
bool field_to_count(const char *field, uint64_t *count);
/* Takes a decimal comma too. */
bool field_to_real(const char *field, double *real);

#endif
