/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds a process that maps given pages of a file, among those that the caller may see. */
#ifndef AMP_COLD_MAPPERS_H
#define AMP_COLD_MAPPERS_H

#include <sys/types.h>

#include "cold/file.h"
#include "lib/map.h"

/* A snapshot, taken at the first question. Starts zeroed. */
struct mappers {
	bool taken;
	struct file_mapping *mappings;
	size_t count, capacity;
	struct map last_by_inode; /* 1 + an index into @mappings */
};

/* Returns 0 if there is none, and this process only if there is no other. */
pid_t mappers_find(struct mappers *mappers, const struct open_file *file, struct page_range range);
void mappers_free(struct mappers *mappers);

#endif
