// SPDX-License-Identifier: BSD-3-Clause
/* Reads any bytes as a trace, in the format that they suggest and in one that their length picks. */
#include "lib/kernel_compat.h"
#include "sim/formats/open.h"
#include "tests/fuzz/input.h"

#define MAX_REQUESTS 100000

static int check_requests(void *seen, const struct request *requests, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!requests[i].pages || requests[i].pages > WORKLOAD_MAX_PAGES ||
		    requests[i].page + (requests[i].pages - 1) < requests[i].page)
			abort();
	/* A few packed bytes can hold gigabytes. */
	return (*(size_t *)seen += count) > MAX_REQUESTS ? -1 : 0;
}

static void read_all(const char *path, const struct input_options *options)
{
	struct input *input = input_open(path, options);
	size_t seen = 0;

	if (input)
		input_each(input, check_requests, &seen);
	input_close(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct input_options forced[] = {
		{ .format = FORMAT_LIRS },	   { .format = FORMAT_ARC },
		{ .format = FORMAT_MSR },	   { .format = FORMAT_SPC, .reads_only = true },
		{ .format = FORMAT_ORACLE },	   { .format = FORMAT_CSV },
		{ .format = FORMAT_ALIBABA },	   { .format = FORMAT_BLKPARSE },
		{ .format = FORMAT_CLOUDPHYSICS }, { .format = FORMAT_FIU },
		{ .format = FORMAT_TENCENT },	   { .columns = "sector=2,sectors=3,op=none" },
		{ .format = FORMAT_BIOSNOOP },	   { .format = FORMAT_IOSNOOP },
		{ .format = FORMAT_FIO },	   { .format = FORMAT_FIO_LOG },
		{ .format = FORMAT_TWITTER },	   { .format = FORMAT_VSCSI },
		{ .format = FORMAT_LCS },	   { .columns = "read=1,ignore=2" },
		{ .columns = "key=2,context=1" },  { .columns = "offset=where,size=3" },
	};
	const char *path = input_path(data, size);

	read_all(path, &(struct input_options){ 0 });
	read_all(path, &forced[size % ARRAY_SIZE(forced)]);
	return 0;
}
