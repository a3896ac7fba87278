// SPDX-License-Identifier: GPL-2.0
/*
 * The series' backend. Folios leave through reclaim_pages(), as for MADV_PAGEOUT.
 * So they leave shadows, and a refault is counted as after any reclaim.
 */
#include <linux/memcontrol.h>
#include <linux/pagemap.h>

#include "backend.h"
#include "compat.h"

void amp_move_to_tail(struct lruvec *lruvec, struct folio *folio)
{
	amp_relink_at_tail(lruvec, folio);
}

unsigned long amp_evict_batch(struct folio_batch *batch)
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
	folio_batch_reinit(batch);
	return reclaim_pages(&isolated);
}
