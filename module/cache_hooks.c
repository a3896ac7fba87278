// SPDX-License-Identifier: GPL-2.0
/* The partitions' hooks, from the nearest events that an unmodified kernel has. */
#include <linux/amp.h>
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

static int on_copied(struct kretprobe_instance *call, struct pt_regs *regs)
{
	const struct amp_copy *copy = (void *)call->data;

	__amp_folio_written(copy->folio->mapping->host, copy->folio, copy->offset,
			    regs_return_value(regs));
	amp_demotion_tick();
	return 0;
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
	&(struct amp_probe){ AMP_ENTRY(folio_migrate_flags, on_migrated) },
	&(struct amp_probe)AMP_TRACEPOINT(mm_filemap_add_to_page_cache, on_add),
	&(struct amp_probe)AMP_TRACEPOINT(mm_filemap_delete_from_page_cache, on_delete),
	&amp_read_probe,
	&(struct amp_probe){ AMP_COPY_CALL(on_copied) },
	&(struct amp_probe){ AMP_ENTRY(folio_end_writeback, on_cleaned) },
	&(struct amp_probe){ AMP_ENTRY_BY_NAME(folio_remove_rmap_ptes, on_unmap) },
	&amp_fault_around_probe,
	&amp_fault_probe,
	NULL
};
