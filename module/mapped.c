// SPDX-License-Identifier: GPL-2.0
/*
 * How much of a memcg's file cache is mapped. Its statistics are opaque to modules,
 * so a work item looks at a sample of all page frames. It does so only while somebody
 * asks, and as often as Linux brings its own statistics up to date.
 */
#include <linux/memcontrol.h>
#include <linux/memory_hotplug.h>
#include <linux/mm_inline.h>
#include <linux/random.h>
#include <linux/workqueue.h>

#include "amp/tags.h"
#include "layer.h"

#define PERIOD		(2 * HZ)
#define MAX_SAMPLES	SZ_32K
#define MIN_STRIDE	32UL
/* Beyond this many, lruvecs share counts, and AMP takes less of their cache for idle. */
#define NR_COUNTS	4096

/* In pages. Only the work writes, and @counting is its own. */
static unsigned long counts[NR_COUNTS], counting[NR_COUNTS];
static unsigned long counted_at;

static unsigned int slot_of(struct mem_cgroup *memcg, int node)
{
	return ((memcg ? memcg->css.id : 0) * nr_node_ids + node) % NR_COUNTS;
}

static void look_at(unsigned long pfn, unsigned long weight)
{
	struct page *page = pfn_to_online_page(pfn);
	struct folio *folio;

	/* Spares free and kernel memory the reference. */
	if (!page || !PageLRU(page))
		return;
	folio = amp_folio_try_get(pfn);
	if (!folio)
		return;
	if (folio_test_lru(folio) && !folio_test_unevictable(folio) && !folio_test_anon(folio) &&
	    folio_is_file_lru(folio) && folio_mapped(folio)) {
		guard(rcu)();
		counting[slot_of(folio_memcg(folio), folio_nid(folio))] += weight;
	}
	folio_put(folio);
}

static void count_mapped(struct work_struct *work)
{
	unsigned long stride = max(MIN_STRIDE, totalram_pages() / MAX_SAMPLES), end = 0;
	int node;

	for_each_node_state(node, N_MEMORY)
		end = max(end, node_end_pfn(node));

	memset(counting, 0, sizeof(counting));
	for (unsigned long pfn = 0; pfn < end; pfn += stride) {
		if (online_section_nr(pfn_to_section_nr(pfn)))
			look_at(pfn + get_random_u32_below(stride), stride);
		else
			pfn = max(pfn, round_up(pfn + 1, PAGES_PER_SECTION) - stride);
		cond_resched();
	}
	for (unsigned int slot = 0; slot < NR_COUNTS; slot++)
		WRITE_ONCE(counts[slot], counting[slot]);
}

static DECLARE_WORK(count_work, count_mapped);

/* The estimate leaves out shared memory and locked pages, so there are none to subtract. */
unsigned long lruvec_page_state_local(struct lruvec *lruvec, enum node_stat_item item)
{
	if (item != NR_FILE_MAPPED)
		return 0;
	if (time_after(jiffies, READ_ONCE(counted_at) + PERIOD)) {
		WRITE_ONCE(counted_at, jiffies);
		queue_work(system_unbound_wq, &count_work);
	}
	return READ_ONCE(counts[slot_of(lruvec_memcg(lruvec), lruvec_pgdat(lruvec)->node_id)]);
}

void amp_mapped_start(void)
{
	counted_at = jiffies;
	count_mapped(NULL);
}

void amp_mapped_stop(void)
{
	cancel_work_sync(&count_work);
}
