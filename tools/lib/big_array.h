/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Zeroed arrays with an element per page or per access. They are read at
 * random, so they sit on huge pages where the system allows it.
 */
#ifndef AMP_BIG_ARRAY_H
#define AMP_BIG_ARRAY_H

#include <stddef.h>

/* Like xcalloc(): exits when memory runs out, and pairs with free(). */
void *big_array_new(size_t count, size_t element_size);
/* Gives back the memory of the first bytes, which will not be read again. */
void big_array_discard(void *array, size_t bytes);

/* Without the empty statement, GCC drops calls of a function that does nothing else. */
static inline void big_array_prefetch(const void *element)
{
	__builtin_prefetch(element);
	__asm__ volatile("");
}

#endif
