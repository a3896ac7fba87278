// SPDX-License-Identifier: BSD-3-Clause
#include "sim/formats/row.h"

#include <math.h>

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/units.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define MAX_REAL_LENGTH 63

static const char separators[] = "\t;,|";

void row_free(struct row *row)
{
	free(row->fields);
}

char row_separator(const char *line)
{
	size_t counts[sizeof(separators)] = { 0 }, most = 0;
	bool quoted = false;

	for (; *line; line++) {
		const char *separator = strchr(separators, *line);

		quoted ^= *line == '"';
		if (separator && !quoted)
			counts[separator - separators]++;
	}
	for (size_t i = 1; separators[i]; i++)
		if (counts[i] > counts[most])
			most = i;
	return counts[most] ? separators[most] : ROW_BLANKS;
}

/* The length of the padding character at @text, or 0. */
static inline size_t padding(const char *text, char separator)
{
	if (*text == ' ' || (*text == '\t' && separator != '\t'))
		return 1;
	return text[0] == NO_BREAK_SPACE[0] && text[1] == NO_BREAK_SPACE[1] ? 2 : 0;
}

/* Copies what the quotes at *@in hold to *@out, and advances both. */
static bool unquote(char **in, char **out)
{
	for (++*in; **in; *(*out)++ = *(*in)++)
		if (**in == '"' && *++*in != '"')
			return true;
	return false;
}

bool row_split(struct row *row, char *line, char separator)
{
	size_t filled = 0;

	row->count = 0;
	for (bool more = true; more; line++) {
		char *out, *end;

		while (padding(line, separator))
			line += padding(line, separator);
		if (separator == ROW_BLANKS && *line == '#')
			break;
		if (row->count == row->capacity)
			row->fields = xgrow(row->fields, &row->capacity, row->count + 1,
					    sizeof(*row->fields));
		row->fields[row->count++] = out = line;
		if (*line == '"' && !unquote(&line, &out))
			return false;
		for (end = out; *line && *line != separator;) {
			size_t pad = padding(line, separator);

			if (pad && separator == ROW_BLANKS) {
				line += pad - 1;
				break;
			}
			if (pad == 2)
				*out++ = *line++;
			*out++ = *line++;
			end = pad ? end : out;
		}
		more = *line;
		*end = '\0';
		if (end > row->fields[row->count - 1])
			filled = row->count;
	}
	row->count = filled;
	return true;
}

/* A spreadsheet's failed formula starts like a comment, but stands in a row that is bad. */
static bool is_cell_error(const char *text)
{
	static const char *const errors[] = { "#DIV/0!", "#N/A",  "#NAME?", "#NULL!",
					      "#NUM!",	 "#REF!", "#VALUE!" };

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (!strncmp(text, errors[i], strlen(errors[i])))
			return true;
	return false;
}

bool line_is_filler(const char *line)
{
	if (likely(isdigit((unsigned char)*line)))
		return false;
	line += strspn(line, " \t\f" NO_BREAK_SPACE);
	if (*line == '#')
		return !is_cell_error(line);
	if (*line == '*' || !strncmp(line, "//", 2) || !strncmp(line, "```", 3))
		return true;
	return !line[strspn(line, " \t,;|\"")];
}

/* "1.6384E+04" gives every digit, and R writes "1e+05" only for that very number. */
static bool scientific_to_count(const char *field, uint64_t *count)
{
	size_t decimals = field[1] == '.' ? strspn(field + 2, "0123456789") : 0;
	char *end;
	double value = strtod(field, &end);

	if (*end || !strpbrk(field, "eE") || value > 0x1p53 || value != floor(value))
		return false;
	*count = (uint64_t)value;
	return field[1] != '.' || value < pow(10, (double)decimals + 1);
}

bool field_to_count(const char *field, uint64_t *count)
{
	const char *digits = field + (*field == '+'), *end = digits;
	uint64_t value = 0;

	if (digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X'))
		return parse_context(digits, count);
	for (; *end >= '0' && *end <= '9'; end++)
		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, *end - '0', &value))
			return false;
	*count = value;
	if (end == digits)
		return false;
	/* Three zeroes may be a thousand. */
	if (!*end || ((*end == '.' || *end == ',') && strlen(end + 1) != 3 &&
		      !end[1 + strspn(end + 1, "0")]))
		return true;
	return end == digits + 1 && scientific_to_count(digits, count);
}

bool field_to_real(const char *field, double *real)
{
	char copy[MAX_REAL_LENGTH + 1], *end;
	size_t length = strlen(field);
	uint64_t whole;

	if (field_to_count(field, &whole)) {
		*real = (double)whole;
		return true;
	}
	if (!length || length > MAX_REAL_LENGTH)
		return false;
	memcpy(copy, field, length + 1);
	end = strchr(copy, ',');
	if (end)
		*end = '.';
	*real = strtod(copy, &end);
	return !*end && isfinite(*real);
}
