/* SPDX-License-Identifier: GPL-2.0 */
/* Two bytes for each page frame: its partition, and what is still to be done. */
#ifndef _MM_AMP_TAGS_H
#define _MM_AMP_TAGS_H

#include <linux/atomic.h>
#include <linux/mm.h>
#include <linux/percpu.h>

#include "engine/partitions.h"
#include "frames.h"

#define AMP_TAG_OLD		0	/* cached before the last reset, unused since */
#define AMP_TAG_FRESH		1	/* added, not yet used */
#define AMP_TAG_AHEAD		2	/* the same for a sample of readahead: plus its reader */
#define AMP_NR_READERS		1024UL
/* Used only where we do not watch, as code is. */
#define AMP_TAG_WAS_MAPPED	(AMP_TAG_AHEAD + (int)AMP_NR_READERS)
/* From here on: plus a partition's id. */
#define AMP_TAG_FIRST_PARTITION	(AMP_TAG_WAS_MAPPED + 1)
#define AMP_TAG_DEFAULT		(AMP_TAG_FIRST_PARTITION + AMP_NO_PARTITION)
#define AMP_TAG_DEMOTED		BIT(13)
#define AMP_TAG_LEAVING		BIT(14)	/* demote it once its user is done */
#define AMP_TAG_SAMPLED		BIT(15)
#define AMP_TAG_OWNER_MASK	(AMP_TAG_DEMOTED - 1)

/* Pages that one CPU may add to a partition, or take from it, before others can tell. */
#define AMP_SIZE_BATCH		64

/*
 * Every page of a folio has its own tag, so a split needs no hook. A tag
 * that others can reach changes only by atomic exchange, and the sizes follow the
 * value that was replaced.
 */
struct amp_tags {
	struct amp_frames frames;
	s8 __percpu *changes;	/* by partition id; yet to be added to @sizes */
	atomic_long_t *sizes;	/* in pages */
	void (*fail)(const char *cause);	/* an invariant is broken; any context */
};

int amp_tags_init(struct amp_tags *tags, void (*fail)(const char *cause));
void amp_tags_destroy(struct amp_tags *tags);
void amp_tags_mark(u16 *tag, unsigned long nr, u16 flag);
bool amp_tags_take_leaving(u16 *tag, unsigned long nr);
void amp_tags_fold(struct amp_tags *tags, unsigned int partition);
struct folio *amp_folio_try_get(unsigned long pfn);
long amp_tags_size(const struct amp_tags *tags, u16 partition);

static __always_inline u16 *amp_tag_at(const struct amp_tags *tags, unsigned long pfn)
{
	u16 *tag = amp_frames_chunk(&tags->frames, pfn);

	if (unlikely(!tag))
		return NULL;
	tag += pfn % AMP_CHUNK_PAGES;
	/* Spares every cached read a second test. */
	if (!tag)
		__builtin_unreachable();
	return tag;
}

/* The first of its tags, or NULL for a folio that reclaim does not treat as a file's. */
static inline u16 *amp_folio_tags(const struct amp_tags *tags, struct folio *folio)
{
	if (folio_test_swapbacked(folio) || folio_test_hugetlb(folio))
		return NULL;
	return amp_tag_at(tags, folio_pfn(folio));
}

static inline bool amp_tag_unclaimed(u16 tag)
{
	return tag < AMP_TAG_FIRST_PARTITION;
}

static inline bool amp_tag_is_fresh(u16 tag)
{
	return tag >= AMP_TAG_FRESH && tag < AMP_TAG_WAS_MAPPED;
}

static inline bool amp_tag_is_ahead(u16 tag)
{
	return tag >= AMP_TAG_AHEAD && tag < AMP_TAG_WAS_MAPPED;
}

/* A hit on such a page is none of our business. */
static inline bool amp_tag_settled(u16 tag)
{
	return tag >= AMP_TAG_FIRST_PARTITION && tag < AMP_TAG_LEAVING;
}

/* AMP_NO_PARTITION or more if it has none: an unclaimed tag wraps around. */
static __always_inline unsigned int amp_tag_owner(u16 tag)
{
	return (unsigned int)(tag & AMP_TAG_OWNER_MASK) - AMP_TAG_FIRST_PARTITION;
}

static __always_inline u16 amp_tag_partition(u16 tag)
{
	return min_t(unsigned int, amp_tag_owner(tag), AMP_NO_PARTITION);
}

/* Before the tag is stored, so that no size is ever too low. */
static __always_inline void amp_tag_count_in(struct amp_tags *tags, u16 value)
{
	unsigned int partition = amp_tag_owner(value);

	if (partition < AMP_NO_PARTITION &&
	    unlikely(this_cpu_inc_return(tags->changes[partition]) >= AMP_SIZE_BATCH))
		amp_tags_fold(tags, partition);
}

static __always_inline void amp_tag_count_out(struct amp_tags *tags, u16 value)
{
	unsigned int partition = amp_tag_owner(value);

	if (partition < AMP_NO_PARTITION &&
	    unlikely(this_cpu_dec_return(tags->changes[partition]) <= -AMP_SIZE_BATCH))
		amp_tags_fold(tags, partition);
}

/* Fails if somebody else used the page first, or it has left the cache. */
static __always_inline bool amp_tag_claim(struct amp_tags *tags, u16 *tag, u16 value)
{
	u16 old = READ_ONCE(*tag);

	if (!amp_tag_unclaimed(old))
		return false;

	amp_tag_count_in(tags, value);
	if (cmpxchg(tag, old, value) == old)
		return true;
	amp_tag_count_out(tags, value);
	return false;
}

static __always_inline u16 amp_tag_replace(struct amp_tags *tags, u16 *tag, u16 value)
{
	u16 old;

	amp_tag_count_in(tags, value);
	old = xchg(tag, value);
	amp_tag_count_out(tags, old);
	return old;
}

#endif /* _MM_AMP_TAGS_H */
