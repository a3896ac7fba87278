// SPDX-License-Identifier: GPL-2.0
/* One CPU's recent walks. */

#include <linux/gfp.h>
#include <linux/random.h>

#include "../memory.h"
#include "objects.h"
#include "walk_cache.h"

/* An entry unused for this long gives way, even if a later probe finds an empty one. */
#define IDLE_JIFFIES	(HZ / 10)

static_assert(AMP_WALK_WORDS % AMP_ARCH_STRIDE == 0);

static size_t cache_bytes(unsigned int bits)
{
	return sizeof(struct amp_walk_cache) + (AMP_WALK_ENTRY_BYTES << bits);
}

struct amp_walk_cache *amp_walk_cache_create(unsigned int bits)
{
	struct amp_walk_cache *cache;

	cache = amp_alloc(AMP_MEMORY_WALK_CACHE, cache_bytes(bits), GFP_KERNEL);
	if (!cache)
		return NULL;
	cache->shift = 64 - bits;
	cache->secret = get_random_u64();
	cache->shortcuts = (u16 *)&cache->entries[1UL << bits];
	return cache;
}

void amp_walk_cache_destroy(struct amp_walk_cache *cache)
{
	if (cache)
		amp_free(AMP_MEMORY_WALK_CACHE, cache, cache_bytes(64 - cache->shift));
}

static bool matches(const struct amp_walk_entry *entry, const struct amp_walk_key *key)
{
	return amp_walk_entry_has_key(entry, key) &&
	       amp_walk_entry_digest_now(entry) == entry->digest;
}

static unsigned long first_new_word(const struct amp_walk_entry *entry)
{
	const struct amp_walk *walk = &entry->walk;
	unsigned long word = 0;

	pagefault_disable();
	for (unsigned int i = 0; i < walk->word_count; i++) {
		unsigned long address = entry->key.regs.sp + walk->offsets[i];

		if (get_user(word, (const unsigned long __user *)address) || word != walk->words[i])
			break;
	}
	pagefault_enable();
	return word;
}

/* After @entry, which does not match. */
static u64 next_probe(u64 probe, const struct amp_walk_entry *entry, const struct amp_walk_key *key)
{
	unsigned long word = amp_walk_entry_has_key(entry, key) ? first_new_word(entry) : 0;

	return (probe + word + 1) * GOLDEN_RATIO_64;
}

static void forget(struct amp_walk_entry *entry)
{
	entry->key.space = 0;
	entry->digest = 0;
}

static struct amp_walk_entry *add_shortcut(struct amp_walk_cache *cache,
					   struct amp_walk_entry *entry)
{
	*amp_walk_cache_shortcut(cache, entry->digest) = entry - cache->entries;
	return entry;
}

/* Most changes to an address space leave its code alone. */
static bool renew(struct amp_walk_entry *entry)
{
	entry->generation = amp_mappings_generation(current->mm);
	if (amp_walk_mappings_hold(&entry->walk))
		return true;
	forget(entry);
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
	forget(entry);
	return first;
}

static struct amp_walk_entry *search(struct amp_walk_cache *cache, const struct amp_walk_key *key)
{
	u64 probe = amp_walk_first_probe(key);

	/* The caller has peeked at the first. */
	for (int i = 1; i < AMP_WALK_PROBES; i++) {
		probe = next_probe(probe, amp_walk_cache_at(cache, probe), key);
		if (matches(amp_walk_cache_at(cache, probe), key))
			return amp_walk_cache_at(cache, probe);
	}
	return NULL;
}

struct amp_walk_entry *amp_walk_cache_find(struct amp_walk_cache *cache,
					   const struct amp_walk_key *key,
					   struct amp_walk_entry *peeked)
{
	struct amp_walk_entry *entry = peeked ?: search(cache, key);

	if (!entry || !(amp_walk_entry_is_fresh(entry) || renew(entry)))
		return NULL;
	return add_shortcut(cache, promote(cache, entry));
}

static struct amp_walk_entry *choose_entry(struct amp_walk_cache *cache,
					   const struct amp_walk_key *key)
{
	struct amp_walk_entry *probed[AMP_WALK_PROBES];
	u64 probe = amp_walk_first_probe(key);

	for (int i = 0; i < AMP_WALK_PROBES; i++) {
		struct amp_walk_entry *entry = amp_walk_cache_at(cache, probe);

		if (is_free(entry) || matches(entry, key))
			return entry;
		probed[i] = entry;
		probe = next_probe(probe, entry, key);
	}
	/* The first probe leads to the others, so it stays. */
	return probed[1 + cache->turn++ % (AMP_WALK_PROBES - 1)];
}

/* Equal digests then mean equal keys, offsets and words, unless 64 bits agree by chance. */
static void seal(const struct amp_walk_cache *cache, struct amp_walk_entry *entry)
{
	const struct amp_regs *regs = &entry->key.regs;
	const struct amp_walk *walk = &entry->walk;
	u64 hash = amp_name_mix(cache->secret, entry->key.space);

	hash = amp_name_mix(amp_name_mix(hash, regs->ip), regs->sp);
	hash = amp_name_mix(amp_name_mix(hash, regs->link), walk->uses_bp ? regs->bp : 1);
	for (unsigned int i = 0; i < walk->word_count; i++)
		hash = amp_name_mix(hash, walk->offsets[i]);
	entry->seed = hash;
	for (unsigned int i = 0; i < round_up(walk->word_count, AMP_ARCH_STRIDE); i++)
		hash = amp_digest_word(hash, walk->words[i]);
	entry->digest = hash;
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
	seal(cache, entry);
	add_shortcut(cache, entry);
}
