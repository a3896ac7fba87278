/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What each partition has done with each of the files that it reads most. */
#ifndef _MM_AMP_FILES_H
#define _MM_AMP_FILES_H

#include "evidence.h"
#include "samples.h"

/* @key, @overrides and @demoting are read without the cache's lock. */
struct amp_file {
	u32 key;
	bool overrides;
	bool demoting;
	u8 weight;	/* against other files that want the entry */
	struct amp_evidence evidence;
};

struct amp_files {
	struct amp_file *table;
	u32 mask;
};

struct amp_file *amp_file_find(const struct amp_files *files, u16 partition, u64 file);
struct amp_file *amp_file_get(struct amp_files *files, u16 partition, u64 file);
struct amp_file *amp_file_by_id(const struct amp_files *files, u16 id);

static inline u16 amp_file_id(const struct amp_file *file)
{
	return file->key;
}

#endif /* _MM_AMP_FILES_H */
