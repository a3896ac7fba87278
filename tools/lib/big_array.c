// SPDX-License-Identifier: BSD-3-Clause
#include "lib/big_array.h"

#include <stdint.h>
#include <sys/mman.h>

#include "lib/alloc.h"

#define HUGE_PAGE_SIZE ((size_t)2 << 20)

/* Applies the advice to the whole huge pages within the array. */
static void advise(void *array, size_t bytes, int advice)
{
	size_t skip = -(uintptr_t)array % HUGE_PAGE_SIZE;

	if (bytes >= skip + HUGE_PAGE_SIZE)
		madvise((char *)array + skip, (bytes - skip) & ~(HUGE_PAGE_SIZE - 1), advice);
}

void *big_array_new(size_t count, size_t element_size)
{
	/* A large calloc() maps fresh memory and leaves it untouched. */
	void *array = xcalloc(count, element_size);

	advise(array, count * element_size, MADV_HUGEPAGE);
	return array;
}

void big_array_discard(void *array, size_t bytes)
{
	advise(array, bytes, MADV_DONTNEED);
}
