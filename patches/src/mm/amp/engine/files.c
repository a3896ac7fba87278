// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* A cache's table of files. Only large files ever matter, so small ones must not flush it. */
#include "../portable.h"
#include "files.h"

#define MAX_WEIGHT	15

static u32 file_key(u16 partition, u64 file)
{
	return amp_mix(file, partition) >> 32;
}

struct amp_file *amp_file_find(const struct amp_files *files, u16 partition, u64 file)
{
	u32 key = file_key(partition, file);
	struct amp_file *entry = &files->table[key & files->mask];

	return READ_ONCE(entry->key) == key ? entry : NULL;
}

/* Returns NULL while a file that is fetched from more often has the entry. */
struct amp_file *amp_file_get(struct amp_files *files, u16 partition, u64 file)
{
	u32 key = file_key(partition, file);
	struct amp_file *entry = &files->table[key & files->mask];

	if (entry->key != key) {
		entry->weight /= 2;
		if (entry->weight)
			return NULL;
		WRITE_ONCE(entry->overrides, false);
		WRITE_ONCE(entry->key, key);
		memset(&entry->evidence, 0, sizeof(entry->evidence));
	}
	if (entry->weight < MAX_WEIGHT)
		entry->weight++;
	return entry;
}

struct amp_file *amp_file_by_id(const struct amp_files *files, u16 id)
{
	struct amp_file *entry = &files->table[id & files->mask];

	return amp_file_id(entry) == id ? entry : NULL;
}
