// SPDX-License-Identifier: BSD-3-Clause
/* Discovery through AMP's tracer, which follows descendants into any namespace. */
#include <inttypes.h>
#include <unistd.h>

#include "cold/discovery.h"
#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/map.h"
#include "lib/text.h"
#include "trace/kernel.h"
#include "trace/merge.h"

#define BUFFER_BYTES (16L << 20)
#define LEAST_BYTES_A_CPU (256L << 10)

struct tracing {
	struct discovery discovery;
	struct merge merge;
	bool executed, ended;
	struct map name_by_file; /* an index into @names, until the file is used */
	char **names;
	size_t count, capacity;
	u8 buffer[256 << 10];
};

static bool is_use(const struct tracing *tracing, unsigned int kind)
{
	/* Up to the first exec, the faults are on amp's own code. */
	if (kind == AMP_RECORD_FAULT)
		return tracing->executed;
	/* A write without an open goes to amp's own output. */
	return kind == AMP_RECORD_READ || kind == AMP_RECORD_SPLICE || kind == AMP_RECORD_OPEN ||
	       kind == AMP_RECORD_EXEC;
}

static int take_record(void *data, const struct merged_record *merged)
{
	struct tracing *tracing = data;
	const u64 *field = merged->record->field;
	const uint64_t *name;

	tracing->executed |= merged->kind == AMP_RECORD_EXEC;
	if (merged->kind == AMP_RECORD_PATH) {
		*map_insert(&tracing->name_by_file, field[AMP_FIELD_FILE], NULL) = tracing->count;
		*ARRAY_APPEND(tracing->names, tracing->count, tracing->capacity) =
			xstrndup((const char *)merged->payload, field[AMP_FIELD_PAYLOAD]);
	} else if (is_use(tracing, merged->kind) &&
		   (name = map_find(&tracing->name_by_file, field[AMP_FIELD_FILE]))) {
		file_list_add(&tracing->discovery.files, tracing->names[*name]);
		free(tracing->names[*name]);
		map_remove(&tracing->name_by_file, field[AMP_FIELD_FILE]);
	}
	return 0;
}

static int follow(struct discovery *discovery, pid_t pid)
{
	long size = max(BUFFER_BYTES, LEAST_BYTES_A_CPU * sysconf(_SC_NPROCESSORS_CONF));

	return tracectl_send(discovery->fd, "size %ld\nevents cache fds\npid %d\nstart", size, pid);
}

static int take_one_read(struct tracing *tracing)
{
	ssize_t size = read(tracing->discovery.fd, tracing->buffer, sizeof(tracing->buffer));

	if (size < 0)
		return failure("cannot read %s: %s", TRACECTL_PATH, strerror(errno));
	tracing->ended = !size;
	return merge_feed(&tracing->merge, tracing->buffer, size);
}

static int collect(struct discovery *discovery)
{
	struct tracing *tracing = (struct tracing *)discovery;

	if (take_one_read(tracing))
		return -1;
	return tracing->ended ? failure("somebody stopped the tracer during the run") : 0;
}

static int finish(struct discovery *discovery)
{
	struct tracing *tracing = (struct tracing *)discovery;
	int result = tracectl_send(discovery->fd, "stop");

	while (!result && !tracing->ended)
		result = take_one_read(tracing);
	if (tracing->merge.dropped)
		warning("the tracer dropped %" PRIu64
			" event%s, so files may be missing; try --discover fanotify",
			tracing->merge.dropped, plural(tracing->merge.dropped));
	return result;
}

struct discovery *tracer_discovery(void)
{
	struct tracing *tracing;
	int fd = tracectl_open();

	if (fd < 0)
		return NULL;
	tracing = xcalloc(1, sizeof(*tracing));
	tracing->discovery = (struct discovery){ .method = DISCOVERY_TRACER,
						 .fd = fd,
						 .follow = follow,
						 .collect = collect,
						 .finish = finish };
	tracing->merge = (struct merge){ .deliver = take_record, .data = tracing };
	return &tracing->discovery;
}
