// SPDX-License-Identifier: BSD-3-Clause
/* Open addressing with linear probing, at most three quarters full. */
#include "lib/map.h"

#include <stdlib.h>

#include "lib/big_array.h"

#define FIRST_CAPACITY 8

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}

/* The key's slot, or the free one where it belongs. */
static struct map_entry *probe(const struct map *map, uint64_t key)
{
	size_t mask = map->capacity - 1;
	size_t i = hash_u64(key) & mask;

	while (map->slots[i].key != key && map->slots[i].key)
		i = (i + 1) & mask;
	return &map->slots[i];
}

static void grow(struct map *map)
{
	struct map_entry *old = map->slots;
	size_t old_capacity = map->capacity;

	map->capacity = old_capacity ? 2 * old_capacity : FIRST_CAPACITY;
	/* Look-ups in a large map miss the TLB as well as the cache, unless its pages are huge. */
	map->slots = big_array_new(map->capacity, sizeof(*old));
	for (size_t i = 0; i < old_capacity; i++)
		if (old[i].key)
			*probe(map, old[i].key) = old[i];
	free(old);
}

uint64_t *map_find(const struct map *map, uint64_t key)
{
	struct map_entry *entry;

	if (!key)
		return map->has_zero ? (uint64_t *)&map->zero.value : NULL;
	if (!map->capacity)
		return NULL;
	entry = probe(map, key);
	return entry->key ? &entry->value : NULL;
}

uint64_t *map_insert(struct map *map, uint64_t key, bool *added)
{
	struct map_entry *entry = &map->zero;
	bool missing = !map->has_zero;

	if (key) {
		if (map->count >= map->capacity / 4 * 3)
			grow(map);
		entry = probe(map, key);
		missing = !entry->key;
	} else {
		map->has_zero = true;
	}
	if (missing) {
		*entry = (struct map_entry){ .key = key };
		map->count++;
	}
	if (added)
		*added = missing;
	return &entry->value;
}

/* Moves later entries of the run back, so that no search stops early at the hole. */
static void close_hole(struct map *map, size_t hole)
{
	size_t mask = map->capacity - 1;

	for (size_t i = (hole + 1) & mask; map->slots[i].key; i = (i + 1) & mask) {
		size_t home = hash_u64(map->slots[i].key) & mask;

		if (((i - home) & mask) >= ((i - hole) & mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole].key = 0;
}

bool map_remove(struct map *map, uint64_t key)
{
	if (!map_find(map, key))
		return false;
	if (key)
		close_hole(map, probe(map, key) - map->slots);
	else
		map->has_zero = false;
	map->count--;
	return true;
}

size_t map_number(struct map *map, uint64_t key)
{
	bool added;
	uint64_t *number = map_insert(map, key, &added);

	if (added)
		*number = map->count - 1;
	return *number;
}

struct map_entry *map_next(const struct map *map, size_t *cursor)
{
	while (*cursor < map->capacity) {
		struct map_entry *entry = &map->slots[(*cursor)++];

		if (entry->key)
			return entry;
	}
	if (*cursor > map->capacity || !map->has_zero)
		return NULL;
	++*cursor;
	return (struct map_entry *)&map->zero;
}

static void take(struct map *map, uint64_t key, void (*visit)(void *, uint64_t), void *argument)
{
	const uint64_t *value = map_find(map, key);

	if (value) {
		visit(argument, *value);
		map_remove(map, key);
	}
}

void map_take_range(struct map *map, uint64_t first, uint64_t count,
		    void (*visit)(void *argument, uint64_t value), void *argument)
{
	if (count <= map->capacity) {
		for (uint64_t i = 0; i < count; i++)
			take(map, first + i, visit, argument);
	} else {
		/* A removal may move another key into the slot. */
		for (size_t i = 0; i < map->capacity; i++)
			while (map->slots[i].key && map->slots[i].key - first < count)
				take(map, map->slots[i].key, visit, argument);
		if (-first < count)
			take(map, 0, visit, argument);
	}
	if (!map->count)
		map_free(map);
}
