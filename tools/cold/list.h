/* SPDX-License-Identifier: BSD-3-Clause */
/* A list of files in memory. */
#ifndef AMP_COLD_LIST_H
#define AMP_COLD_LIST_H

#include <stddef.h>

/* Paths in order of first mention, each once. A zeroed list is empty. */
struct file_list {
	char **paths;
	size_t count;
	/* Private. */
	size_t capacity;
	void *index;
};

void file_list_add(struct file_list *list, const char *path);
void file_list_free(struct file_list *list);

#endif
