/* SPDX-License-Identifier: BSD-3-Clause */
/* Keeps one copy of each string, numbered from 0 in order of first appearance. */
#ifndef AMP_STRING_POOL_H
#define AMP_STRING_POOL_H

#include "lib/map.h"

/* A zeroed one is empty. */
struct string_pool {
	char **strings;
	size_t count;

	/* Private. */
	size_t capacity;
	struct map by_hash;
	size_t last; /* neighbouring rows of a trace mostly repeat a name */
};

/* Returns the index in @pool->strings. */
size_t pool_index(struct string_pool *pool, const char *text);
/* Returns the pool's copy. NULL stays NULL. */
const char *pool_add(struct string_pool *pool, const char *text);
void pool_free(struct string_pool *pool);

/* It must never change: it gives the named contexts of a CSV trace their IDs. */
uint64_t hash_text(const char *text);

#endif
