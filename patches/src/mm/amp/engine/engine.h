/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The code that decides. It knows nothing of folios or time, and is told only about
 * sampled pages. Each call takes the lock of one cache, if any, and never sleeps.
 */
#ifndef _MM_AMP_ENGINE_H
#define _MM_AMP_ENGINE_H

#include "advice.h"

struct amp_advice {
	u16 partition;		/* its id, or AMP_NO_PARTITION */
	bool demote;
};

bool amp_engine_hit(struct amp_engine *engine, u64 key, bool mapped);
struct amp_outcome amp_engine_fetch(struct amp_engine *engine, struct amp_cache *cache, u64 key,
				    u64 place, const struct amp_user *user,
				    const struct amp_load *load);
void amp_engine_clean(struct amp_engine *engine, u64 key);
void amp_engine_move(struct amp_engine *engine, u64 key, u64 place);
void amp_engine_remove(struct amp_engine *engine, u64 key, bool reclaimed);

bool amp_engine_advise(struct amp_engine *engine, const struct amp_user *user,
		       struct amp_advice *advice);
void amp_engine_enrol(struct amp_engine *engine, struct amp_cache *cache,
		      const struct amp_user *user);
void amp_engine_decline(struct amp_engine *engine, const struct amp_user *user);
bool amp_engine_renew(struct amp_engine *engine, struct amp_cache *cache, bool inherit);

#endif /* _MM_AMP_ENGINE_H */
