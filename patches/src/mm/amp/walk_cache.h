/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's recent walks.
 *
 * A walk is a function of a few registers, the words that it reads and the
 * code that is mapped. If all of them are as they were, so is the name.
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

#define AMP_WALK_PROBES	4
/* Words are compared this many at a time. */
#define AMP_WALK_STRIDE	4

struct amp_walk_key {
	u64 space;
	struct amp_regs regs;
	bool fault;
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
bool amp_walk_entry_renew(struct amp_walk_entry *entry);

/* Changes whenever a mapping does. Without per-VMA locks nothing counts that. */
static inline unsigned int amp_mappings_generation(struct mm_struct *mm)
{
#ifdef CONFIG_PER_VMA_LOCK
	return raw_read_seqcount(&mm->mm_lock_seq);
#else
	return 0;
#endif
}

static __always_inline u64 amp_walk_first_probe(const struct amp_walk_key *key)
{
	return (key->regs.ip + key->regs.sp + key->regs.link + key->space) * GOLDEN_RATIO_64;
}

static __always_inline u64 amp_walk_next_probe(u64 probe, unsigned long word)
{
	return (probe + word + 1) * GOLDEN_RATIO_64;
}

#define AMP_WALK_COMPARE(walk, sp, i, word, label) do {					\
	unsafe_get_user(word, (const unsigned long __user *)((sp) + (walk)->offsets[i]), label); \
	if ((word) != (walk)->words[i])							\
		goto label;								\
} while (0)

/* If the stack differs from what @entry saw, *@differing is the first new word. */
static __always_inline bool amp_walk_entry_matches(const struct amp_walk_entry *entry,
						   const struct amp_walk_key *key,
						   unsigned long *differing)
{
	const struct amp_walk *walk = &entry->walk;
	unsigned long sp = entry->key.regs.sp, word = 0;
	size_t count = walk->word_count;

	*differing = 0;
	if (sp != key->regs.sp || entry->key.regs.ip != key->regs.ip ||
	    entry->key.space != key->space || entry->key.fault != key->fault ||
	    (AMP_ARCH_HAS_LINK && entry->key.regs.link != key->regs.link) ||
	    (walk->uses_bp && entry->key.regs.bp != key->regs.bp))
		return false;

	/* The walk checked each of these addresses when it read it. */
	if (!user_read_access_begin((const void __user *)sp, sizeof(word)))
		return false;
	for (size_t i = 0; i < count; i += AMP_WALK_STRIDE) {
		AMP_WALK_COMPARE(walk, sp, i, word, differs);
		AMP_WALK_COMPARE(walk, sp, i + 1, word, differs);
		AMP_WALK_COMPARE(walk, sp, i + 2, word, differs);
		AMP_WALK_COMPARE(walk, sp, i + 3, word, differs);
	}
	user_read_access_end();
	return true;
differs:
	user_read_access_end();
	*differing = word;
	return false;
}

/* The caller has disabled preemption and page faults. */
static __always_inline const struct amp_walk *amp_walk_cache_find(struct amp_walk_cache *cache,
								  const struct amp_walk_key *key)
{
	u64 probe = amp_walk_first_probe(key);

	for (int i = 0; i < AMP_WALK_PROBES; i++) {
		struct amp_walk_entry *entry = &cache->entries[probe >> cache->shift];
		unsigned long word;

		if (likely(amp_walk_entry_matches(entry, key, &word))) {
			if (unlikely(!IS_ENABLED(CONFIG_PER_VMA_LOCK) ||
				     entry->generation != amp_mappings_generation(current->mm)) &&
			    !amp_walk_entry_renew(entry))
				return NULL;
			entry->last_used = jiffies;
			return &entry->walk;
		}
		probe = amp_walk_next_probe(probe, word);
	}
	return NULL;
}

#endif /* _MM_AMP_WALK_CACHE_H */
