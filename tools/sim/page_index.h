/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Numbers pages in order of first use. Reading a trace is mostly waiting for
 * this table, so it takes whole batches and overlaps their cache misses.
 */
#ifndef AMP_SIM_PAGE_INDEX_H
#define AMP_SIM_PAGE_INDEX_H

#include <stddef.h>
#include <stdint.h>

#define PAGE_INDEX_MAX (1U << 30)

struct page_name {
	uint64_t index; /* within the file */
	uint32_t file;
};

struct page_index {
	struct page_slot *slots;
	unsigned int bits; /* there are 2^bits slots */
	uint32_t pages;
};

void page_index_init(struct page_index *index);
void page_index_destroy(struct page_index *index);
void page_index_number(struct page_index *index, const struct page_name *names, size_t count,
		       uint32_t *numbers);
/* Reports a failure and returns -1 once there are too many pages. */
int page_index_check(const struct page_index *index);
/* Returns the name of each page, by number, to be freed. */
struct page_name *page_index_names(const struct page_index *index);

#endif
