/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What to do about a sampled fetch. */
#ifndef _MM_AMP_ADVICE_H
#define _MM_AMP_ADVICE_H

#include "tables.h"

/* What follows from a sampled fetch. */
struct amp_outcome {
	bool acting;	/* some partition of this cgroup is being demoted */
	bool demoting;	/* this one is */
	bool backoff;	/* the guard has just stopped us */
	bool flush;	/* written pages should now be cleaned, so that they can leave */
	bool looping;	/* it is a loop, so pages that were never seen in use should go first */
	bool release;	/* this sample, and the pages that it stands for, should go: */
	u32 check;	/* its amp_key_check() */
	u64 place;
};

struct amp_fetch {
	struct amp_engine *engine;
	struct amp_cache *cache;
	struct amp_cgroup *cgroup;
	struct amp_sample *sample;
	struct amp_partition *partition;	/* NULL if it is left alone */
	struct amp_file *file;			/* NULL if the file has no evidence */
	u32 absence;				/* ticks since its last access, or U32_MAX */
	bool lost;				/* plain LRU would have hit */
	bool written;
	struct amp_outcome outcome;
};

void amp_advice_update(struct amp_fetch *fetch);

#endif /* _MM_AMP_ADVICE_H */
