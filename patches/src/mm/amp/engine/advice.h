/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The engine's inner interface: what to do about a sampled fetch. */
#ifndef _MM_AMP_ADVICE_H
#define _MM_AMP_ADVICE_H

#include "engine.h"

struct amp_fetch {
	struct amp_engine *engine;
	struct amp_cache *cache;
	struct amp_sample *sample;
	struct amp_partition *partition;	/* NULL, like @file, if it is left alone */
	struct amp_file *file;
	u32 absence;			/* ticks since its last access, or U32_MAX */
	bool lost;			/* plain LRU would have hit */
	bool written;
	struct amp_outcome outcome;
};

void amp_advice_update(struct amp_fetch *fetch);

#endif /* _MM_AMP_ADVICE_H */
