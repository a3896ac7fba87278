/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * A ghost keeps an evicted page's stamp, so that it has a history when it comes back.
 * Linux's shadows would not do: they tell when a page left, not when it was used.
 */
#ifndef _MM_AMP_GHOSTS_H
#define _MM_AMP_GHOSTS_H

#include "tables.h"

/* Neighbours in a file are neighbours here, so they are remembered and forgotten together. */
static inline u32 *amp_ghost_of(const struct amp_engine *engine, const struct amp_cache *cache,
				struct amp_page page, u32 *check)
{
	u64 hash = amp_mix(page.file, page.index >> AMP_MAX_SHIFT);
	u32 offset = page.index % BIT(AMP_MAX_SHIFT);

	/* A stamp means nothing on another cache's clock. */
	*check = ((u32)(hash >> 16) + offset + (u32)(cache - engine->caches)) * (AMP_TAG_STAMP + 1);
	return &engine->ghosts[((hash >> 32) * engine->nr_ghosts >> 32) + offset];
}

/* A page with @tag is being evicted. */
static inline void amp_ghost_leave(struct amp_engine *engine, struct amp_page page, u32 tag)
{
	const struct amp_record *record = amp_record_by_id(engine, amp_tag_record(tag));
	u32 check, *ghost;

	if (!record || amp_tag_history(tag) == AMP_HISTORY_UNREAD)
		return;
	ghost = amp_ghost_of(engine, READ_ONCE(record->cache), page, &check);
	WRITE_ONCE(*ghost, check | (tag & AMP_TAG_STAMP));
}

/* Names that are no page's. This is marked when the file loses a sample. */
static inline struct amp_page amp_whole_file(u64 file)
{
	return (struct amp_page){ file, U64_MAX };
}

/* This when a fault misses in it. */
static inline struct amp_page amp_faulted_file(u64 file)
{
	return (struct amp_page){ file, U64_MAX - 1 };
}

/* And this at a miss in a page's group, if Linux's window was not used. */
static inline struct amp_page amp_whole_group(u64 file, u64 index)
{
	return (struct amp_page){ ~file, index >> AMP_MAX_SHIFT };
}

static inline void amp_ghost_mark(struct amp_engine *engine, const struct amp_record *record,
				  struct amp_page name)
{
	amp_ghost_leave(engine, name,
			amp_tag(READ_ONCE(record->id), AMP_HISTORY_FIRST, amp_record_now(record)));
}

/* The time since the page's last use, or %AMP_HORIZON if that is forgotten. */
static inline u32 amp_ghost_age(const struct amp_engine *engine, const struct amp_cache *cache,
				struct amp_page page)
{
	u32 check, ghost = READ_ONCE(*amp_ghost_of(engine, cache, page, &check));

	if ((ghost & ~AMP_TAG_STAMP) != check)
		return AMP_HORIZON;
	return amp_tag_age(ghost, READ_ONCE(cache->clock.now));
}

/* The tag of a page at its first use since it came in. */
static inline u32 amp_tag_after_fetch(struct amp_engine *engine, const struct amp_record *record,
				      struct amp_page page)
{
	const struct amp_cache *cache = READ_ONCE(record->cache);
	/* Giving back goes by hits, which a history would feign. */
	bool is_suspect = engine->policy->give_back && READ_ONCE(record->unwanted) > 0;
	u32 age = is_suspect ? AMP_HORIZON : amp_ghost_age(engine, cache, page);

	return amp_tag(READ_ONCE(record->id), amp_history_after(age), READ_ONCE(cache->clock.now));
}

#endif /* _MM_AMP_GHOSTS_H */
