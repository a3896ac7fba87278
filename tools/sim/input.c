// SPDX-License-Identifier: BSD-3-Clause
#include "sim/input.h"

#include <inttypes.h>

#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/text.h"
#include "sim/progress.h"

#define REQUEST_BATCH 256
#define BATCHES_PER_PROGRESS 256

static const char *const format_names[FORMATS] = {
	[FORMAT_DETECT] = "auto",
	[FORMAT_AMP] = "amp",
	[FORMAT_LIRS] = "lirs",
	[FORMAT_ARC] = "arc",
	[FORMAT_MSR] = "msr",
	[FORMAT_SPC] = "spc",
	[FORMAT_ORACLE] = "oracleGeneral",
	[FORMAT_CSV] = "csv",
	[FORMAT_ALIBABA] = "alibaba",
	[FORMAT_BLKPARSE] = "blkparse",
	[FORMAT_CLOUDPHYSICS] = "cloudphysics",
	[FORMAT_FIU] = "fiu",
	[FORMAT_TENCENT] = "tencent",
	[FORMAT_BIOSNOOP] = "biosnoop",
	[FORMAT_IOSNOOP] = "iosnoop",
	[FORMAT_FIO] = "fio",
	[FORMAT_FIO_LOG] = "fio-log",
	[FORMAT_TWITTER] = "twitter",
	[FORMAT_LCS] = "lcs",
	[FORMAT_VSCSI] = "vscsi",
};

const char *input_format_name(enum input_format format)
{
	return format_names[format];
}

void input_close(struct input *input)
{
	if (!input)
		return;
	free(input->name);
	input->close(input);
}

char *input_describe(const struct input *input, uint64_t context)
{
	return input->describe ? input->describe(input, context) : NULL;
}

static size_t keep_reads(struct request *requests, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (!requests[i].write)
			requests[kept++] = requests[i];
	return kept;
}

int input_each(struct input *input,
	       int (*take)(void *state, const struct request *requests, size_t count), void *state)
{
	struct request requests[REQUEST_BATCH];
	uint64_t batches = 0, taken = 0;
	ssize_t got;

	while ((got = input->read(input, requests, REQUEST_BATCH)) > 0) {
		size_t count = input->reads_only ? keep_reads(requests, got) : (size_t)got;

		if (take(state, requests, count))
			break;
		taken += count;
		if (batches++ % BATCHES_PER_PROGRESS == 0)
			progress_show("reading", input->total ? input->done : taken, input->total);
	}
	progress_clear();
	if (got)
		return -1;
	if (input->skipped)
		warning("%s: skipped %" PRIu64 " request%s that neither read nor wrote",
			input->name, input->skipped, plural(input->skipped));
	if (!taken)
		return failure("%s: the trace is empty: it holds no %s", input->name,
			       batches ? "reads" : "accesses");
	return 0;
}

static int add_to_workload(void *builder, const struct request *requests, size_t count)
{
	return workload_add(builder, requests, count);
}

struct workload *input_load(struct input *input, bool keep_page_names)
{
	struct workload_builder *builder = workload_begin();

	if (!input_each(input, add_to_workload, builder))
		return workload_finish(builder, keep_page_names);
	workload_abandon(builder);
	return NULL;
}
