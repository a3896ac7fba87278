/* SPDX-License-Identifier: BSD-3-Clause */
/* Sorting the arrays that ARRAY_APPEND() grows. */
#ifndef AMP_SORT_H
#define AMP_SORT_H

#include <stdlib.h>

/* -1, 0 or 1, so that "COMPARE(...) ?: COMPARE(...)" breaks ties. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* An empty array may be NULL, which qsort() does not allow. */
#define SORT(array, count, compare) \
	((count) ? qsort(array, count, sizeof(*(array)), compare) : (void)0)

#endif
