// SPDX-License-Identifier: BSD-3-Clause
#include "sim/ranking.h"

#include <stdlib.h>

#include "lib/alloc.h"
#include "lib/sort.h"

struct ranking {
	const uint64_t *values;
	int direction;
};

static int compare(const void *left, const void *right, void *argument)
{
	const struct ranking *ranking = argument;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;
	int order = COMPARE(ranking->values[a], ranking->values[b]);

	return order ? order * ranking->direction : COMPARE(a, b);
}

static size_t *rank(struct ranking ranking, size_t count)
{
	size_t *order = xcalloc(count, sizeof(*order));

	for (size_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), compare, &ranking);
	return order;
}

size_t *rank_rising(const uint64_t *values, size_t count)
{
	return rank((struct ranking){ values, 1 }, count);
}

size_t *rank_falling(const uint64_t *values, size_t count)
{
	return rank((struct ranking){ values, -1 }, count);
}
