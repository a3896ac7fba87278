/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What an access to a known sample teaches. */
#ifndef _MM_AMP_SCORE_H
#define _MM_AMP_SCORE_H

#include "tables.h"

bool amp_score_access(struct amp_engine *engine, struct amp_cache *cache,
		      const struct amp_sample *sample, struct amp_partition *fetcher);
void amp_score_lru_eviction(struct amp_engine *engine, struct amp_cache *cache,
			    const struct amp_sample *sample);

#endif /* _MM_AMP_SCORE_H */
