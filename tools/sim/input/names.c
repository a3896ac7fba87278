// SPDX-License-Identifier: BSD-3-Clause
#include "sim/input/names.h"

#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"

#define FNV_BASIS 0xcbf29ce484222325ULL
#define FNV_PRIME 0x100000001b3ULL

void names_free(struct names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->texts[i]);
	free(names->texts);
	map_free(&names->by_hash);
}

uint64_t names_hash(const char *text)
{
	uint64_t hash = FNV_BASIS;

	while (*text)
		hash = (hash ^ (unsigned char)*text++) * FNV_PRIME;
	return hash;
}

size_t names_number(struct names *names, const char *text)
{
	if (names->count && !strcmp(names->texts[names->last], text))
		return names->last;
	/* Texts that collide take the following keys. */
	for (uint64_t key = names_hash(text);; key++) {
		bool added;
		uint64_t *number = map_insert(&names->by_hash, key, &added);

		if (added) {
			*number = names->count;
			*ARRAY_APPEND(names->texts, names->count, names->capacity) = xstrdup(text);
		}
		names->last = *number;
		if (!strcmp(names->texts[names->last], text))
			return names->last;
	}
}
