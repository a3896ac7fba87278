// SPDX-License-Identifier: BSD-3-Clause
#include "sim/formats/layouts.h"

#include "lib/kernel_compat.h"
#include "sim/formats/blkparse.h"

#define ANY_MORE SIZE_MAX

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
	[FORMAT_TWITTER] = {
		FORMAT_TWITTER, { [ROLE_TIME] = 1, [ROLE_KEY] = 2, [ROLE_OP] = 6 },
		.min_fields = 7, .max_fields = 7, .time_unit_ns = 1e9,
	},
	[FORMAT_FIO_LOG] = {
		FORMAT_FIO_LOG, { [ROLE_TIME] = 1, [ROLE_OP] = 3, [ROLE_SIZE] = 4,
				  [ROLE_OFFSET] = 5 },
		.min_fields = 5, .max_fields = 7, .time_unit_ns = 1e6,
		.notations = NOTATION_DIGIT | NOTATION_TWO_TRIMS,
	},
	/* These two as their tools print them by default, for rows that have lost their header. */
	[FORMAT_BIOSNOOP] = {
		FORMAT_BIOSNOOP, { [ROLE_TIME] = 1, [ROLE_PID] = 3, [ROLE_VOLUME] = 4,
				   [ROLE_OP] = 5, [ROLE_SECTOR] = 6, [ROLE_SIZE] = 7 },
		.max_fields = 8, .wide = 2, .time_unit_ns = 1e9, .notations = NOTATION_RWBS,
	},
	[FORMAT_IOSNOOP] = {
		FORMAT_IOSNOOP, { [ROLE_PID] = 2, [ROLE_OP] = 3, [ROLE_VOLUME] = 4,
				  [ROLE_SECTOR] = 5, [ROLE_SIZE] = 6 },
		.max_fields = 7, .wide = 1, .notations = NOTATION_RWBS,
	},
};

static const struct dialect dialects[] = {
	{ FORMAT_TENCENT, { "Timestamp", "Offset", "Size", "IOType", "VolumeID" },
	  { [ROLE_TIME] = "Timestamp", [ROLE_SECTOR] = "Offset", [ROLE_SECTORS] = "Size" },
	  .time_unit_ns = 1e9, .notations = NOTATION_DIGIT },
	{ FORMAT_BIOSNOOP, { "COMM", "DISK", "T", "SECTOR", "BYTES" },
	  { [ROLE_TIME] = "TIME(s)", [ROLE_OP] = "T" }, { "P" },
	  .wide = "COMM", .time_unit_ns = 1e9, .notations = NOTATION_RWBS },
	{ FORMAT_IOSNOOP, { "COMM", "TYPE", "DEV", "BLOCK", "BYTES" },
	  { [ROLE_TIME] = "STARTs", [ROLE_SECTOR] = "BLOCK" }, { "ENDs" },
	  .wide = "COMM", .time_unit_ns = 1e9, .notations = NOTATION_RWBS },
	/* Meta's. As in CacheLib, a block's shards are apart, and all hosts share one cache. */
	{ FORMAT_CSV, { "block_id", "io_offset", "io_size", "op_name" },
	  { [ROLE_TIME] = "op_time", [ROLE_FILE] = "block_id", [ROLE_VOLUME] = "rs_shard_id" },
	  { "block_id_size", "host_name", "user_name", "user_namespace" }, .time_unit_ns = 1e9 },
	{ FORMAT_CSV, { "op_time", "key", "op_count" }, { [ROLE_TIME] = "op_time" },
	  .time_unit_ns = 1e9 },
	/* That of amp convert, whose id only numbers the pages. */
	{ FORMAT_CSV, { "time_ns", "id", "file", "page" }, .ignored = { "id" }, .time_unit_ns = 1 },
	{ FORMAT_CSV, .time_unit_ns = 1, .notations = NOTATION_SCSI },
};
/* clang-format on */

const struct layout *layout_of_format(enum input_format format)
{
	return layouts[format].format ? &layouts[format] : NULL;
}

const struct dialect *dialect_of_header(const struct row *header)
{
	for (const struct dialect *dialect = dialects;; dialect++) {
		const char *const *heading = dialect->signature;

		while (*heading && find_heading(header, *heading))
			heading++;
		if (!*heading)
			return dialect;
	}
}
