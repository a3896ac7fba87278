/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's recent walks.
 *
 * A walk is a function of a few registers, the return addresses that it finds and
 * the code that is mapped. If all of them are as they were, so is the name.
 *
 * Different callers often reach one system call at the same stack depth. So
 * when an entry differs in a word, that word chooses the next entry to try.
 */
#ifndef _MM_AMP_WALK_CACHE_H
#define _MM_AMP_WALK_CACHE_H

#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/uaccess.h>

#include "walk.h"

#define AMP_WALK_PROBES	8

struct amp_walk_key {
	u64 space;		/* the address space, and in its low bits the enum amp_entry */
	struct amp_regs regs;
};

struct amp_walk_entry {
	struct amp_walk_key key;	/* a space of 0 marks it empty */
	unsigned int generation;
	unsigned int last_used;		/* in jiffies */
	struct amp_walk walk;
} ____cacheline_aligned;

/* Only its CPU uses it, with preemption disabled. */
struct amp_walk_cache {
	unsigned int shift;		/* from a hash to an index */
	unsigned int turn;
	struct amp_walk_entry entries[];
};

struct amp_walk_cache *amp_walk_cache_create(unsigned int bits);
void amp_walk_cache_destroy(struct amp_walk_cache *cache);
/* @generation is from before the walk. */
void amp_walk_cache_add(struct amp_walk_cache *cache, const struct amp_walk_key *key,
			unsigned int generation, const struct amp_walk *walk);
/* Looks from @probe on. */
struct amp_walk_entry *amp_walk_cache_find(struct amp_walk_cache *cache,
					   const struct amp_walk_key *key, u64 probe);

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

static __always_inline u64 amp_walk_next_probe(u64 probe, unsigned long word)
{
	return (probe + word + 1) * GOLDEN_RATIO_64;
}

/* If the stack differs from what @entry saw, *@differing is the first new word. */
static __always_inline bool amp_walk_entry_matches(const struct amp_walk_entry *entry,
						   const struct amp_walk_key *key,
						   unsigned long *differing)
{
	const struct amp_walk *walk = &entry->walk;
	bool matches;

	*differing = 0;
	if (entry->key.regs.sp != key->regs.sp || entry->key.regs.ip != key->regs.ip ||
	    entry->key.space != key->space ||
	    (AMP_ARCH_HAS_LINK && entry->key.regs.link != key->regs.link) ||
	    (walk->uses_bp && entry->key.regs.bp != key->regs.bp))
		return false;
	if (unlikely(!walk->word_count))
		return true;

	/* The entry's sp, which the walk checked, cannot steer speculation. */
	pagefault_disable();
	matches = amp_arch_words_match(READ_ONCE(entry->key.regs.sp), walk->offsets, walk->words,
				       walk->word_count, differing);
	pagefault_enable();
	return matches;
}

static __always_inline bool amp_walk_entry_is_fresh(const struct amp_walk_entry *entry)
{
	return IS_ENABLED(CONFIG_PER_VMA_LOCK) &&
	       entry->generation == amp_mappings_generation(current->mm);
}

static __always_inline struct amp_walk_entry *amp_walk_cache_at(struct amp_walk_cache *cache,
								u64 probe)
{
	struct amp_walk_entry *entry = &cache->entries[probe >> cache->shift];

	/* Or the compiler works out each member's address from the index again. */
	OPTIMIZER_HIDE_VAR(entry);
	return entry;
}

#endif /* _MM_AMP_WALK_CACHE_H */
