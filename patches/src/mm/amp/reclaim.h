/* SPDX-License-Identifier: GPL-2.0 */
/* What AMP asks of reclaim. All of it sleeps. The module has its own reclaim.c. */
#ifndef _MM_AMP_RECLAIM_H
#define _MM_AMP_RECLAIM_H

#include <linux/types.h>

struct folio;
struct folio_batch;
struct mem_cgroup;

/* Takes over the batch's references, and returns the number of pages freed. */
unsigned long amp_reclaim_batch(struct folio_batch *batch);
/* Takes over the reference. This is no eviction, and a folio that is busy stays. */
void amp_drop_folio(struct folio *folio);
/* Whether memory.min or memory.low covers all of @memcg, when @root needs room. */
bool amp_is_protected(struct mem_cgroup *root, struct mem_cgroup *memcg);

#endif /* _MM_AMP_RECLAIM_H */
