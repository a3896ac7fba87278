// SPDX-License-Identifier: BSD-3-Clause
/*
 * A line with numbers in it is a row, and is never skipped. Above the first
 * row stand titles and perhaps a header, which is the first line that names a
 * column where requests start.
 */
#include "sim/formats/preamble.h"

#include <inttypes.h>

#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "sim/formats/blkparse.h"
#include "sim/formats/headings.h"
#include "sim/formats/iolog.h"
#include "sim/formats/layouts.h"
#include "sim/formats/shapes.h"

static int read_ahead(struct preamble *preamble, struct lines *lines)
{
	const struct sample *above = &(struct sample){ 0 };
	int result = 0;
	char *line;

	while (preamble->count < PREAMBLE_LINES && (result = lines_next(lines, &line, NULL)) > 0) {
		result = blkparse_is_greeting(line) ?
				 1 :
				 skip_filler(lines, line, above->separator, above->row.count);
		if (result < 0)
			break;
		if (!result) {
			above = &preamble->lines[preamble->count];
			preamble->lines[preamble->count++] = sample_take(line, lines_number(lines));
		} else if (!preamble->count && *line && strchr("#*/", *line)) {
			sample_free(&preamble->last_comment);
			preamble->last_comment = sample_take(line + 1, lines_number(lines));
		}
	}
	return result < 0 ? -1 : 0;
}

/* A title may hold a year, but of a row at least half the fields, or two, are numbers. */
static bool looks_like_row(const struct sample *line)
{
	size_t numbers = 0, count = line->row.count;
	bool starts_with_digit = isdigit((unsigned char)*line->text);
	double real;

	for (size_t i = 0; i < count; i++)
		numbers += field_to_real(line->row.fields[i], &real);
	if (line->separator == ROW_BLANKS)
		return 2 * numbers > count || (count == 1 && starts_with_digit);
	return (count > 1 && starts_with_digit) || numbers >= 2 ||
	       (numbers && 2 * numbers >= count);
}

static bool lays_out(struct layout *layout, const struct row *header,
		     const struct column_choice *choice)
{
	char *missing = layout_from_header(layout, header, choice);

	free(missing);
	return !missing;
}

static bool same_width(const struct sample *one, const struct sample *other)
{
	return one->row.count == other->row.count && one->separator == other->separator;
}

/* Takes @line for the header if it can be that of the rows from @next on. */
static bool try_header(struct preamble *preamble, const struct sample *line, size_t next,
		       enum input_format format, const struct column_choice *choice)
{
	const struct sample *below = next < preamble->count ? &preamble->lines[next] : line;
	struct layout layout;

	/* Columns that are chosen by number suit any line, so it must name a start itself. */
	if ((lays_out(&layout, NULL, choice) &&
	     !lays_out(&layout, &line->row, &(struct column_choice){ 0 })) ||
	    !lays_out(&layout, &line->row, choice) ||
	    (format != FORMAT_DETECT && format != FORMAT_CSV && format != layout.format))
		return false;
	/* "Block trace" is a title, unless the rows have two words too. */
	if (!layout.wide && (line->separator == ROW_BLANKS || line == &preamble->last_comment) &&
	    !same_width(line, below))
		return false;
	if (!layout.wide && below->row.count > line->row.count && !looks_like_row(below))
		return false;
	/* More fields mean a separator inside one, which shifts the rest. */
	layout.max_fields = line->separator == ROW_BLANKS ? line->row.count : 1;
	for (const char *at = line->text; line->separator != ROW_BLANKS && *at; at++)
		layout.max_fields += *at == line->separator;
	preamble->layout = layout;
	preamble->header = line;
	preamble->separator = line->separator;
	preamble->next = next;
	return true;
}

static int refuse_rows(const struct sample *first, enum input_format likely, const char *name)
{
	return failure(
		"%s: line %" PRIu64
		": cannot tell the format from '%.60s'; give -format%s%s%s, or name the columns, as in --columns page=2",
		name, first->number, first->text, likely ? " (it may be " : "",
		likely ? input_format_name(likely) : "", likely ? ")" : "");
}

static int choose_without_header(struct preamble *preamble, const char *name,
				 enum input_format format, const struct column_choice *choice)
{
	const struct sample *rows = &preamble->lines[preamble->next];
	size_t count = preamble->count - preamble->next;
	bool is_sure, names_any = column_choice_names_any(choice);
	enum input_format likely = format_of_rows(rows, count, &is_sure);
	char *missing;

	/* Under a header that we do not understand, the same fields may mean anything. */
	if (rows->row.count > 1 &&
	    (format == FORMAT_CSV ||
	     (preamble->next && same_width(rows - 1, rows) && rows->separator != ROW_BLANKS)))
		is_sure = false;
	if (is_sure && !names_any && !layout_of_format(format))
		format = likely;
	if (format == FORMAT_FIO_LOG && !fio_log_has_offsets(rows, count))
		return failure(
			"%s holds no offsets: run fio with log_offset=1, and without log_avg_msec",
			name);
	if (layout_of_format(format)) {
		preamble->layout = *layout_of_format(format);
		preamble->separator = preamble->layout.wide && !strchr("\t;", rows->separator) ?
					      ROW_BLANKS :
					      rows->separator;
		return 0;
	}
	if (preamble->last_comment.text &&
	    try_header(preamble, &preamble->last_comment, preamble->next, format, choice))
		return 0;
	preamble->separator = rows->separator;
	missing = layout_from_header(&preamble->layout, NULL, choice);
	if (missing && (format == FORMAT_CSV || choice->text))
		failure("%s: %s", name, missing);
	else if (missing)
		refuse_rows(rows, likely, name);
	free(missing);
	return missing ? -1 : 0;
}

/* Two formats show in a line of their own, and have no columns to choose. */
static bool find_log(struct preamble *preamble, enum input_format format)
{
	for (size_t i = 0; i < preamble->count; i++) {
		const struct sample *line = &preamble->lines[i];

		if (format == FORMAT_BLKPARSE || (!format && blkparse_recognizes(line->text))) {
			preamble->layout = *layout_of_format(FORMAT_BLKPARSE);
			return true;
		}
		if ((!format || format == FORMAT_FIO) &&
		    iolog_layout(&preamble->layout, &line->row)) {
			preamble->header = line;
			preamble->separator = ROW_BLANKS;
			preamble->next = i + 1;
			return true;
		}
	}
	return false;
}

static int choose_table(struct preamble *preamble, const char *name, enum input_format format,
			const struct column_choice *choice)
{
	const struct sample *comment = &preamble->last_comment;
	size_t first_row = 0;

	if (format == FORMAT_FIO)
		return failure("%s does not start with 'fio version 2 iolog', nor with version 3",
			       name);
	while (first_row < preamble->count && !looks_like_row(&preamble->lines[first_row]))
		first_row++;
	for (size_t i = 0; i < first_row; i++)
		if (try_header(preamble, &preamble->lines[i], i + 1, format, choice))
			return 0;
	/* Keys need not be numbers, so nothing tells a title from them; nor from a command's name. */
	if (first_row < preamble->count && !(choice->wanted[ROLE_KEY] && first_row > 1) &&
	    format != FORMAT_IOSNOOP)
		preamble->next = first_row;
	if (choose_without_header(preamble, name, format, choice))
		return -1;
	if (!preamble->header && comment->text && *comment->text != ' ' &&
	    same_width(comment, preamble->lines)) {
		warning("%s: line %" PRIu64
			" may be a comment or a row; put a blank after a comment's mark",
			name, comment->number);
		if (looks_like_row(comment))
			return -1;
	}
	for (size_t i = 0; i < preamble->next; i++)
		warning("%s: line %" PRIu64 ": skipped as a title: '%.60s'", name,
			preamble->lines[i].number, preamble->lines[i].text);
	return 0;
}

static int choose_layout(struct preamble *preamble, const char *name, enum input_format format,
			 const struct column_choice *choice)
{
	struct layout *layout = &preamble->layout;
	bool is_log = !column_choice_names_any(choice) && find_log(preamble, format);
	const struct sample *widest;

	if (!is_log && choose_table(preamble, name, format, choice))
		return -1;
	if (!layout_apply_choice(layout, choice))
		return failure("%s: --columns leaves no column for where a request starts", name);
	if (preamble->separator != ROW_BLANKS)
		layout->wide = 0;
	if (is_log)
		return 0;
	widest = preamble->header ?: &preamble->lines[preamble->next];
	return layout_explain(layout, preamble->header ? &widest->row : NULL,
			      layout->wide ? layout->max_fields : widest->row.count, choice, name);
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
		result = choose_layout(preamble, lines_name(lines), options->format, &choice);
	column_choice_free(&choice);
	return result;
}

void preamble_free(struct preamble *preamble)
{
	for (size_t i = 0; i < preamble->count; i++)
		sample_free(&preamble->lines[i]);
	sample_free(&preamble->last_comment);
}
