// SPDX-License-Identifier: GPL-2.0
/*
 * invalidate_mapping_pages() is the module's only means to act. It frees a range's
 * clean, unused folios, and moves those that somebody holds to the tail of their LRU
 * list. So holding them demotes them. Linux promises no such thing; see selftest.c.
 */
#include <linux/fs.h>
#include <linux/sched/mm.h>

#include "layer.h"

/* Folios that lie next to each other in one file, in either order. */
struct run {
	struct folio **folios;
	unsigned int count;
	struct address_space *mapping;
	pgoff_t start, end;
};

static bool extend(struct run *run, struct folio *folio)
{
	if (READ_ONCE(folio->mapping) != run->mapping)
		return false;
	if (folio->index == run->end)
		run->end = folio_next_index(folio);
	else if (folio_next_index(folio) == run->start)
		run->start = folio->index;
	else
		return false;
	run->count++;
	return true;
}

static struct run find_run(struct folio **folios, unsigned int most)
{
	struct run run = {
		.folios = folios,
		.count = 1,
		.mapping = READ_ONCE(folios[0]->mapping),
		.start = folios[0]->index,
		.end = folio_next_index(folios[0]),
	};

	while (run.count < most && extend(&run, folios[run.count]))
		;
	return run;
}

/*
 * As for a shrinker, s_umount keeps an unmount from finding the inode busy. On a frozen
 * file system our iput() could be the last, and wait for a thaw that needs that lock.
 */
static bool pin_inode(struct inode *inode)
{
	struct super_block *sb = inode->i_sb;

	if (!down_read_trylock(&sb->s_umount))
		return false;
	if ((sb->s_flags & SB_ACTIVE) && sb->s_writers.frozen == SB_UNFROZEN && igrab(inode))
		return true;
	up_read(&sb->s_umount);
	return false;
}

static void unpin_inode(struct inode *inode)
{
	struct super_block *sb = inode->i_sb;

	iput(inode);
	up_read(&sb->s_umount);
}

/* A locked folio keeps its mapping alive. Returns NULL if the run is to be left alone. */
static struct inode *pin_run(const struct run *run)
{
	for (unsigned int i = 0; run->mapping && i < run->count; i++) {
		struct folio *folio = run->folios[i];
		struct inode *inode = NULL;

		if (!folio_test_lru(folio) || folio_test_anon(folio) ||
		    folio_test_swapbacked(folio) || !folio_trylock(folio))
			continue;
		if (folio->mapping == run->mapping)
			inode = run->mapping->host;
		/* Some file systems keep metadata in mappings that no inode contains. */
		if (inode && (run->mapping != &inode->i_data || !pin_inode(inode)))
			inode = NULL;
		folio_unlock(folio);
		return inode;
	}
	return NULL;
}

static void put_run(const struct run *run)
{
	for (unsigned int i = 0; i < run->count; i++)
		folio_put(run->folios[i]);
}

static unsigned long invalidate_range(const struct run *run, enum amp_invalidation purpose)
{
	/* As reclaim_pages() does; it also tells our own hook that this is an eviction. */
	unsigned int flags = memalloc_flags_save(purpose == AMP_INVALIDATE_EVICT ? PF_MEMALLOC : 0);
	unsigned long freed = invalidate_mapping_pages(run->mapping, run->start, run->end - 1);

	memalloc_flags_restore(flags);
	return freed;
}

/* From 7.3 on, MGLRU leaves a folio in place if it is in the oldest generation. */
static void move_to_tail_of_generation(struct folio *folio)
{
#ifdef CONFIG_LRU_GEN
	struct lru_gen_folio *lrugen;
	struct lruvec *lruvec;
	int gen;

	if (folio_lru_gen(folio) < 0 || folio_mapped(folio) || !folio_test_clear_lru(folio))
		return;
	lruvec = folio_lruvec_lock_irq(folio);
	lrugen = &lruvec->lrugen;
	gen = folio_lru_gen(folio);
	if (gen == lru_gen_from_seq(lrugen->min_seq[LRU_GEN_FILE]) && folio_is_file_lru(folio))
		list_move_tail(&folio->lru, &lrugen->folios[gen][LRU_GEN_FILE][folio_zonenum(folio)]);
	folio_set_lru(folio);
	lruvec_unlock_irq(lruvec);
#endif
}

static unsigned long invalidate_run(const struct run *run, enum amp_invalidation purpose)
{
	struct inode *inode = pin_run(run);
	unsigned long freed = 0;

	if (purpose != AMP_INVALIDATE_DEMOTE)
		put_run(run);
	if (inode) {
		freed = invalidate_range(run, purpose);
		unpin_inode(inode);
	}
	if (purpose != AMP_INVALIDATE_DEMOTE)
		return freed;
	for (unsigned int i = 0; AMP_LINUX_7_3 && inode && i < run->count; i++)
		move_to_tail_of_generation(run->folios[i]);
	put_run(run);
	return freed;
}

/* Sleeps, empties the batch, and returns the number of pages freed. */
unsigned long amp_invalidate(struct folio_batch *batch, enum amp_invalidation purpose)
{
	unsigned long freed = 0;
	struct run run;

	for (unsigned int i = 0; i < folio_batch_count(batch); i += run.count) {
		run = find_run(batch->folios + i, folio_batch_count(batch) - i);
		freed += invalidate_run(&run, purpose);
	}
	folio_batch_reinit(batch);
	return freed;
}
