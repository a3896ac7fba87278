/* SPDX-License-Identifier: BSD-3-Clause */
/* A hash map from any 64-bit key to a 64-bit value. A zeroed map is empty. */
#ifndef AMP_MAP_H
#define AMP_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_entry {
	uint64_t key, value;
};

struct map {
	size_t count;
	/* Private. Key 0 marks a free slot, so its entry is kept apart. */
	struct map_entry *slots;
	size_t capacity;
	struct map_entry zero;
	bool has_zero;
};

/* Spreads the bits of @key; no two keys give one result. */
static inline uint64_t hash_u64(uint64_t key)
{
	key = (key ^ key >> 32) * 0x9e3779b97f4a7c15ULL;
	key = (key ^ key >> 29) * 0xbf58476d1ce4e5b9ULL;
	return key ^ key >> 32;
}

/* Leaves the map empty and usable. */
void map_free(struct map *map);

/* The value's address, valid until the next insertion or removal; or NULL. */
uint64_t *map_find(const struct map *map, uint64_t key);
/* The same, but adds a missing key with the value 0. @added may be NULL. */
uint64_t *map_insert(struct map *map, uint64_t key, bool *added);
/* Returns whether the key was there. */
bool map_remove(struct map *map, uint64_t key);
/* Numbers keys from 0 in order of first appearance, in a map used for nothing else. */
size_t map_number(struct map *map, uint64_t key);

/* Visits every entry, in no useful order. Start *@cursor at 0; NULL ends the walk. */
struct map_entry *map_next(const struct map *map, size_t *cursor);

/*
 * Removes the keys from @first to @first + @count - 1, and calls @visit with the
 * value of each. It takes as long as the range or the map, whichever is smaller.
 */
void map_take_range(struct map *map, uint64_t first, uint64_t count,
		    void (*visit)(void *argument, uint64_t value), void *argument);

/* Starts loading a key's slot. Unless it is inlined, GCC drops the call as having no effect. */
static inline __attribute__((always_inline)) void map_prefetch(const struct map *map, uint64_t key)
{
	if (map->capacity)
		__builtin_prefetch(&map->slots[hash_u64(key) & (map->capacity - 1)]);
}

#endif
