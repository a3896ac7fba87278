// SPDX-License-Identifier: GPL-2.0
/* In place of mm/amp/backend.c: the same actions, by what Linux exports. */
#include <linux/sched/mm.h>

#include "amp/backend.h"
#include "layer.h"

/*
 * Linux's inline functions move a folio between its lists, and keep their counts. The two
 * below are what those call. One update is exported only by folio, so we note which moves.
 */
static DEFINE_PER_CPU(struct folio *, moving);

void amp_mod_lruvec_state(struct lruvec *lruvec, enum node_stat_item item, int change)
{
	lruvec_stat_mod_folio(this_cpu_read(moving), item, change);
}

void mem_cgroup_update_lru_size(struct lruvec *lruvec, enum lru_list lru, int zone,
				amp_lru_change_t change)
{
	if (!mem_cgroup_disabled())
		container_of(lruvec, struct mem_cgroup_per_node, lruvec)
			->lru_zone_size[zone][lru] += change;
}

void amp_move_to_tail(struct lruvec *lruvec, struct folio *folio)
{
	lockdep_assert_irqs_disabled();

	this_cpu_write(moving, folio);
	amp_relink_at_tail(lruvec, folio);
}

/*
 * A file system that has ->error_remove_folio lets a folio go on no more than its lock, at
 * any time. So we hold neither inode nor mount, and wait for nothing. Nobody can dirty a
 * folio without either that lock, or a reference from before we looked.
 */
static bool evict_locked(struct folio *folio)
{
	struct address_space *mapping = folio->mapping;

	if (!mapping->a_ops->error_remove_folio || mapping_release_always(mapping) ||
	    folio_test_dirty(folio) || folio_test_writeback(folio) || folio_mapped(folio) ||
	    folio_ref_count(folio) > folio_nr_pages(folio) + folio_test_private(folio) + 1)
		return false;
	if (!filemap_release_folio(folio, 0) || folio_test_private_2(folio))
		return false;

	/* Once the folio is gone, only RCU keeps the inode. */
	guard(rcu)();
	return !generic_error_remove_folio(mapping, folio);
}

static bool evict(struct folio *folio)
{
	bool freed;

	if (!folio_test_lru(folio) || !folio_trylock(folio))
		return false;
	freed = amp_folio_inode(folio) && evict_locked(folio);
	folio_unlock(folio);
	return freed;
}

/* The folios leave no shadows. */
unsigned long amp_evict_batch(struct folio_batch *batch)
{
	/* As reclaim_pages() does; it also tells our own hook that this is an eviction. */
	unsigned int flags = memalloc_noreclaim_save();
	unsigned long freed = 0;

	for (unsigned int i = 0; i < folio_batch_count(batch); i++)
		freed += evict(batch->folios[i]) ? folio_nr_pages(batch->folios[i]) : 0;
	memalloc_noreclaim_restore(flags);
	folios_put(batch);
	return freed;
}
