// SPDX-License-Identifier: GPL-2.0
/*
 * Folios leave through reclaim_pages(), as for MADV_PAGEOUT. So they leave shadows,
 * and a refault is counted as after any reclaim.
 */
#include <linux/memcontrol.h>
#include <linux/pagemap.h>

#include "compat.h"
#include "reclaim.h"

unsigned long amp_reclaim_batch(struct folio_batch *batch)
{
	LIST_HEAD(isolated);

	for (unsigned int i = 0; i < folio_batch_count(batch); i++) {
		struct folio *folio = batch->folios[i];

		if (folio_isolate_lru(folio)) {
			/* It may have been locked into memory since. */
			if (folio_test_unevictable(folio))
				folio_putback_lru(folio);
			else
				list_add(&folio->lru, &isolated);
		}
		folio_put(folio);
	}
	return reclaim_pages(&isolated);
}

void amp_drop_folio(struct folio *folio)
{
	if (folio_test_lru(folio) && !folio_test_anon(folio) && folio_trylock(folio)) {
		mapping_evict_folio(folio_mapping(folio), folio);
		folio_unlock(folio);
	}
	folio_put(folio);
}

/* As reclaim would find it, so that nobody gains by a claim that its parent does not back. */
bool amp_is_protected(struct mem_cgroup *root, struct mem_cgroup *memcg)
{
	mem_cgroup_calculate_protection(root, memcg);
	return mem_cgroup_below_min(root, memcg) || mem_cgroup_below_low(root, memcg);
}
