// SPDX-License-Identifier: BSD-3-Clause
/* libCacheSim's formats. An object is one page, and the recorded future is not trusted. */
#include "lib/clock.h"
#include "lib/kernel_compat.h"
#include "sim/formats/records.h"
#include "sim/oracle_record.h"

/* Text reads as a larger place than this. */
#define PLAUSIBLE_PLACES (1LL << 40)
#define LCS_MAGIC 0x123456789abcdef0
#define LCS_HEADER 8192

static enum operation decode_oracle(const unsigned char *bytes, struct request *request)
{
	const struct oracle_record *record = (const void *)bytes;

	/* As in libCacheSim, an object without bytes is no access. */
	*request = (struct request){ .page = record->id,
				     .pages = record->size > 0,
				     .time_ns = record->time * NS_PER_S };
	return OPERATION_READ;
}

const struct record_format *oracle_recognize(const void *start, size_t size, bool asked)
{
	static const struct record_format format = { FORMAT_ORACLE, 0, sizeof(struct oracle_record),
						     decode_oracle };
	const struct oracle_record *records = start;
	bool names_object = asked;

	/* There is no magic number, so the records must make sense. */
	for (size_t i = 0; !asked && i < size / sizeof(*records); i++) {
		int64_t next = records[i].next;

		/* Writers differ in how they say "never" and "unknown". */
		if (next < -2 || (next > PLAUSIBLE_PLACES && next != INT64_MAX))
			return NULL;
		names_object |= records[i].id || records[i].size;
	}
	return names_object ? &format : NULL;
}

/* A trace that knows no operations has the first or the last code. */
static enum operation lcs_operation(unsigned char code)
{
	static const char *const words[] = { "read",	"get",	  "gets",    "set",
					     "add",	"cas",	  "replace", "append",
					     "prepend", "delete", "incr",    "decr",
					     "read",	"write",  "update",  "read" };

	return code < ARRAY_SIZE(words) ? operation_parse(words[code], NOTATION_WORD) :
	       code == U8_MAX		? OPERATION_READ :
					  OPERATION_UNKNOWN;
}

/* The operation follows the size, which has 64 bits from version 3 on. */
static enum operation decode_lcs2(const unsigned char *record, struct request *request)
{
	decode_oracle(record, request);
	return lcs_operation(record[16]);
}

static enum operation decode_lcs3(const unsigned char *record, struct request *request)
{
	decode_oracle(record, request);
	request->pages = get_unaligned_le64(record + 12) > 0;
	return lcs_operation(record[20]);
}

const struct record_format *lcs_recognize(const void *start, size_t size)
{
	static const unsigned char sizes[] = { 24, 28, 36, 40, 44, 52, 68, 100 };
	static struct record_format format = { FORMAT_LCS, LCS_HEADER, 0, NULL };
	uint64_t version;

	if (size < 2 * sizeof(version) || get_unaligned_le64(start) != LCS_MAGIC)
		return NULL;
	version = get_unaligned_le64((const char *)start + sizeof(version));
	format.size = version - 1 < sizeof(sizes) ? sizes[version - 1] : 0;
	format.decode = version == 1 ? decode_oracle : version == 2 ? decode_lcs2 : decode_lcs3;
	return &format;
}
