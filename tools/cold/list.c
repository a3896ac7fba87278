// SPDX-License-Identifier: BSD-3-Clause
#include "cold/list.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"

static int compare_paths(const void *one, const void *other)
{
	return strcmp(one, other);
}

void file_list_add(struct file_list *list, const char *path)
{
	char *copy;

	if (!*path || tfind(path, &list->index, compare_paths))
		return;
	copy = xstrdup(path);
	if (!tsearch(copy, &list->index, compare_paths))
		out_of_memory();
	*ARRAY_APPEND(list->paths, list->count, list->capacity) = copy;
}

void file_list_free(struct file_list *list)
{
	tdestroy(list->index, free);
	free(list->paths);
	*list = (struct file_list){ 0 };
}
