// SPDX-License-Identifier: BSD-3-Clause
/* What readahead fetched and nobody used is left out: with the rest cached, it is never asked for. */
#include "cold/plan.h"
#include "cold/range_set.h"
#include "cold/walk.h"
#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/trace.h"

/* A trace may know one file under several numbers and names. */
struct traced_files {
	struct trace *trace;
	struct walk *walk;
	struct map set_by_file; /* 1 + an index into @sets, or 0 for a file that is passed over */
	struct map set_by_inode;
	struct traced_file {
		const char *path;
		struct range_set read;
	} * sets;
	size_t count, capacity;
};

/* Returns 1 + the index of the file's set, or 0. */
static uint64_t introduce(struct traced_files *files, const char *path)
{
	struct stat status;
	uint64_t *set;

	if (!path || path[0] != '/' || stat(path, &status)) {
		walk_pass_over(files->walk, path, path && path[0] == '/' ? -errno : -ENOENT);
		return 0;
	}
	set = map_insert(&files->set_by_inode, hash_u64(status.st_dev) ^ status.st_ino, NULL);
	if (!*set) {
		ARRAY_APPEND(files->sets, files->count, files->capacity)->path = path;
		*set = files->count;
	}
	return *set;
}

static void take_event(struct traced_files *files, const struct trace_event *event)
{
	uint64_t *set;
	bool added;

	if (!trace_is_access(event) || event->kind == TRACE_WRITE)
		return;
	set = map_insert(&files->set_by_file, event->file, &added);
	if (added)
		*set = introduce(files, trace_file_path(files->trace, event->file));
	if (*set)
		range_set_add(&files->sets[*set - 1].read,
			      pages_of_bytes(event->offset, event->offset + event->bytes));
}

static void plan_file(struct plan *plan, struct traced_file *traced, struct walk *walk)
{
	struct open_file file;
	int result = open_file_or_device(&file, traced->path);

	if (result) {
		walk_pass_over(walk, traced->path, result);
		return;
	}
	range_set_merge(&traced->read);
	plan_add_ranges(plan, &file, traced->read.ranges, traced->read.count);
	open_file_close(&file);
}

int plan_add_trace(struct plan *plan, const char *path, struct walk *walk)
{
	struct traced_files files = { .trace = trace_open(path), .walk = walk };
	struct trace_event event;
	int result;

	if (!files.trace)
		return -1;
	while ((result = trace_next(files.trace, &event)) > 0)
		take_event(&files, &event);
	for (size_t i = 0; i < files.count; i++) {
		if (!result)
			plan_file(plan, &files.sets[i], walk);
		free(files.sets[i].read.ranges);
	}
	free(files.sets);
	map_free(&files.set_by_file);
	map_free(&files.set_by_inode);
	trace_close(files.trace);
	return result;
}
