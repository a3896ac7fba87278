// SPDX-License-Identifier: GPL-2.0
/*
 * Narrow windows leave islands in a file: a few cached pages among absent ones. Readahead
 * starts a new request after each, so a later scan would make more than under Linux's
 * windows. Instead an island is reclaimed just before the scan's window is read, and comes
 * back with it. That saves one request for certain, and can cost at most one, later.
 */
#include <linux/pagemap.h>

#include "../backend.h"
#include "../compat.h"
#include "../memcg.h"
#include "islands.h"

/* If it is needed again, it is read twice for nothing. That is to cost a request at most. */
#define MAX_ISLAND_PAGES	(AMP_REQUEST_PAGES / 2)

static u32 *slot_of(struct amp_readahead *tables, u64 key)
{
	return &tables->narrowed_files[(key >> 32) % ARRAY_SIZE(tables->narrowed_files)];
}

/* Islands that Linux's own windows leave are left alone, as they would be without us. */
void amp_islands_expect(struct amp_readahead *tables, u64 file, u64 cgroup)
{
	u64 key = amp_mix(file, cgroup);
	u32 *slot = slot_of(tables, key);

	if (READ_ONCE(*slot) != (u32)key)
		WRITE_ONCE(*slot, (u32)key);
}

bool amp_islands_expected(struct amp_readahead *tables, u64 file, u64 cgroup)
{
	u64 key = amp_mix(file, cgroup);

	return READ_ONCE(*slot_of(tables, key)) == (u32)key;
}

static bool is_cached(const void *entry)
{
	return entry && !xa_is_value(entry);
}

/* The first run of cached pages in @span. It is empty if there is none, or it may go on. */
static struct amp_span first_run(struct address_space *mapping, struct amp_span span)
{
	XA_STATE(xas, &mapping->i_pages, span.start);
	pgoff_t start = span.start;

	guard(rcu)();
	for (pgoff_t index = span.start; index < span.end; index++) {
		if (is_cached(xas_next(&xas)))
			continue;
		if (start < index)
			return (struct amp_span){ start, index };
		start = index + 1;
	}
	return (struct amp_span){};
}

/* The scanner's own lookups have left it mapped, and its fault is about to map it again. */
static bool is_only_scanners(struct folio *folio, struct vm_area_struct *vma)
{
	const struct rb_node *node = vma ? &vma->shared.rb : NULL;

	if (!node || folio_test_mlocked(folio))
		return false;
	/* A mapping that comes just now finds the page on its way back in. */
	return data_race(!rb_parent(node) && !node->rb_left && !node->rb_right);
}

/* PG_workingset would spare too many: MGLRU sets it at each refault through a mapping. */
static bool is_expendable(struct folio *folio, const struct amp_scanner *scanner)
{
	guard(rcu)();
	return folio_test_lru(folio) && !folio_test_active(folio) && !folio_test_dirty(folio) &&
	       !folio_test_writeback(folio) && !folio_test_locked(folio) &&
	       (!folio_mapped(folio) || is_only_scanners(folio, scanner->vma)) &&
	       folio_nr_pages(folio) <= MAX_ISLAND_PAGES &&
	       amp_memcg_id(folio_memcg(folio)) == scanner->cgroup;
}

/* One page that stays splits the request as well as all of them. */
static void take_island(struct address_space *mapping, struct amp_span island,
			const struct amp_scanner *scanner, struct folio_batch *victims)
{
	pgoff_t next = island.start;
	struct folio_batch found;
	unsigned int i;

	folio_batch_init(&found);
	filemap_get_folios(mapping, &next, island.end - 1, &found);
	for (i = 0; i < folio_batch_count(&found); i++) {
		if (!is_expendable(found.folios[i], scanner)) {
			folios_put(&found);
			return;
		}
	}
	for (i = 0; i < folio_batch_count(&found); i++)
		folio_batch_add(victims, found.folios[i]);
}

/* Sleeps. Takes only clean, inactive folios of the scanner's cgroup, that nobody else maps. */
void amp_islands_clear(struct address_space *mapping, struct amp_span window,
		       const struct amp_scanner *scanner)
{
	struct folio_batch victims;
	struct amp_span run;

	folio_batch_init(&victims);
	while ((run = first_run(mapping, window)).end) {
		if (amp_span_pages(run) <= MAX_ISLAND_PAGES)
			take_island(mapping, run, scanner, &victims);
		if (folio_batch_space(&victims) < MAX_ISLAND_PAGES)
			amp_evict_batch(&victims);
		window.start = run.end;
	}
	amp_evict_batch(&victims);
}
