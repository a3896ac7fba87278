// SPDX-License-Identifier: BSD-3-Clause
#include "analysis/source.h"

#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/output.h"
#include "trace/header.h"

struct trace *source_open(const char *path, unsigned int classes)
{
	static const char *const names[] = AMP_EVENTS_NAMES;
	struct trace *trace = trace_open(path);
	unsigned int missing = trace ? classes & ~trace_classes(trace) : 0;

	if (!missing)
		return trace;
	failure("%s was recorded without '%s' events; 'amp trace ... -- COMMAND' records them%s",
		path, names[__builtin_ctz(missing)],
		missing & AMP_EVENTS_CACHE ? "" : " on the patched kernel");
	trace_close(trace);
	return NULL;
}

bool source_is_output(const char *path, const char *output)
{
	static const char *const suffixes[] = { ".dat", ".bt", ".files" };
	bool found = output_replaces(output, path);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *member = trace_member(path, suffixes[i]);

		found |= output_replaces(output, member);
		free(member);
	}
	if (found)
		failure("%s is part of the trace; choose another name for the output", output);
	return found;
}
