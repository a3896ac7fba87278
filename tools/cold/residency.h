/* SPDX-License-Identifier: BSD-3-Clause */
/* Which pages of a file are in the page cache. Looking changes nothing. */
#ifndef AMP_COLD_RESIDENCY_H
#define AMP_COLD_RESIDENCY_H

#include "cold/file.h"

struct residency {
	bool known; /* the kernel tells only those who own the file or may write to it */
	bool dirty_known; /* only cachestat() tells */
	uint64_t resident, dirty, writeback; /* in pages; 0 unless known */
};

typedef void range_visitor(struct page_range range, void *data);

struct residency residency_count(const struct open_file *file, struct page_range range);
/* Visits each longest run of resident pages, in order. Returns whether they are known. */
bool residency_ranges(const struct open_file *file, struct page_range range, range_visitor *visit,
		      void *data);

#endif
