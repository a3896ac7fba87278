/* SPDX-License-Identifier: BSD-3-Clause */
/* Some pages of a file, gathered in any order. */
#ifndef AMP_COLD_RANGE_SET_H
#define AMP_COLD_RANGE_SET_H

#include <stddef.h>

#include "cold/file.h"

/* Merged whenever it fills up, so it needs memory only for what is distinct. Starts zeroed. */
struct range_set {
	struct page_range *ranges;
	size_t count, capacity;
};

void range_set_add(struct range_set *set, struct page_range range);
/* Leaves the ranges in order and apart. */
void range_set_merge(struct range_set *set);

#endif
