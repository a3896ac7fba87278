// SPDX-License-Identifier: GPL-2.0
/*
 * The partitions' hooks, from the nearest events that an unmodified kernel has. Each of them
 * takes rcu_read_lock() itself, and none sleeps.
 */
#include <linux/amp_readahead.h>
#include <linux/migrate.h>
#include <trace/events/filemap.h>

#include "amp/backend.h"
#include "amp/rest.h"
#include "amp/use.h"
#include "layer.h"

static void on_add(void *unused, struct folio *folio)
{
	bool for_write;

	if (folio_test_hugetlb(folio))
		return;
	for_write = amp_folio_inode(folio) && amp_is_being_written(folio);
	__amp_folio_added(folio, for_write);
	if (for_write && !amp_hooks_rest())
		amp_report_added_write(folio);
}

static void on_delete(void *unused, struct folio *folio)
{
	/* Only reclaim may use the reserves. */
	__amp_folio_removed(folio, current->flags & PF_MEMALLOC);
}

AMP_EXPECT(folio_migrate_flags, void, struct folio *, struct folio *);
static void on_migrated(struct ftrace_regs *regs)
{
	__amp_folio_migrated(amp_entry_pointer(regs, 1), amp_entry_pointer(regs, 0));
}

/*
 * khugepaged drops the folios that it collapses without any event, but first isolates them
 * under their locks. Others seldom do that, and then merely leave a folio to Linux.
 */
static void on_isolate(struct ftrace_regs *regs)
{
	struct amp_touch touch = { .folio = amp_entry_pointer(regs, 0) };
	struct amp_state *state;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	touch.inode = folio_test_locked(touch.folio) ? amp_folio_inode(touch.folio) : NULL;
	touch.nr = folio_nr_pages(touch.folio);
	if (state && touch.inode)
		amp_ignore_pages(state, &touch);
}

AMP_EXPECT(filemap_map_pages, vm_fault_t, struct vm_fault *, pgoff_t, pgoff_t);
static void on_fault_around(struct ftrace_regs *regs)
{
	struct vm_fault *vmf = amp_entry_pointer(regs, 0);
	pgoff_t first = amp_entry_value(regs, 1), last = amp_entry_value(regs, 2);

	if (amp_hooks_rest())
		return;
	__amp_fault_around(vmf, &first, &last);
	amp_entry_set_range(regs, first, last);
	__amp_file_fault(vmf, first, last);
}

/* A fault that has to wait for its page is tried again, and is seen then. */
AMP_EXPECT(filemap_fault, vm_fault_t, struct vm_fault *);
static void on_fault(struct ftrace_regs *regs)
{
	struct vm_fault *vmf = amp_entry_pointer(regs, 0);

	if (!amp_hooks_rest())
		__amp_file_fault(vmf, vmf->pgoff, vmf->pgoff);
	__amp_fault_starts(vmf);
}

AMP_EXPECT(page_cache_sync_ra, void, struct readahead_control *, unsigned long);
static void on_miss(struct ftrace_regs *regs)
{
	amp_wake_hooks();
	__amp_read_missed(amp_entry_pointer(regs, 0), amp_entry_value(regs, 1));
}

/* Every window passes through page_cache_ra_order(), whose later arguments vary. */
static void on_window(struct ftrace_regs *regs)
{
	struct readahead_control *ractl = amp_entry_pointer(regs, 0);

	amp_selftest_saw_window(ractl);
	__amp_window_chosen(ractl);
}

static struct amp_entry_hook entries[] = {
	AMP_ENTRY(generic_write_checks, amp_on_write),
	AMP_ENTRY(filemap_map_pages, on_fault_around),
	AMP_ENTRY(filemap_fault, on_fault),
	AMP_ENTRY(page_cache_sync_ra, on_miss),
	AMP_ENTRY_BY_NAME(page_cache_ra_order, on_window),
	AMP_ENTRY_BY_NAME(folio_isolate_lru, on_isolate),
	AMP_ENTRY(folio_migrate_flags, on_migrated),
	{}
};

static struct amp_probe * const probes[] = {
	&(struct amp_probe)AMP_TRACEPOINT(mm_filemap_add_to_page_cache, on_add),
	&(struct amp_probe)AMP_TRACEPOINT(mm_filemap_delete_from_page_cache, on_delete),
	&amp_read_probe,
	NULL
};

/* A write is the cheapest call that comes this way, so it gets no search and no indirect call. */
static notrace void on_entry(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			     struct ftrace_regs *regs)
{
	if (amp_is_entry_of(ip, generic_write_checks))
		amp_on_write(regs);
	else
		amp_dispatch_entry(ip, parent_ip, ops, regs);
}

struct amp_hooks amp_cache_hooks = { .entries = entries, .probes = probes, .ops.func = on_entry };
