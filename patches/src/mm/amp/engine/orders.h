/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A sample's way into and out of its cache's three orders. All need the cache's lock. */
#ifndef _MM_AMP_ORDERS_H
#define _MM_AMP_ORDERS_H

#include "tables.h"

void amp_orders_use(struct amp_engine *engine, struct amp_cache *cache, struct amp_sample *sample);
void amp_orders_evict(struct amp_engine *engine, struct amp_cache *cache,
		      struct amp_sample *sample);
void amp_orders_forget(struct amp_engine *engine, struct amp_cache *cache,
		       struct amp_sample *sample);
void amp_orders_trim(struct amp_engine *engine, struct amp_cache *cache);

#endif /* _MM_AMP_ORDERS_H */
