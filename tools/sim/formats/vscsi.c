// SPDX-License-Identifier: BSD-3-Clause
/* The traces of VMware's vscsiStats, in which CloudPhysics recorded its disks. */
#include "lib/kernel_compat.h"
#include "lib/trace.h"
#include "sim/formats/records.h"

#define SECTORS_PER_PAGE (TRACE_PAGE_SIZE / 512)

/* The versions differ in where the opcode and the length lie. The version follows the opcode. */
static enum operation decode(const unsigned char *record, struct request *request,
			     unsigned int version, size_t opcode_at, size_t length_at)
{
	uint64_t length = get_unaligned_le32(record + length_at),
		 sector = get_unaligned_le64(record + 16);

	*request = (struct request){
		.page = sector / SECTORS_PER_PAGE,
		.pages = length ? DIV_ROUND_UP(sector % SECTORS_PER_PAGE * 512 + length,
					       TRACE_PAGE_SIZE) :
				  0,
		.time_ns = get_unaligned_le64(record + 24) * 1000,
	};
	if (record[opcode_at + 3] != version)
		return OPERATION_UNKNOWN;
	return operation_of_opcode(get_unaligned_le16(record + opcode_at));
}

static enum operation decode1(const unsigned char *record, struct request *request)
{
	return decode(record, request, 1, 12, 4);
}

static enum operation decode2(const unsigned char *record, struct request *request)
{
	return decode(record, request, 2, 0, 8);
}

const struct record_format *vscsi_recognize(const void *start, size_t size, bool asked)
{
	static const struct record_format formats[] = {
		{ FORMAT_VSCSI, 0, 32, decode1 },
		{ FORMAT_VSCSI, 0, 40, decode2 },
	};

	for (const struct record_format *format = formats; format < formats + ARRAY_SIZE(formats);
	     format++) {
		size_t count = size / format->size, good = 0;
		struct request request;

		for (size_t i = 0; i < count; i++)
			good += format->decode((const unsigned char *)start + i * format->size,
					       &request) != OPERATION_UNKNOWN;
		if (good >= (asked ? 1 : 2) && 4 * good > 3 * count)
			return format;
	}
	return NULL;
}
