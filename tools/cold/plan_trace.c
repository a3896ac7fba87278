// SPDX-License-Identifier: BSD-3-Clause
/* What readahead fetched and nobody used is left out: with the rest cached, it is never asked for. */
#include "cold/plan.h"
#include "cold/walk.h"
#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/sort.h"
#include "lib/trace.h"

/* Merged whenever it fills up, so a long trace needs memory only for what is distinct. */
struct range_set {
	struct page_range *ranges;
	size_t count, capacity;
};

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

static int by_first_page(const void *one, const void *other)
{
	const struct page_range *a = one, *b = other;

	return COMPARE(a->first, b->first);
}

static void merge_ranges(struct range_set *set)
{
	struct page_range *last = set->ranges;

	if (!set->count)
		return;
	SORT(set->ranges, set->count, by_first_page);
	for (size_t i = 1; i < set->count; i++) {
		if (set->ranges[i].first <= last->end)
			last->end = max(last->end, set->ranges[i].end);
		else
			*++last = set->ranges[i];
	}
	set->count = last + 1 - set->ranges;
}

static void add_range(struct range_set *set, struct page_range range)
{
	if (set->count == set->capacity) {
		merge_ranges(set);
		set->ranges = xgrow(set->ranges, &set->capacity, 2 * set->count + 1, sizeof(range));
	}
	set->ranges[set->count++] = range;
}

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
		add_range(&files->sets[*set - 1].read,
			  pages_of_bytes(event->offset, event->offset + event->bytes));
}

static void plan_file(struct plan *plan, struct traced_file *traced, struct walk *walk)
{
	struct open_file file;
	int result = open_file_by_path(&file, traced->path);

	if (result) {
		walk_pass_over(walk, traced->path, result);
		return;
	}
	merge_ranges(&traced->read);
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
