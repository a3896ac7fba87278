// SPDX-License-Identifier: BSD-3-Clause
#include "sim/formats/row.h"

#include <math.h>

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/text.h"
#include "lib/units.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define MAX_REAL_LENGTH 63

static const char separators[] = "\t;,|";

void row_free(struct row *row)
{
	free(row->fields);
}

/* The one that the line has most of outside quotes; else ROW_BLANKS. */
static char row_separator(const char *line)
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

char *last_word(char *text)
{
	char *word = text + strlen(text);

	while (word > text && word[-1] != ' ' && word[-1] != '\t')
		word--;
	return word;
}

void row_split_around(struct row *row, char *line, size_t wide, size_t count)
{
	row->fields = xgrow(row->fields, &row->capacity, count, sizeof(*row->fields));
	row->count = count;
	for (size_t i = 0; i + 1 < wide; i++)
		row->fields[i] = text_next_word(&line) ?: line;
	for (line = text_trim(line); count > wide; line = text_trim(line)) {
		char *word = row->fields[--count] = last_word(line);

		if (word == line)
			line += strlen(line);
		else
			word[-1] = '\0';
	}
	row->fields[wide - 1] = line;
}

struct sample sample_take(const char *line, uint64_t number)
{
	struct sample sample = { xstrdup(line), xstrdup(line), number, row_separator(line), { 0 } };

	row_split(&sample.row, sample.cut, sample.separator);
	return sample;
}

void sample_free(struct sample *sample)
{
	row_free(&sample->row);
	free(sample->text);
	free(sample->cut);
}

int skip_filler(const struct lines *lines, const char *line, char separator, size_t width)
{
	struct sample rest;
	const char *after;
	bool may_be_row;

	if (likely(isalnum((unsigned char)*line)))
		return 0;
	line += strspn(line, " \t\f" NO_BREAK_SPACE);
	if (*line != '#' && *line != '*' && strncmp(line, "//", 2))
		return !strncmp(line, "```", 3) || !line[strspn(line, " \t,;|\"")];
	after = line + strspn(line, "#*/");
	if (!*after || *after == ' ')
		return 1;
	rest = sample_take(after, 0);
	may_be_row = rest.separator == separator && rest.row.count == width;
	sample_free(&rest);
	if (may_be_row)
		return lines_failure(
			lines,
			"'%.60s' may be a comment or a row; put a blank after a comment's mark, or quotes around a field",
			line);
	return 1;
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
