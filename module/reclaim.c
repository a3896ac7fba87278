// SPDX-License-Identifier: GPL-2.0
/* In place of mm/amp/reclaim.c. Folios are invalidated, so they leave no shadows. */
#include <linux/cgroup.h>

#include "amp/memcg.h"
#include "amp/reclaim.h"
#include "layer.h"

unsigned long amp_reclaim_batch(struct folio_batch *batch)
{
	return amp_invalidate(batch, AMP_INVALIDATE_EVICT);
}

void amp_drop_folio(struct folio *folio)
{
	struct folio_batch batch;

	folio_batch_init(&batch);
	folio_batch_add(&batch, folio);
	amp_invalidate(&batch, AMP_INVALIDATE_DROP);
}

static unsigned long claim_of(struct mem_cgroup *memcg)
{
	return max(READ_ONCE(memcg->memory.min), READ_ONCE(memcg->memory.low));
}

/* Each ancestor must back the claim. Unlike reclaim, this ignores what siblings claim. */
bool amp_is_protected(struct mem_cgroup *root, struct mem_cgroup *memcg)
{
	unsigned long usage;

	if (cgrp_dfl_root.flags & CGRP_ROOT_MEMORY_RECURSIVE_PROT)
		while (memcg && memcg != root && !claim_of(memcg))
			memcg = parent_mem_cgroup(memcg);
	if (!memcg || memcg == root)
		return false;

	for (usage = amp_memcg_usage(memcg); memcg && memcg != root;
	     memcg = parent_mem_cgroup(memcg))
		if (claim_of(memcg) < usage)
			return false;
	return true;
}
