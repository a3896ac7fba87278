// SPDX-License-Identifier: GPL-2.0
/* The partitions' hooks, from the nearest events that an unmodified kernel has. */
#include <linux/amp.h>
#include <linux/buffer_head.h>
#include <linux/iomap.h>
#include <linux/migrate.h>
#include <linux/rmap.h>
#include <trace/events/filemap.h>

#include "amp/state.h"
#include "layer.h"

#define NR_LONG_READS	256

/* How far a task's read has been reported. Tasks can share one, so it is only a hint. */
static struct long_read {
	const struct address_space *mapping;
	pgoff_t index, next, last;
} ____cacheline_aligned_in_smp long_reads[NR_LONG_READS];

static void on_add(void *unused, struct folio *folio)
{
	if (!folio_test_hugetlb(folio))
		__amp_folio_added(folio);
}

/* Only reclaim and invalidation freeze a folio, and only the first may use the reserves. */
static void on_delete(void *unused, struct folio *folio)
{
	__amp_folio_removed(folio, (current->flags & PF_MEMALLOC) && !folio_ref_count(folio));
}

/* The event has no offsets within pages, so each page counts as read to its end. */
static pgoff_t report_read(struct address_space *mapping, pgoff_t index, pgoff_t from, pgoff_t last)
{
	struct folio_batch batch;

	folio_batch_init(&batch);
	amp_get_read_batch(mapping, index, from, last, &batch);
	for (unsigned int i = 0; i < folio_batch_count(&batch); i++) {
		struct folio *folio = batch.folios[i];
		pgoff_t end = min(folio_next_index(folio), last + 1);

		if (from < end) {
			__amp_folio_read(mapping->host, folio, (from - folio->index) << PAGE_SHIFT,
					 (end - from) << PAGE_SHIFT);
			from = end;
		}
		folio_put(folio);
	}
	amp_demotion_tick();
	return from;
}

static noinline void report_long_read(struct address_space *mapping, pgoff_t index, pgoff_t last)
{
	struct long_read *read = &long_reads[current->pid % NR_LONG_READS];
	pgoff_t end = DIV_ROUND_UP(i_size_read(mapping->host), PAGE_SIZE);
	pgoff_t from = index;

	if (index >= end)
		return;
	if (READ_ONCE(read->mapping) == mapping && READ_ONCE(read->last) == last &&
	    READ_ONCE(read->index) < index)
		from = max(index, READ_ONCE(read->next));
	WRITE_ONCE(read->mapping, mapping);
	WRITE_ONCE(read->index, index);
	WRITE_ONCE(read->last, last);
	WRITE_ONCE(read->next, report_read(mapping, index, from, min(last, end - 1)));
}

/* As xa_load(), whose calls would be most of what we add to a cached read. May miss in a race. */
static __always_inline struct folio *peek_folio(struct address_space *mapping, pgoff_t index)
{
	void *entry = rcu_dereference_sched(mapping->i_pages.xa_head);

	while (xa_is_node(entry)) {
		struct xa_node *node = xa_to_node(entry);

		entry = rcu_dereference_sched(node->slots[(index >> node->shift) & XA_CHUNK_MASK]);
		if (unlikely(xa_is_sibling(entry)))
			entry = rcu_dereference_sched(node->slots[xa_to_sibling(entry)]);
	}
	return xa_is_internal(entry) || xa_is_value(entry) ? NULL : entry;
}

/*
 * A tracepoint runs without preemption, which holds off RCU. This takes no reference:
 * a folio that is replaced meanwhile costs at most one event.
 */
static __always_inline bool is_settled(struct address_space *mapping, pgoff_t index)
{
	struct amp_state *state = rcu_dereference_sched(amp_state);
	struct folio *folio = peek_folio(mapping, index);
	const u16 *tag;

	if (unlikely(!state || !folio))
		return true;
	tag = amp_tag_at(&state->tags, folio_pfn(folio) + (index - READ_ONCE(folio->index)));
	return !tag || amp_tag_settled(READ_ONCE(*tag));
}

static void on_read(void *unused, struct address_space *mapping, pgoff_t index, pgoff_t last)
{
	if (index != last || !is_settled(mapping, index))
		report_long_read(mapping, index, last);
}

static void report_write(struct folio *folio, loff_t pos, size_t bytes)
{
	__amp_folio_written(folio->mapping->host, folio, offset_in_folio(folio, pos), bytes);
	amp_demotion_tick();
}

AMP_EXPECT(block_write_end, int, struct file *, struct address_space *, loff_t, unsigned int,
	   unsigned int, struct folio *, void *);
AMP_ENTRY_HANDLER(on_block_write)
{
	report_write(amp_entry_pointer(regs, 5), amp_entry_value(regs, 2),
		     (unsigned int)amp_entry_value(regs, 4));
}

AMP_EXPECT(iomap_file_buffered_write, ssize_t, struct kiocb *, struct iov_iter *,
	   const struct iomap_ops *, void *);
static struct amp_probe iomap_write = {
	AMP_CALL(iomap_file_buffered_write, struct amp_io, amp_io_begin)
};

/* iomap calls it for each folio that it has written to, also for one that was dirty. */
AMP_EXPECT(filemap_dirty_folio, bool, struct address_space *, struct folio *);
AMP_ENTRY_HANDLER(on_dirty)
{
	struct amp_io *io = amp_current_io(&iomap_write, amp_entry_pointer(regs, 0));
	struct folio *folio = amp_entry_pointer(regs, 1);
	size_t bytes;
	loff_t pos;

	bytes = io ? amp_io_part(io, folio, &pos) : 0;
	if (bytes)
		report_write(folio, pos, bytes);
}

AMP_EXPECT(folio_end_writeback, void, struct folio *);
AMP_ENTRY_HANDLER(on_cleaned)
{
	__amp_folio_cleaned(amp_entry_pointer(regs, 0));
}

AMP_EXPECT(folio_migrate_flags, void, struct folio *, struct folio *);
AMP_ENTRY_HANDLER(on_migrated)
{
	__amp_folio_migrated(amp_entry_pointer(regs, 1), amp_entry_pointer(regs, 0));
}

/* The folio is still mapped here, so the hook itself has to wait. */
AMP_EXPECT(folio_remove_rmap_ptes, void, struct folio *, struct page *, int,
	   struct vm_area_struct *);
AMP_ENTRY_HANDLER(on_unmap)
{
	struct folio *folio = amp_entry_pointer(regs, 0);
	struct amp_state *state;
	const u16 *tags;

	if (folio_test_anon(folio) || folio_mapcount(folio) > (int)amp_entry_value(regs, 2))
		return;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	tags = state ? amp_folio_tags(&state->tags, folio) : NULL;
	if (tags && (READ_ONCE(*tags) < AMP_TAG_WAS_MAPPED || (READ_ONCE(*tags) & AMP_TAG_LEAVING)))
		amp_demotion_unmapped(folio);
}

struct amp_probe * const amp_cache_probes[] = {
	&(struct amp_probe)AMP_TRACEPOINT(mm_filemap_add_to_page_cache, on_add),
	&(struct amp_probe)AMP_TRACEPOINT(mm_filemap_delete_from_page_cache, on_delete),
	&(struct amp_probe)AMP_TRACEPOINT(mm_filemap_get_pages, on_read),
	&(struct amp_probe){ AMP_ENTRY(block_write_end, on_block_write) },
	&iomap_write,
	&(struct amp_probe){ AMP_ENTRY(filemap_dirty_folio, on_dirty) },
	&(struct amp_probe){ AMP_ENTRY(folio_end_writeback, on_cleaned) },
	&(struct amp_probe){ AMP_ENTRY(folio_migrate_flags, on_migrated) },
	&(struct amp_probe){ AMP_ENTRY_BY_NAME(folio_remove_rmap_ptes, on_unmap) },
	&amp_fault_probe,
	NULL
};
