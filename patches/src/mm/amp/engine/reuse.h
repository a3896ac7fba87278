/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Reuse distances, which tell how often plain LRU would miss at any size. Each level is a
 * short LRU list of half of the last one's pages, and so reaches twice as far. A read counts
 * at the first level that has its page.
 */
#ifndef _MM_AMP_REUSE_H
#define _MM_AMP_REUSE_H

#include "../portable.h"

#define AMP_REUSE_LEVELS	10
#define AMP_REUSE_KEYS		256
#define AMP_REUSE_STEP		8

struct amp_reuse_level {
	u32 keys[AMP_REUSE_KEYS];			/* the latest first; 0 for none */
	u64 reads[AMP_REUSE_KEYS / AMP_REUSE_STEP + 1];	/* by place; the last found none */
};

/*
 * The page belongs to the first @depth of the @levels. It lies no further down in a level than
 * in the one before, so one search from the last level to the first finds all its places.
 */
static inline void amp_reuse_note(struct amp_reuse_level *levels, unsigned int depth, u32 key,
				  bool is_read)
{
	u64 *later_count = NULL;

	for (unsigned int place = 0; depth--;) {
		struct amp_reuse_level *level = &levels[depth];
		unsigned int nearest = depth ? AMP_REUSE_KEYS / 2 : 0;

#pragma GCC unroll 16
		for (; place < AMP_REUSE_KEYS; place++)
			if (level->keys[place] == key)
				break;
		memmove(level->keys + 1, level->keys,
			min_t(u32, place, AMP_REUSE_KEYS - 1) * sizeof(key));
		level->keys[0] = key;
		if (later_count && place == AMP_REUSE_KEYS)
			*later_count += is_read;
		later_count = &level->reads[max(place, nearest) / AMP_REUSE_STEP];
	}
	if (later_count)
		*later_count += is_read;
}

#endif /* _MM_AMP_REUSE_H */
