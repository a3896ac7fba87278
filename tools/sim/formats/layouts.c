// SPDX-License-Identifier: BSD-3-Clause
#include "sim/formats/layouts.h"

#include "lib/kernel_compat.h"
#include "sim/formats/blkparse.h"

#define ANY_MORE SIZE_MAX
/* Tencent recorded the first ten days of October 2018; this is a day more on either side. */
#define TENCENT_FROM_S 1538236800
#define TENCENT_UNTIL_S 1539302400
/* 2001, in microseconds: no latency or sequence number is as large. */
#define ALIBABA_FROM_US 1e15

/* clang-format off */
static const struct layout layouts[FORMATS] = {
	[FORMAT_LIRS] = {
		FORMAT_LIRS, { [ROLE_PAGE] = 1 },
		.min_fields = 1, .max_fields = 1,
	},
	[FORMAT_ARC] = {
		FORMAT_ARC, { [ROLE_PAGE] = 1, [ROLE_PAGES] = 2 },
		.min_fields = 2, .max_fields = 4, .page_size = SECTOR_SIZE,
	},
	[FORMAT_MSR] = {
		FORMAT_MSR, { [ROLE_TIME] = 1, [ROLE_HOST] = 2, [ROLE_VOLUME] = 3, [ROLE_OP] = 4,
			      [ROLE_OFFSET] = 5, [ROLE_SIZE] = 6 },
		.min_fields = 6, .max_fields = 7, .time_unit_ns = 100,
	},
	[FORMAT_SPC] = {
		FORMAT_SPC, { [ROLE_VOLUME] = 1, [ROLE_SECTOR] = 2, [ROLE_SIZE] = 3, [ROLE_OP] = 4,
			      [ROLE_TIME] = 5 },
		.min_fields = 5, .max_fields = ANY_MORE, .time_unit_ns = 1e9,
	},
	[FORMAT_ALIBABA] = {
		FORMAT_ALIBABA, { [ROLE_VOLUME] = 1, [ROLE_OP] = 2, [ROLE_OFFSET] = 3,
				  [ROLE_SIZE] = 4, [ROLE_TIME] = 5 },
		.min_fields = 5, .max_fields = 5, .time_unit_ns = 1e3, .numbers_disks = true,
	},
	[FORMAT_BLKPARSE] = {
		FORMAT_BLKPARSE, { [ROLE_VOLUME] = 1 + BLKPARSE_DEVICE,
				   [ROLE_TIME] = 1 + BLKPARSE_TIME, [ROLE_PID] = 1 + BLKPARSE_PID,
				   [ROLE_OP] = 1 + BLKPARSE_RWBS,
				   [ROLE_SECTOR] = 1 + BLKPARSE_SECTOR,
				   [ROLE_SECTORS] = 1 + BLKPARSE_SECTORS },
		.min_fields = 1 + BLKPARSE_SECTORS, .max_fields = ANY_MORE, .time_unit_ns = 1e9,
		.notations = NOTATION_RWBS,
	},
	[FORMAT_CLOUDPHYSICS] = {
		FORMAT_CLOUDPHYSICS, { [ROLE_TIME] = 2, [ROLE_OP] = 3, [ROLE_SIZE] = 4,
				       [ROLE_SECTOR] = 5 },
		.min_fields = 5, .max_fields = 5, .time_unit_ns = 1e9, .notations = NOTATION_SCSI,
	},
	/* The major and the minor number together name the disk. */
	[FORMAT_FIU] = {
		FORMAT_FIU, { [ROLE_TIME] = 1, [ROLE_PID] = 2, [ROLE_SECTOR] = 4,
			      [ROLE_SECTORS] = 5, [ROLE_OP] = 6, [ROLE_HOST] = 7,
			      [ROLE_VOLUME] = 8 },
		.min_fields = 8, .max_fields = ANY_MORE, .time_unit_ns = 1, .numbers_disks = true,
	},
	[FORMAT_TENCENT] = {
		FORMAT_TENCENT, { [ROLE_TIME] = 1, [ROLE_SECTOR] = 2, [ROLE_SECTORS] = 3,
				  [ROLE_OP] = 4, [ROLE_VOLUME] = 5 },
		.min_fields = 5, .max_fields = 5, .time_unit_ns = 1e9, .notations = NOTATION_DIGIT,
		.numbers_disks = true,
	},
};
/* clang-format on */

const struct layout *layout_of_format(enum input_format format)
{
	return layouts[format].format ? &layouts[format] : NULL;
}

static bool transfers(const char *field, enum notation notation)
{
	enum operation operation = operation_parse(field, notation);

	return operation == OPERATION_READ || operation == OPERATION_WRITE;
}

/*
 * A letter a field: c for a count, r for a real number, . for anything, and for
 * an operation w as a word and d as a digit.
 */
static bool starts_like(const struct row *row, const char *shape)
{
	for (size_t i = 0; shape[i]; i++) {
		const char *field = row_field(row, i);
		uint64_t count;
		double real;

		if ((shape[i] == 'c' && !field_to_count(field, &count)) ||
		    (shape[i] == 'r' && !field_to_real(field, &real)) ||
		    (shape[i] == 'w' && !transfers(field, NOTATION_WORD)) ||
		    (shape[i] == 'd' && !transfers(field, NOTATION_DIGIT)))
			return false;
	}
	return true;
}

static bool looks_like(const struct row *row, const char *shape)
{
	return row->count == strlen(shape) && starts_like(row, shape);
}

static bool is_between(const char *field, double low, double high)
{
	double value;

	return field_to_real(field, &value) && value >= low && value < high;
}

const struct layout *layout_of_row(const struct row *row, char separator)
{
	if (looks_like(row, "c"))
		return &layouts[FORMAT_LIRS];
	/* With commas, four numbers are as likely to be a time, an object and two more. */
	if (isblank(separator) && looks_like(row, "cccc"))
		return &layouts[FORMAT_ARC];
	if (looks_like(row, "r.cwcc."))
		return &layouts[FORMAT_MSR];
	if (starts_like(row, "cccwr"))
		return &layouts[FORMAT_SPC];
	if (starts_like(row, "rc.ccwcc"))
		return &layouts[FORMAT_FIU];
	/* Many traces have five such fields, in other units. Only the time tells these two. */
	if (looks_like(row, "cwccr") && is_between(row->fields[4], ALIBABA_FROM_US, 1e16))
		return &layouts[FORMAT_ALIBABA];
	if (looks_like(row, "cccdc") && is_between(row->fields[0], TENCENT_FROM_S, TENCENT_UNTIL_S))
		return &layouts[FORMAT_TENCENT];
	return NULL;
}

const struct layout *layout_of_header(const struct row *header)
{
	static const char *const tencent[] = { "Timestamp", "Offset", "Size", "IOType",
					       "VolumeID" };

	if (header->count != ARRAY_SIZE(tencent))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(tencent); i++)
		if (!same_heading(header->fields[i], tencent[i]))
			return NULL;
	return &layouts[FORMAT_TENCENT];
}
