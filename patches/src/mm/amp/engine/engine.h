/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The code that decides. It knows nothing of folios, locks or time, and is told
 * only about sampled pages. The caller serializes all calls but
 * amp_engine_advise().
 */
#ifndef _MM_AMP_ENGINE_H
#define _MM_AMP_ENGINE_H

#include "cache.h"
#include "partitions.h"

#define AMP_NR_CACHES		1024

struct amp_engine {
	struct amp_partitions partitions;
	struct amp_cache caches[AMP_NR_CACHES];
	struct amp_samples samples;
	const struct amp_policy *policy;
	bool rule_matched[AMP_POLICY_MAX_RULES];
	unsigned int shift;	/* one page in 1 << shift is sampled */
	s64 saved;		/* samples, against plain LRU */
	u64 backoffs;
	u32 predicted;		/* a fraction of a saved sample, when observing */
};

/* Who is using a page. */
struct amp_user {
	u64 context;		/* 0 if unknown */
	u64 cgroup;		/* that the page is charged to; never 0 */
	u64 file;
	const char *comm;	/* AMP_COMM_SIZE bytes, or NULL */
	bool mapped;
	bool writing;
};

struct amp_advice {
	u16 partition;		/* its id, or AMP_NO_PARTITION */
	bool demote;
};

/* What follows from a sampled fetch. */
struct amp_outcome {
	bool acting;		/* some partition in this cgroup is being demoted */
	bool backoff;	/* the guard has just stopped us */
	bool flush;		/* written pages should now be cleaned, so that they can leave */
	bool release;		/* this sample, and the pages that it stands for, should go: */
	u32 key;
	u32 place;
};

size_t amp_engine_bytes(u64 memory_pages);
struct amp_engine *amp_engine_init(void *zeroed, u64 memory_pages,
				   const struct amp_policy *policy);

bool amp_engine_hit(struct amp_engine *engine, u32 key, bool mapped);
struct amp_outcome amp_engine_fetch(struct amp_engine *engine, u32 key, u32 place,
				    const struct amp_user *user, const struct amp_load *load);
void amp_engine_clean(struct amp_engine *engine, u32 key);
void amp_engine_move(struct amp_engine *engine, u32 key, u32 place);
void amp_engine_remove(struct amp_engine *engine, u32 key, bool reclaimed);

bool amp_engine_advise(struct amp_engine *engine, const struct amp_user *user,
		       struct amp_advice *advice);
void amp_engine_enrol(struct amp_engine *engine, const struct amp_user *user);

struct amp_cache *amp_engine_cache(struct amp_engine *engine, u64 cgroup);

#endif /* _MM_AMP_ENGINE_H */
