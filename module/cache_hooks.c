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
	&amp_read_probe,
	&(struct amp_probe){ AMP_ENTRY(block_write_end, on_block_write) },
	&iomap_write,
	&(struct amp_probe){ AMP_ENTRY(filemap_dirty_folio, on_dirty) },
	&(struct amp_probe){ AMP_ENTRY(folio_end_writeback, on_cleaned) },
	&(struct amp_probe){ AMP_ENTRY(folio_migrate_flags, on_migrated) },
	&(struct amp_probe){ AMP_ENTRY_BY_NAME(folio_remove_rmap_ptes, on_unmap) },
	&amp_fault_probe,
	NULL
};
