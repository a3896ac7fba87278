// SPDX-License-Identifier: BSD-3-Clause
/*
 * A shape has a letter for each field:
 *
 *   c  a count          0  zero                     n  one more than in the row above
 *   r  a real number    t  no less than above       m  a count over 1, in decimal
 *   w  an op as a word  d  0, 1 or 2                p  a priority: 0, 1 or hexadecimal
 *   .  anything         *  any further fields
 */
#include "sim/formats/shapes.h"

#include "lib/kernel_compat.h"
#include "sim/formats/operation.h"

static const struct {
	enum input_format format;
	const char *shape;
	bool is_sure;
} shapes[] = {
	{ FORMAT_LIRS, "c", true },
	{ FORMAT_ARC, "cc00", true },
	{ FORMAT_ARC, "cccn", true },
	{ FORMAT_MSR, "r.cwcc.", true },
	{ FORMAT_SPC, "cccwt*", true },
	{ FORMAT_FIU, "rc.ccwcc*", true },
	{ FORMAT_TWITTER, "c.cccwc", true },
	{ FORMAT_FIO_LOG, "ccdccp*", true },
	/* Many traces have such fields, in another order or in other units. */
	{ FORMAT_ALIBABA, "cwccr", false },
	{ FORMAT_SPC, "cccwr*", false },
	{ FORMAT_TENCENT, "cccdc", false },
	{ FORMAT_FIO_LOG, "ccdcc*", false },
	{ FORMAT_ARC, "cccc", false },
};

static bool field_fits(char letter, const char *field, const char *above)
{
	double real, before = 0;
	uint64_t count = 0;
	bool is_count = field_to_count(field, &count), is_hex = !strncasecmp(field, "0x", 2);

	if (above)
		field_to_real(above, &before);
	switch (letter) {
	case '.':
		return true;
	case 'w':
		return operation_parse(field, NOTATION_WORD);
	case 'r':
	case 't':
		return field_to_real(field, &real) && (letter == 'r' || real >= before);
	default:
		return is_count &&
		       (letter == 'c' || (letter == '0' && !count) ||
			(letter == 'd' && count <= 2) ||
			(letter == 'n' && ((double)count == before + 1 || (!above && !count))) ||
			letter == (count <= 1 || is_hex ? 'p' : 'm'));
	}
}

static size_t count_fitting(const struct sample *rows, size_t count, const char *shape)
{
	size_t fitting = 0, length = strcspn(shape, "*");

	for (size_t i = 0; i < count; i++) {
		const struct row *row = &rows[i].row;
		bool fits = shape[length] ? row->count >= length : row->count == length;

		for (size_t at = 0; fits && at < length; at++)
			fits = field_fits(shape[at], row->fields[at],
					  i ? row_field(&rows[i - 1].row, at) : NULL);
		fitting += fits;
	}
	return fitting;
}

/* Rows of numbers alone must also be separated as their publisher does it. */
static bool is_joined_as(enum input_format format, const struct sample *row)
{
	if (format == FORMAT_ARC)
		return isblank(row->separator);
	return format != FORMAT_FIO_LOG || strstr(row->text, ", ");
}

enum input_format format_of_rows(const struct sample *rows, size_t count, bool *is_sure)
{
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		size_t fitting = count_fitting(rows, count, shapes[i].shape);

		*is_sure = shapes[i].is_sure && is_joined_as(shapes[i].format, rows);
		/* A few rows may be bad, and their fault is best named by the right format. */
		if (fitting && count - fitting <= 1 + count / 8)
			return shapes[i].format;
	}
	*is_sure = false;
	return FORMAT_DETECT;
}

bool fio_log_has_offsets(const struct sample *rows, size_t count)
{
	return count_fitting(rows, count, "ccdmcp*") || count_fitting(rows, count, "ccdmm");
}
