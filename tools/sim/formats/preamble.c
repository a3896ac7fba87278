// SPDX-License-Identifier: BSD-3-Clause
/*
 * A line with numbers in it is a row, and is never skipped. Above the first
 * row stand titles and perhaps a header, which is the last line that names a
 * column where requests start.
 */
#include "sim/formats/preamble.h"

#include <inttypes.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "sim/formats/blkparse.h"
#include "sim/formats/layouts.h"

/* A line cut up at the separator that it suggests itself. */
struct sample {
	char *copy;
	char separator;
	struct row row;
};

static struct sample sample_take(const char *line)
{
	struct sample sample = { .copy = xstrdup(line), .separator = row_separator(line) };

	row_split(&sample.row, sample.copy, sample.separator);
	return sample;
}

static void sample_free(struct sample *sample)
{
	row_free(&sample->row);
	free(sample->copy);
}

static int read_ahead(struct preamble *preamble, struct lines *lines)
{
	int result = 0;
	char *line;

	while (preamble->count < PREAMBLE_LINES && (result = lines_next(lines, &line, NULL)) > 0) {
		if (blkparse_is_greeting(line))
			continue;
		if (!line_is_filler(line)) {
			preamble->lines[preamble->count++] =
				(struct numbered_line){ xstrdup(line), lines_number(lines) };
		} else if (!preamble->count && *line == '#') {
			free(preamble->last_comment);
			preamble->last_comment = xstrdup(line + 1);
		}
	}
	return result < 0 ? -1 : 0;
}

/* A title may hold a year, but of a row at least half the fields, or two, are numbers. */
static bool looks_like_row(const char *line)
{
	struct sample sample = sample_take(line);
	size_t numbers = 0, count = sample.row.count;
	double real;

	for (size_t i = 0; i < count; i++)
		numbers += field_to_real(sample.row.fields[i], &real);
	sample_free(&sample);
	if (sample.separator == ROW_BLANKS)
		return 2 * numbers > count || (count == 1 && isdigit((unsigned char)*line));
	return (count > 1 && isdigit((unsigned char)*line)) || numbers >= 2 ||
	       (numbers && 2 * numbers >= count);
}

static bool names_columns(const char *line)
{
	static const struct column_choice none;
	struct sample sample = sample_take(line);
	struct layout layout;
	char *missing = layout_from_header(&layout, &sample.row, &none);

	sample_free(&sample);
	free(missing);
	return !missing;
}

static bool chooses_by_heading(const struct column_choice *choice)
{
	for (enum role role = 0; role < ROLES; role++)
		if (choice->wanted[role] &&
		    choice->wanted[role][strspn(choice->wanted[role], "0123456789")])
			return true;
	return false;
}

static size_t count_separators(const char *line, char separator)
{
	size_t count = 0;

	for (; *line; line++)
		count += *line == separator;
	return count;
}

/* Takes @line for the header if it can be that of @below, which is NULL at the end. */
static bool try_header(struct preamble *preamble, const char *line, const char *below,
		       const struct column_choice *choice)
{
	struct sample header = sample_take(line), row = sample_take(below ? below : line);
	struct layout layout;
	char *missing = layout_from_header(&layout, &header.row, choice);
	const struct layout *published =
		column_choice_names_any(choice) ? NULL : layout_of_header(&header.row);
	bool fits = !missing;

	/* "Block trace" is a title, unless the rows have two words too. */
	if (header.separator == ROW_BLANKS || line == preamble->last_comment)
		fits &= header.row.count == row.row.count && header.separator == row.separator;
	if (fits) {
		preamble->header = line;
		preamble->layout = published ? *published : layout;
		preamble->separator = header.separator;
		/* More fields mean a separator inside one, which shifts the rest. */
		preamble->layout.max_fields = header.row.count;
		if (header.separator != ROW_BLANKS)
			preamble->layout.max_fields = count_separators(line, header.separator) + 1;
	}
	free(missing);
	sample_free(&row);
	sample_free(&header);
	return fits;
}

static bool find_header(struct preamble *preamble, size_t first_row,
			const struct column_choice *choice)
{
	for (size_t i = first_row; i--;) {
		const char *line = preamble->lines[i].text;
		const char *below = i + 1 < preamble->count ? preamble->lines[i + 1].text : NULL;

		if ((chooses_by_heading(choice) || names_columns(line)) &&
		    try_header(preamble, line, below, choice)) {
			preamble->next = i + 1;
			return true;
		}
	}
	return false;
}

/* The first row may be the bad one, and its fault is best named by the right format. */
static const struct layout *recognize_rows(const struct preamble *preamble)
{
	const struct layout *layout = NULL;

	for (size_t i = preamble->next; i < preamble->count && !layout; i++) {
		struct sample sample = sample_take(preamble->lines[i].text);

		layout = layout_of_row(&sample.row, sample.separator);
		sample_free(&sample);
	}
	return layout;
}

static int choose_without_header(struct preamble *preamble, const char *name,
				 const struct input_options *options,
				 const struct column_choice *choice)
{
	const struct numbered_line *first = &preamble->lines[preamble->next];
	struct sample sample = sample_take(first->text);
	const struct layout *layout = recognize_rows(preamble);
	char *missing;

	preamble->separator = sample.separator;
	sample_free(&sample);
	if (options->format != FORMAT_DETECT && options->format != FORMAT_CSV)
		layout = layout_of_format(options->format);
	else if (column_choice_names_any(choice) ||
		 (options->format == FORMAT_CSV && sample.row.count > 1))
		layout = NULL;
	if (layout) {
		preamble->layout = *layout;
		return 0;
	}
	if (preamble->last_comment &&
	    (chooses_by_heading(choice) || names_columns(preamble->last_comment)) &&
	    try_header(preamble, preamble->last_comment, first->text, choice))
		return 0;
	missing = layout_from_header(&preamble->layout, NULL, choice);
	if (!missing)
		return 0;
	if (options->format == FORMAT_CSV || options->columns)
		failure("%s: %s", name, missing);
	else
		failure("%s: line %" PRIu64
			": cannot tell the format from '%.60s'; give -format, or "
			"name the columns, as in --columns page=2",
			name, first->number, first->text);
	free(missing);
	return -1;
}

static bool holds_blkparse(const struct preamble *preamble)
{
	for (size_t i = 0; i < preamble->count; i++)
		if (blkparse_recognizes(preamble->lines[i].text))
			return true;
	return false;
}

static int choose_layout(struct preamble *preamble, const char *name,
			 const struct input_options *options, const struct column_choice *choice)
{
	size_t first_row = 0;

	if (options->format == FORMAT_BLKPARSE ||
	    (options->format == FORMAT_DETECT && !column_choice_names_any(choice) &&
	     holds_blkparse(preamble))) {
		preamble->layout = *layout_of_format(FORMAT_BLKPARSE);
		return 0;
	}
	while (first_row < preamble->count && !looks_like_row(preamble->lines[first_row].text))
		first_row++;
	if ((options->format == FORMAT_DETECT || options->format == FORMAT_CSV) &&
	    find_header(preamble, first_row, choice))
		return 0;
	/* Keys need not be numbers, so nothing tells a title from them. */
	if (first_row < preamble->count && !(choice->wanted[ROLE_KEY] && first_row > 1))
		preamble->next = first_row;
	if (choose_without_header(preamble, name, options, choice))
		return -1;
	for (size_t i = 0; i < preamble->next; i++)
		warning("%s: line %" PRIu64 ": skipped as a title: '%.60s'", name,
			preamble->lines[i].number, preamble->lines[i].text);
	return 0;
}

int preamble_read(struct preamble *preamble, struct lines *lines,
		  const struct input_options *options)
{
	struct column_choice choice;
	int result = -1;

	if (read_ahead(preamble, lines))
		return -1;
	if (!preamble->count)
		return failure("%s: the trace is empty: it holds no accesses", lines_name(lines));
	if (!column_choice_parse(&choice, options->columns))
		result = choose_layout(preamble, lines_name(lines), options, &choice);
	if (!result && !layout_drop_unwanted(&preamble->layout, &choice))
		result = failure("%s: --columns leaves no column for where a request starts",
				 lines_name(lines));
	column_choice_free(&choice);
	return result;
}

void preamble_free(struct preamble *preamble)
{
	for (size_t i = 0; i < preamble->count; i++)
		free(preamble->lines[i].text);
	free(preamble->last_comment);
}
