// SPDX-License-Identifier: BSD-3-Clause
#include "lib/string_pool.h"

#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"

#define FNV_BASIS 0xcbf29ce484222325ULL
#define FNV_PRIME 0x100000001b3ULL

void pool_free(struct string_pool *pool)
{
	for (size_t i = 0; i < pool->count; i++)
		free(pool->strings[i]);
	free(pool->strings);
	map_free(&pool->by_hash);
}

uint64_t hash_text(const char *text)
{
	uint64_t hash = FNV_BASIS;

	while (*text)
		hash = (hash ^ (unsigned char)*text++) * FNV_PRIME;
	return hash;
}

size_t pool_index(struct string_pool *pool, const char *text)
{
	if (pool->count && !strcmp(pool->strings[pool->last], text))
		return pool->last;
	/* Texts that collide take the following keys. */
	for (uint64_t key = hash_text(text);; key++) {
		bool added;
		uint64_t *number = map_insert(&pool->by_hash, key, &added);

		if (added) {
			*number = pool->count;
			*ARRAY_APPEND(pool->strings, pool->count, pool->capacity) = xstrdup(text);
		}
		pool->last = *number;
		if (!strcmp(pool->strings[pool->last], text))
			return pool->last;
	}
}

const char *pool_add(struct string_pool *pool, const char *text)
{
	size_t index;

	if (!text)
		return NULL;
	index = pool_index(pool, text);
	return pool->strings[index];
}
