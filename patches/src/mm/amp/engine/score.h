/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What an access to a known sample teaches. */
#ifndef _MM_AMP_SCORE_H
#define _MM_AMP_SCORE_H

#include "tables.h"

bool amp_score_access(struct amp_engine *engine, struct amp_cache *cache,
		      const struct amp_sample *sample, struct amp_partition *fetcher);
void amp_score_aged_out(struct amp_engine *engine, struct amp_cache *cache,
			const struct amp_sample *sample);
void amp_score_deletion(struct amp_engine *engine, struct amp_cache *cache,
			const struct amp_sample *sample);

/*
 * Whether a reuse now would need no help from us. Linux does not promote a written page
 * at its first read, so a consumer may be a whole cache behind its producer and still hit.
 */
static inline bool amp_is_near(u16 flags)
{
	return (flags & AMP_SAMPLE_IN_LRU) ||
	       ((flags & AMP_SAMPLE_WRITTEN) && (flags & AMP_SAMPLE_IN_STOCK));
}

#endif /* _MM_AMP_SCORE_H */
