// SPDX-License-Identifier: GPL-2.0
/*
 * Gives back the pages that an idle sample stands for.
 *
 * Partitions have no lists, but the LRU lists serve: the folios between one
 * sample of a partition and its next were last used at about the same time,
 * whichever files they belong to.
 */
#include <linux/mm.h>
#include <linux/mm_inline.h>
#include <trace/events/amp.h>

#include "compat.h"
#include "demote.h"
#include "keys.h"
#include "release.h"

/* Bound the time under the LRU lock, and the work for one sample. */
#define MAX_SCANNED	128
#define MAX_BATCHES	8

struct release {
	struct amp_state *state;
	struct folio_batch batch;
	u16 partition;
	int refs;	/* of the sample; hotter folios stay */
};

static int mglru_refs(struct folio *folio)
{
#ifdef CONFIG_LRU_GEN
	return folio_lru_refs(folio);
#else
	return 0;
#endif
}

/* Under either LRU, the head of a list lies inside the lruvec. */
static bool is_list_head(const struct lruvec *lruvec, const struct list_head *node)
{
	return in_range((unsigned long)node, (unsigned long)lruvec, sizeof(*lruvec));
}

static bool has_sample(struct folio *folio, const u16 *tags)
{
	for (long page = 0; page < folio_nr_pages(folio); page++)
		if (READ_ONCE(tags[page]) & AMP_TAG_SAMPLED)
			return true;
	return false;
}

/* Fills the batch with peers newer than @from. Returns true if there may be more. */
static bool gather_peers(struct release *release, struct lruvec *lruvec, struct folio *from)
{
	struct list_head *node = from->lru.prev;

	lockdep_assert_held(&lruvec->lru_lock);

	for (unsigned int i = 0; i < MAX_SCANNED && !is_list_head(lruvec, node); i++) {
		struct folio *folio = list_entry(node, struct folio, lru);
		const u16 *tags = amp_folio_tags(&release->state->tags, folio);

		node = node->prev;
		if (!tags || amp_tag_partition(READ_ONCE(*tags)) != release->partition)
			continue;
		if (has_sample(folio, tags))
			break;
		if (mglru_refs(folio) <= release->refs && folio_try_get(folio) &&
		    !folio_batch_add(&release->batch, folio))
			return true;
	}
	return false;
}

static bool find_peers(struct release *release, struct folio *from)
{
	struct lruvec *lruvec;
	bool more;

	/* This keeps it on its list. */
	if (!folio_test_clear_lru(from))
		return false;

	lruvec = folio_lruvec_lock_irq(from);
	more = !folio_test_unevictable(from) && gather_peers(release, lruvec, from);
	folio_set_lru(from);
	lruvec_unlock_irq(lruvec);
	return more;
}

static void release_folio(struct release *release, struct folio *folio)
{
	u16 *tags = amp_folio_tags(&release->state->tags, folio);

	if (tags && (folio_test_dirty(folio) || folio_test_writeback(folio))) {
		amp_tags_mark(tags, folio_nr_pages(folio), AMP_TAG_LEAVING);
	} else if (tags && !folio_mapped(folio)) {
		amp_tags_mark(tags, folio_nr_pages(folio), AMP_TAG_DEMOTED);
		amp_demote(folio);
	}
	folio_put(folio);
}

/* Takes over the caller's reference to @folio. */
static void release_from(struct release *release, struct folio *folio)
{
	for (unsigned int batches = 1; folio; batches++) {
		bool more = find_peers(release, folio) && batches < MAX_BATCHES;

		release_folio(release, folio);
		folio = more ? release->batch.folios[--release->batch.nr] : NULL;
		for (unsigned int i = 0; i < folio_batch_count(&release->batch); i++)
			release_folio(release, release->batch.folios[i]);
		folio_batch_reinit(&release->batch);
	}
}

/* The page may have left since the engine named it. */
static bool is_sample(struct amp_state *state, struct folio *folio, unsigned long pfn, u32 check)
{
	bool same;

	if (!folio_test_lru(folio) || !folio_trylock(folio))
		return false;
	same = !folio_test_anon(folio) && folio->mapping &&
	       amp_key_check(amp_page_key(state, folio, pfn - folio_pfn(folio))) == check;
	folio_unlock(folio);
	return same;
}

/* Returns true, and sets *@memcg to theirs, if there were any. That lasts until RCU lets go. */
bool amp_release(struct amp_state *state, unsigned long pfn, u32 check, struct mem_cgroup **memcg)
{
	struct folio *folio = amp_folio_try_get(pfn);
	struct release release = { .state = state };
	const u16 *tags;

	if (!folio)
		return false;
	tags = is_sample(state, folio, pfn, check) ? amp_folio_tags(&state->tags, folio) : NULL;
	release.partition = tags ? amp_tag_partition(READ_ONCE(*tags)) : AMP_NO_PARTITION;
	if (release.partition == AMP_NO_PARTITION) {
		folio_put(folio);
		return false;
	}

	trace_mm_amp_release(folio);
	folio_batch_init(&release.batch);
	release.refs = mglru_refs(folio);
	*memcg = folio_memcg(folio);
	release_from(&release, folio);
	return true;
}
