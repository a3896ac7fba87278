// SPDX-License-Identifier: GPL-2.0
/* Partitions keep no list of their pages; the rare need for one is met from the tags. */
#include <linux/sched/signal.h>
#include <linux/swap.h>

#include "census.h"
#include "memory.h"
#include "reclaim.h"

/*
 * Returns the partition of the first page that is in one, from *@pfn on. Returns
 * AMP_NO_PARTITION after the last, or if the task is being killed.
 */
static u16 next_tagged(struct amp_state *state, unsigned long *pfn)
{
	for (; *pfn < state->tags.frames.nr_chunks * AMP_CHUNK_PAGES; ++*pfn) {
		u16 *tag = amp_tag_at(&state->tags, *pfn);
		u16 partition = tag ? amp_tag_partition(READ_ONCE(*tag)) : AMP_NO_PARTITION;

		if (*pfn % MAX_ORDER_NR_PAGES == 0) {
			if (fatal_signal_pending(current))
				break;
			cond_resched();
		}
		if (partition != AMP_NO_PARTITION)
			return partition;
		if (!tag)
			*pfn |= AMP_CHUNK_PAGES - 1;
	}
	return AMP_NO_PARTITION;
}

#define for_each_tagged(state, pfn, partition) \
	for (pfn = 0; (partition = next_tagged(state, &pfn)) != AMP_NO_PARTITION; pfn++)

/* Without a lock: a verdict that is changing now may count either way. */
static bool is_loop(struct amp_state *state, u16 id)
{
	const struct amp_partition *partition =
		&state->engine->partitions.slots[id % AMP_NR_PARTITIONS];

	return READ_ONCE(partition->id) == id && READ_ONCE(partition->verdict) == AMP_PATTERN_LOOP;
}

/* Pages that are dirty, mapped or busy stay. Returns -EINTR if the task is killed. */
int amp_free_loop_pages(struct amp_state *state)
{
	unsigned long pfn;
	u16 partition;

	/* A folio in a per-CPU batch looks busy. */
	lru_add_drain_all();

	for_each_tagged(state, pfn, partition) {
		u16 *tag = amp_tag_at(&state->tags, pfn);
		struct folio *folio = is_loop(state, partition) ? amp_folio_try_get(pfn) : NULL;

		if (!folio)
			continue;
		/* With our reference held, the tag proves that it is still the same folio. */
		if (amp_tag_partition(READ_ONCE(*tag)) == partition)
			amp_drop_folio(folio);
		else
			folio_put(folio);
	}
	return fatal_signal_pending(current) ? -EINTR : 0;
}

static bool is_cached(unsigned long pfn)
{
	struct folio *folio = amp_folio_try_get(pfn);
	bool cached;

	if (!folio)
		return false;
	cached = !folio_test_slab(folio) && !folio_test_anon(folio) && READ_ONCE(folio->mapping);
	folio_put(folio);
	return cached;
}

/* A check for tests. It can fail wrongly while pages are coming and going. */
int amp_recount(struct amp_state *state, struct amp_refusal *refusal)
{
	size_t bytes = AMP_NR_PARTITION_IDS * sizeof(long);
	long *counted = amp_alloc(AMP_MEMORY_PAGE_TAGS, bytes, GFP_KERNEL);
	unsigned long pfn;
	int error = 0;
	u16 partition;

	if (!counted) {
		strscpy(refusal->cause, "not enough memory");
		return -ENOMEM;
	}

	for_each_tagged(state, pfn, partition)
		counted[partition] += is_cached(pfn);
	if (fatal_signal_pending(current)) {
		strscpy(refusal->cause, "the writer was killed");
		error = -EINTR;
	}

	for (partition = 0; partition < AMP_NR_PARTITION_IDS && !error; partition++) {
		long size = amp_tags_size(&state->tags, partition);

		if (size != counted[partition]) {
			snprintf(refusal->cause, sizeof(refusal->cause),
				 "a partition of %ld pages has %ld in the cache", size,
				 counted[partition]);
			error = -EUCLEAN;
		}
	}
	amp_free(AMP_MEMORY_PAGE_TAGS, counted, bytes);
	return error;
}
