// SPDX-License-Identifier: GPL-2.0
/* Chooses clean, unmapped folios from the tails of the LRU lists, and has them reclaimed. */
#include <linux/mm.h>
#include <linux/mm_inline.h>
#include <linux/pagemap.h>

#include "compat.h"
#include "evict.h"
#include "reclaim.h"

/* Bounds the time under the LRU lock. */
#define MAX_SKIPPED	64

struct search {
	struct amp_state *state;
	enum amp_victims victims;
	unsigned long wanted;	/* pages; a large folio may exceed it */
	unsigned long allowed;	/* but not this */
	unsigned long found;
	struct folio_batch batch;
};

/* Returns NULL if the page has none, or it has been forgotten. */
static const struct amp_partition *partition_of(const struct amp_engine *engine, u16 tag)
{
	u16 id = amp_tag_partition(tag);
	const struct amp_partition *partition = &engine->partitions.slots[id % AMP_NR_PARTITIONS];

	return id != AMP_NO_PARTITION && READ_ONCE(partition->id) == id ? partition : NULL;
}

static bool is_pinned(const struct amp_engine *engine, u16 tag)
{
	const struct amp_partition *partition = partition_of(engine, tag);

	if (amp_tag_partition(tag) == AMP_NO_PARTITION)
		return !amp_tag_unclaimed(tag) && engine->policy->unlisted == AMP_PATTERN_DEFAULT;
	return partition && READ_ONCE(partition->rule) == AMP_PATTERN_DEFAULT;
}

/* A scan read it before we knew that for a scan. On one list it would be next in line. */
static bool is_spent(const struct amp_engine *engine, struct folio *folio, u16 tag)
{
	const struct amp_partition *partition = partition_of(engine, tag);

	return partition && READ_ONCE(partition->verdict) == AMP_PATTERN_ONESHOT &&
	       READ_ONCE(partition->demoting) && !(tag & AMP_TAG_LEAVING) &&
	       !folio_test_workingset(folio);
}

/* File systems use their metadata without passing our hooks. Inodes are freed by RCU. */
static bool is_file_data(struct folio *folio)
{
	struct address_space *mapping = folio_mapping(folio);

	return mapping && mapping->host && S_ISREG(mapping->host->i_mode);
}

/* As by a socket that is still sending it. Trying would cost the folio its place at the tail. */
static bool is_held(struct folio *folio)
{
	return folio_ref_count(folio) > folio_nr_pages(folio) + folio_test_private(folio);
}

static bool is_victim(const struct search *search, struct folio *folio)
{
	const u16 *tags = amp_folio_tags(&search->state->tags, folio);
	u16 tag;

	if (!tags || folio_test_anon(folio) || folio_mapped(folio) || folio_test_dirty(folio) ||
	    folio_test_writeback(folio) || folio_test_locked(folio) || is_held(folio))
		return false;

	tag = READ_ONCE(*tags);
	switch (search->victims) {
	case AMP_VICTIMS_DEMOTED:
		if (folio_test_active(folio))
			return false;
		return tag & AMP_TAG_DEMOTED ? !folio_test_referenced(folio) :
					       is_spent(search->state->engine, folio, tag);
	case AMP_VICTIMS_OLD:
		return tag == AMP_TAG_OLD && is_file_data(folio);
	default:
		return tag != AMP_TAG_WAS_MAPPED && !is_pinned(search->state->engine, tag) &&
		       is_file_data(folio);
	}
}

static bool is_done(struct search *search)
{
	return search->found >= search->wanted || !folio_batch_space(&search->batch);
}

static void search_list(struct search *search, struct lruvec *lruvec, struct list_head *list)
{
	unsigned int skipped = 0;
	struct folio *folio;

	if (is_done(search) || list_empty(list))
		return;

	spin_lock_irq(&lruvec->lru_lock);
	list_for_each_entry_reverse(folio, list, lru) {
		if (is_victim(search, folio) &&
		    search->found + folio_nr_pages(folio) <= search->allowed &&
		    folio_try_get(folio)) {
			search->found += folio_nr_pages(folio);
			folio_batch_add(&search->batch, folio);
		} else {
			skipped++;
		}
		if (is_done(search) || skipped == MAX_SKIPPED)
			break;
	}
	spin_unlock_irq(&lruvec->lru_lock);
}

/* The lists of the LRU that is not in use are empty. */
static void search_lruvec(struct search *search, struct lruvec *lruvec)
{
#ifdef CONFIG_LRU_GEN
	struct lru_gen_folio *lrugen = &lruvec->lrugen;
	unsigned long oldest = READ_ONCE(lrugen->min_seq[LRU_GEN_FILE]);

	for (unsigned long seq = oldest; seq < oldest + MAX_NR_GENS; seq++)
		for (int zone = 0; zone < MAX_NR_ZONES; zone++)
			search_list(search, lruvec,
				    &lrugen->folios[lru_gen_from_seq(seq)][LRU_GEN_FILE][zone]);
#endif
	search_list(search, lruvec, &lruvec->lists[LRU_INACTIVE_FILE]);
	if (search->victims != AMP_VICTIMS_DEMOTED)
		search_list(search, lruvec, &lruvec->lists[LRU_ACTIVE_FILE]);
}

/**
 * amp_evict() - Reclaim one batch of folios.
 * @state: The partitions.
 * @memcg: Whose folios; the caller holds a reference.
 * @root: The memcg of the limit that needs the room.
 * @victims: Which folios.
 * @wanted: No more are looked for once this many pages are found.
 *
 * Context: Sleeps. The caller holds no lock.
 * Return: the number of pages freed.
 */
unsigned long amp_evict(struct amp_state *state, struct mem_cgroup *memcg, struct mem_cgroup *root,
			enum amp_victims victims, unsigned long wanted)
{
	struct search search = {
		.state = state,
		.victims = victims,
		.wanted = wanted,
		.allowed = amp_memcg_unprotected(memcg, root),
	};
	unsigned long freed;
	int node;

	if (!search.allowed || !amp_scope_covers(&state->scope, memcg))
		return 0;

	folio_batch_init(&search.batch);
	scoped_guard(rcu)
		for_each_node_state(node, N_MEMORY)
			search_lruvec(&search, mem_cgroup_lruvec(memcg, NODE_DATA(node)));
	freed = amp_reclaim_batch(&search.batch);
	this_cpu_add(state->cpus->evicted, freed);
	return freed;
}
