/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's recent walks.
 *
 * A walk is a function of a few registers, the return addresses that it finds and
 * the code that is mapped. If all of them are as they were, so is the name.
 *
 * Different callers often reach one system call at the same stack depth. So
 * when an entry differs in a word, that word chooses the next entry to try.
 * Mostly their frames are also laid out alike. One digest of the words that the
 * first entry points to then tells them all apart, and a shortcut leads from it
 * to the right entry.
 */
#ifndef _MM_AMP_WALK_CACHE_H
#define _MM_AMP_WALK_CACHE_H

#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/uaccess.h>

#include "walk.h"

#define AMP_WALK_PROBES		8
/* Shortcuts outnumber entries by this many bits, so that few collide. */
#define AMP_WALK_SHORTCUT_BITS	3

struct amp_walk_key {
	u64 space;		/* the address space, and in its low bits the enum amp_entry */
	struct amp_regs regs;
};

struct amp_walk_entry {
	struct amp_walk_key key;	/* a space of 0 marks it empty */
	unsigned int generation;
	unsigned int last_used;		/* in jiffies */
	u64 seed;			/* a secret hash of the key and the walk's offsets */
	u64 digest;			/* of the seed and the walk's words; 0 if empty */
	struct amp_walk walk;
} ____cacheline_aligned;

/* Only its CPU uses it, with preemption disabled. */
struct amp_walk_cache {
	unsigned int shift;		/* from a hash to an index */
	unsigned int turn;
	u64 secret;
	u16 *shortcuts;			/* by digest: an entry that may have it */
	struct amp_walk_entry entries[];
};

/* What an entry takes, with its shortcuts. */
#define AMP_WALK_ENTRY_BYTES \
	(sizeof(struct amp_walk_entry) + (sizeof(u16) << AMP_WALK_SHORTCUT_BITS))

struct amp_walk_cache *amp_walk_cache_create(unsigned int bits);
void amp_walk_cache_destroy(struct amp_walk_cache *cache);
/* @generation is from before the walk. */
void amp_walk_cache_add(struct amp_walk_cache *cache, const struct amp_walk_key *key,
			unsigned int generation, const struct amp_walk *walk);
/* For when amp_walk_cache_peek() gave nothing, or an entry that is not fresh. */
struct amp_walk_entry *amp_walk_cache_find(struct amp_walk_cache *cache,
					   const struct amp_walk_key *key,
					   struct amp_walk_entry *peeked);

/* Changes whenever a mapping does. Without per-VMA locks nothing counts that. */
static inline unsigned int amp_mappings_generation(struct mm_struct *mm)
{
#ifdef CONFIG_PER_VMA_LOCK
	/* An int in early 6.12.y and a seqcount_t later; both start with the count. */
	return READ_ONCE(*(const unsigned int *)&mm->mm_lock_seq);
#else
	return 0;
#endif
}

static __always_inline struct amp_walk_key amp_walk_current_key(enum amp_entry entry)
{
	return (struct amp_walk_key){ amp_arch_space(current->mm) * 4 + entry, amp_arch_regs() };
}

static __always_inline u64 amp_walk_first_probe(const struct amp_walk_key *key)
{
	return (key->regs.ip + key->regs.sp + key->regs.link + key->space) * GOLDEN_RATIO_64;
}

static __always_inline bool amp_walk_entry_has_key(const struct amp_walk_entry *entry,
						   const struct amp_walk_key *key)
{
	return entry->key.regs.sp == key->regs.sp && entry->key.regs.ip == key->regs.ip &&
	       entry->key.space == key->space &&
	       (!AMP_ARCH_HAS_LINK || entry->key.regs.link == key->regs.link) &&
	       (!entry->walk.uses_bp || entry->key.regs.bp == key->regs.bp);
}

/* The digest of what the stack holds now, where @entry found its words. */
static __always_inline u64 amp_walk_entry_digest_now(const struct amp_walk_entry *entry)
{
	u64 digest;

	if (unlikely(!entry->walk.word_count))
		return entry->seed;

	/* The entry's sp, which the walk checked, cannot steer speculation. */
	pagefault_disable();
	digest = amp_arch_digest_words(entry->seed, READ_ONCE(entry->key.regs.sp),
				       entry->walk.offsets, entry->walk.word_count);
	pagefault_enable();
	return digest;
}

static __always_inline bool amp_walk_entry_is_fresh(const struct amp_walk_entry *entry)
{
	return IS_ENABLED(CONFIG_PER_VMA_LOCK) &&
	       entry->generation == amp_mappings_generation(current->mm);
}

static __always_inline struct amp_walk_entry *amp_walk_cache_entry(struct amp_walk_cache *cache,
								   size_t index)
{
	struct amp_walk_entry *entry = &cache->entries[index];

	/* Or the compiler works out each member's address from the index again. */
	OPTIMIZER_HIDE_VAR(entry);
	return entry;
}

static __always_inline struct amp_walk_entry *amp_walk_cache_at(struct amp_walk_cache *cache,
								u64 probe)
{
	return amp_walk_cache_entry(cache, probe >> cache->shift);
}

static __always_inline u16 *amp_walk_cache_shortcut(struct amp_walk_cache *cache, u64 digest)
{
	return &cache->shortcuts[digest >> (cache->shift - AMP_WALK_SHORTCUT_BITS)];
}

/* The entry for the current stack, if one look at the stack finds it. */
static __always_inline struct amp_walk_entry *amp_walk_cache_peek(struct amp_walk_cache *cache,
								  const struct amp_walk_key *key)
{
	struct amp_walk_entry *entry = amp_walk_cache_at(cache, amp_walk_first_probe(key));
	u64 digest;

	if (unlikely(!amp_walk_entry_has_key(entry, key)))
		return NULL;
	digest = amp_walk_entry_digest_now(entry);
	if (entry->digest == digest)
		return entry;
	entry = amp_walk_cache_entry(cache, *amp_walk_cache_shortcut(cache, digest));
	return likely(entry->digest == digest) ? entry : NULL;
}

#endif /* _MM_AMP_WALK_CACHE_H */
