// SPDX-License-Identifier: BSD-3-Clause
#include "cold/range_set.h"

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/sort.h"

static int by_first_page(const void *one, const void *other)
{
	const struct page_range *a = one, *b = other;

	return COMPARE(a->first, b->first);
}

void range_set_merge(struct range_set *set)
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

void range_set_add(struct range_set *set, struct page_range range)
{
	if (set->count == set->capacity) {
		range_set_merge(set);
		set->ranges = xgrow(set->ranges, &set->capacity, 2 * set->count + 1, sizeof(range));
	}
	set->ranges[set->count++] = range;
}
