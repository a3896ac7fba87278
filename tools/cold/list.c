// SPDX-License-Identifier: BSD-3-Clause
#include "cold/list.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"

static int compare_paths(const void *one, const void *other)
{
	const struct listed_file *a = one, *b = other;

	return strcmp(a->path, b->path);
}

struct listed_file *file_list_entry(struct file_list *list, const char *path)
{
	struct listed_file key = { .path = (char *)path }, *file;
	struct listed_file **found = tfind(&key, &list->index, compare_paths);

	if (found)
		return *found;
	file = xcalloc(1, sizeof(*file));
	file->path = xstrdup(path);
	if (!tsearch(file, &list->index, compare_paths))
		out_of_memory();
	list->files =
		xgrow(list->files, &list->capacity, list->count + 1, sizeof(struct listed_file *));
	list->files[list->count++] = file;
	return file;
}

void file_list_add(struct file_list *list, const char *path)
{
	if (*path)
		file_list_entry(list, path)->is_whole = true;
}

void file_list_absorb(struct file_list *list, struct file_list *other)
{
	for (size_t i = 0; i < other->count; i++) {
		const struct listed_file *from = other->files[i];
		struct listed_file *to = file_list_entry(list, from->path);

		to->is_whole |= from->is_whole;
		to->is_named |= from->is_named;
		for (size_t part = 0; part < from->parts.count; part++)
			range_set_add(&to->parts, from->parts.ranges[part]);
		range_set_merge(&to->parts);
	}
	file_list_free(other);
}

static void free_entry(void *entry)
{
	struct listed_file *file = entry;

	free(file->path);
	free(file->parts.ranges);
	free(file);
}

void file_list_free(struct file_list *list)
{
	tdestroy(list->index, free_entry);
	free(list->files);
	*list = (struct file_list){ 0 };
}
