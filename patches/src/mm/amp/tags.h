/* SPDX-License-Identifier: GPL-2.0 */
/* A tag (engine/tag.h) for each page frame, and how many pages each record has. */
#ifndef _MM_AMP_TAGS_H
#define _MM_AMP_TAGS_H

#include <linux/atomic.h>
#include <linux/mm.h>
#include <linux/percpu.h>

#include "engine/tag.h"
#include "frames.h"

/* Pages that one CPU may add to a record, or take from it, before others can tell. */
#define AMP_SIZE_BATCH		64

/*
 * Every page of a folio has its own tag, so a split needs no hook. A tag
 * that others can reach changes only by atomic exchange, and the sizes follow the
 * value that was replaced.
 */
struct amp_tags {
	struct amp_frames frames;
	s8 __percpu *changes;	/* by record ID; yet to be added to @sizes */
	atomic_long_t *sizes;	/* in pages */
	void (*fail)(const char *cause);	/* an invariant is broken; any context */
};

int amp_tags_init(struct amp_tags *tags, void (*fail)(const char *cause));
void amp_tags_destroy(struct amp_tags *tags);
void amp_tags_fold(struct amp_tags *tags, unsigned int record);
struct folio *amp_folio_try_get(unsigned long pfn);
long amp_tags_size(const struct amp_tags *tags, unsigned int record);

static __always_inline u32 *amp_tag_at(const struct amp_tags *tags, unsigned long pfn)
{
	u32 *tag = amp_frames_chunk(&tags->frames, pfn);

	if (unlikely(!tag))
		return NULL;
	tag += pfn % AMP_CHUNK_PAGES;
	/* Spares every cached read a second test. */
	if (!tag)
		__builtin_unreachable();
	return tag;
}

/* The first of its tags, or NULL for a folio that reclaim does not treat as a file's. */
static inline u32 *amp_folio_tags(const struct amp_tags *tags, struct folio *folio)
{
	if (folio_test_swapbacked(folio) || folio_test_hugetlb(folio))
		return NULL;
	return amp_tag_at(tags, folio_pfn(folio));
}

static __always_inline void amp_tags_count(struct amp_tags *tags, u32 tag, int change)
{
	unsigned int record = amp_tag_record(tag);

	if (record &&
	    unlikely(abs(this_cpu_add_return(tags->changes[record], change)) >= AMP_SIZE_BATCH))
		amp_tags_fold(tags, record);
}

/* Fails if somebody else has changed the tag, or the page has left the cache. */
static __always_inline bool amp_tag_change(struct amp_tags *tags, u32 *tag, u32 old, u32 new)
{
	bool changed;

	if (likely(amp_tag_record(old) == amp_tag_record(new)))
		return cmpxchg(tag, old, new) == old;

	/* Before the tag is stored, so that no size is ever too low. */
	amp_tags_count(tags, new, 1);
	changed = cmpxchg(tag, old, new) == old;
	amp_tags_count(tags, changed ? old : new, -1);
	return changed;
}

static __always_inline u32 amp_tag_replace(struct amp_tags *tags, u32 *tag, u32 new)
{
	u32 old;

	amp_tags_count(tags, new, 1);
	old = xchg(tag, new);
	amp_tags_count(tags, old, -1);
	return old;
}

#endif /* _MM_AMP_TAGS_H */
