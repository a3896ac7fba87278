// SPDX-License-Identifier: BSD-3-Clause
#include "tests/support/recording.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "trace/header.h"

static struct trace_writer *writer;
static uint64_t now;
static char *folder, *name;

void recording_start(void)
{
	static const char *const paths[] = {
		"/f0", "/f1", "/f2", "/f3", "/f4", "/f5", "/f6", "/f0"
	};

	folder = xasprintf("%s/amp-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	assert_non_null(mkdtemp(folder));
	name = xasprintf("%s/t", folder);
	writer = trace_create(name, AMP_EVENTS_CACHE | AMP_EVENTS_WRITEBACK | AMP_EVENTS_FDS);
	assert_non_null(writer);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		trace_add_file(writer, paths[i]);
	trace_name_process(writer, 1, "one");
	trace_name_process(writer, 2, "two");
	now = 0;
}

void recording_wait(uint64_t ns)
{
	now += ns;
}

void recording_add(struct trace_event event)
{
	event.time_ns = now;
	event.pid = event.pid ?: 1;
	event.tid = event.tid ?: event.pid;
	assert_int_equal(trace_write(writer, &event), 0);
}

struct trace *recording_finish(void)
{
	static const char *const suffixes[] = { ".dat", ".bt", ".files" };
	struct trace *trace;

	trace_progress(writer, now, 0);
	assert_int_equal(trace_finish(writer), 0);
	trace = trace_open(name);
	assert_non_null(trace);
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *member = trace_member(name, suffixes[i]);

		unlink(member);
		free(member);
	}
	rmdir(folder);
	free(folder);
	free(name);
	return trace;
}
