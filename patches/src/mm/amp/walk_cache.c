// SPDX-License-Identifier: GPL-2.0
/* One CPU's recent walks. */

#include <linux/gfp.h>
#include <linux/overflow.h>

#include "memory.h"
#include "walk_cache.h"

/* An entry unused for this long gives way, even if a later probe finds an empty one. */
#define IDLE_JIFFIES	(HZ / 10)

static_assert(AMP_WALK_WORDS % AMP_ARCH_STRIDE == 0);

static size_t cache_bytes(unsigned int bits)
{
	return struct_size_t(struct amp_walk_cache, entries, 1UL << bits);
}

struct amp_walk_cache *amp_walk_cache_create(unsigned int bits)
{
	struct amp_walk_cache *cache;

	cache = amp_alloc(AMP_MEMORY_WALK_CACHE, cache_bytes(bits), GFP_KERNEL);
	if (cache)
		cache->shift = 64 - bits;
	return cache;
}

void amp_walk_cache_destroy(struct amp_walk_cache *cache)
{
	if (cache)
		amp_free(AMP_MEMORY_WALK_CACHE, cache, cache_bytes(64 - cache->shift));
}

/* Most changes to an address space leave its code alone. */
static bool renew(struct amp_walk_entry *entry)
{
	entry->generation = amp_mappings_generation(current->mm);
	if (amp_walk_mappings_hold(&entry->walk))
		return true;
	entry->key.space = 0;
	return false;
}

static bool is_free(const struct amp_walk_entry *entry)
{
	return !entry->key.space || (unsigned int)jiffies - entry->last_used > IDLE_JIFFIES;
}

/* A long-lived walk should not pay for ever for the one that was there before it. */
static struct amp_walk_entry *promote(struct amp_walk_cache *cache, struct amp_walk_entry *entry)
{
	struct amp_walk_entry *first = amp_walk_cache_at(cache, amp_walk_first_probe(&entry->key));

	if (first == entry || !is_free(first))
		return entry;
	*first = *entry;
	entry->key.space = 0;
	return first;
}

struct amp_walk_entry *amp_walk_cache_find(struct amp_walk_cache *cache,
					   const struct amp_walk_key *key, u64 probe)
{
	for (int i = 0; i < AMP_WALK_PROBES; i++) {
		struct amp_walk_entry *entry = amp_walk_cache_at(cache, probe);
		unsigned long word;

		if (amp_walk_entry_matches(entry, key, &word))
			return amp_walk_entry_is_fresh(entry) || renew(entry) ?
			       promote(cache, entry) : NULL;
		probe = amp_walk_next_probe(probe, word);
	}
	return NULL;
}

static struct amp_walk_entry *choose_entry(struct amp_walk_cache *cache,
					   const struct amp_walk_key *key)
{
	struct amp_walk_entry *probed[AMP_WALK_PROBES];
	u64 probe = amp_walk_first_probe(key);

	for (int i = 0; i < AMP_WALK_PROBES; i++) {
		struct amp_walk_entry *entry = amp_walk_cache_at(cache, probe);
		unsigned long word;

		if (is_free(entry) || amp_walk_entry_matches(entry, key, &word))
			return entry;
		probed[i] = entry;
		probe = amp_walk_next_probe(probe, word);
	}
	/* The first probe leads to the others, so it stays. */
	return probed[1 + cache->turn++ % (AMP_WALK_PROBES - 1)];
}

void amp_walk_cache_add(struct amp_walk_cache *cache, const struct amp_walk_key *key,
			unsigned int generation, const struct amp_walk *walk)
{
	struct amp_walk_entry *entry;

	if (!walk->repeatable)
		return;
	entry = choose_entry(cache, key);
	entry->key = *key;
	entry->generation = generation;
	entry->last_used = jiffies;
	entry->walk = *walk;
	for (unsigned int i = walk->word_count; i % AMP_ARCH_STRIDE; i++) {
		entry->walk.offsets[i] = walk->offsets[0];
		entry->walk.words[i] = walk->words[0];
	}
}
