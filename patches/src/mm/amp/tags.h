/* SPDX-License-Identifier: GPL-2.0 */
/* Two bytes for each page frame: its partition, and what is still to be done. */
#ifndef _MM_AMP_TAGS_H
#define _MM_AMP_TAGS_H

#include <linux/atomic.h>
#include <linux/mm.h>

#include "engine/partitions.h"

#define AMP_TAG_OLD		0	/* cached before the last reset, unused since */
#define AMP_TAG_FRESH		1	/* added, not yet used */
#define AMP_TAG_FIRST_PARTITION	2	/* from here on: plus a partition's id */
#define AMP_TAG_DEFAULT		(AMP_TAG_FIRST_PARTITION + AMP_NO_PARTITION)
#define AMP_TAG_LEAVING		BIT(14)	/* demote it once its user is done */
#define AMP_TAG_SAMPLED		BIT(15)
#define AMP_TAG_OWNER_MASK	(AMP_TAG_LEAVING - 1)

/* No folio in the page cache is larger than a chunk, or crosses one. */
#define AMP_TAG_CHUNK_SHIFT	15
#define AMP_TAG_CHUNK_PAGES	BIT(AMP_TAG_CHUNK_SHIFT)

/*
 * Every page of a folio has its own tag, so a split needs no hook. A tag
 * that others can reach changes only by atomic exchange, and sizes[] follows the
 * value that was replaced.
 */
struct amp_tags {
	u16 **chunks;		/* NULL where there was no memory at the reset */
	unsigned long nr_chunks;
	atomic_long_t *sizes;	/* pages, by partition id */
	void (*fail)(const char *cause);	/* an invariant is broken; any context */
};

int amp_tags_init(struct amp_tags *tags, void (*fail)(const char *cause));
void amp_tags_destroy(struct amp_tags *tags);
void amp_tags_clear_leaving(u16 *tag, unsigned long nr);
void amp_tags_set_leaving(u16 *tag, unsigned long nr);
struct folio *amp_folio_try_get(unsigned long pfn);
long amp_tags_size(const struct amp_tags *tags, u16 partition);

static inline u16 *amp_tag_at(const struct amp_tags *tags, unsigned long pfn)
{
	unsigned long chunk = pfn >> AMP_TAG_CHUNK_SHIFT;
	u16 *tag;

	if (unlikely(chunk >= tags->nr_chunks || !tags->chunks[chunk]))
		return NULL;
	tag = tags->chunks[chunk] + (pfn & (AMP_TAG_CHUNK_PAGES - 1));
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

/* A hit on such a page is none of our business. */
static inline bool amp_tag_settled(u16 tag)
{
	return tag >= AMP_TAG_FIRST_PARTITION && tag <= AMP_TAG_DEFAULT;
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

/* Before the tag is stored, so that no size is ever seen below zero. */
static __always_inline void amp_tag_count_in(struct amp_tags *tags, u16 value)
{
	unsigned int partition = amp_tag_owner(value);

	if (partition < AMP_NO_PARTITION)
		atomic_long_inc(&tags->sizes[partition]);
}

static __always_inline void amp_tag_count_out(struct amp_tags *tags, u16 value)
{
	unsigned int partition = amp_tag_owner(value);

	if (partition < AMP_NO_PARTITION && atomic_long_add_negative(-1, &tags->sizes[partition]))
		tags->fail("a partition's size fell below zero");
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
