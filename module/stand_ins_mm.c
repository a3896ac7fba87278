// SPDX-License-Identifier: GPL-2.0
/* The small stand-ins of unexported.h for the core. Each does only what AMP needs of it. */
#include <linux/amp.h>
#include <linux/cgroup.h>
#include <linux/cpu.h>
#include <linux/memcontrol.h>
#include <linux/sched/isolation.h>

#include "layer.h"

struct mem_cgroup *root_mem_cgroup __read_mostly;

/* Only asked whether it is 0. If the real one is, reclaim gets a few needless turns. */
int vm_swappiness = 1;

void __init amp_stand_ins_init(void)
{
	if (!mem_cgroup_disabled())
		root_mem_cgroup = mem_cgroup_from_css(rcu_dereference_protected(
			memory_cgrp_subsys.root->cgrp.subsys[memory_cgrp_id], true));
}

struct cgroup_subsys_state *css_from_id(int id, struct cgroup_subsys *subsystem)
{
	return idr_find(&subsystem->css_idr, id);
}

/* For whole walks under a @root that the caller holds. */
struct mem_cgroup *mem_cgroup_iter(struct mem_cgroup *root, struct mem_cgroup *previous,
				   struct mem_cgroup_reclaim_cookie *unused)
{
	struct cgroup_subsys_state *css = previous ? &previous->css : NULL;

	if (!root)
		return NULL;
	scoped_guard(rcu) {
		do {
			css = css_next_descendant_pre(css, &root->css);
		} while (css && css != &root->css && !css_tryget(css));
	}
	if (previous && previous != root)
		css_put(&previous->css);
	return mem_cgroup_from_css(css);
}

long mem_cgroup_get_nr_swap_pages(struct mem_cgroup *memcg)
{
	long pages = get_nr_swap_pages();

	if (!cgroup_subsys_on_dfl(memory_cgrp_subsys))
		return pages;
	for (; memcg && !mem_cgroup_is_root(memcg); memcg = parent_mem_cgroup(memcg))
		pages = min_t(long, pages,
			      READ_ONCE(memcg->swap.max) - page_counter_read(&memcg->swap));
	return pages;
}

/* The caller has cleared the folio's LRU flag. Only the end of its memcg can then move it. */
struct lruvec *folio_lruvec_lock_irq(struct folio *folio)
	__acquires(&lruvec->lru_lock)
{
	struct lruvec *lruvec;

	/* lruvec_unlock_irq() ends it. */
	if (AMP_LINUX_7_3)
		rcu_read_lock();
	for (;;) {
		lruvec = folio_lruvec(folio);
		spin_lock_irq(&lruvec->lru_lock);
		if (lruvec_memcg(lruvec) == folio_memcg(folio))
			return lruvec;
		spin_unlock_irq(&lruvec->lru_lock);
	}
}

/* Releasing a batch drains this CPU's, even if it is empty. */
void lru_add_drain(void)
{
	struct folio_batch batch;

	folio_batch_init(&batch);
	__folio_batch_release(&batch);
}

static long drain_here(void *unused)
{
	lru_add_drain();
	return 0;
}

/* An isolated CPU keeps its batch. */
void lru_add_drain_all(void)
{
	int cpu;

	cpus_read_lock();
	for_each_cpu_and(cpu, cpu_online_mask, housekeeping_cpumask(HK_TYPE_DOMAIN))
		work_on_cpu(cpu, drain_here, NULL);
	cpus_read_unlock();
}

/* As wb_start_writeback(). Dirty pages have given the flusher's work its queue. */
void amp_wake_flusher(struct bdi_writeback *wb)
{
	struct workqueue_struct *flushers = READ_ONCE(wb->dwork.wq);
	unsigned long flags;

	if (!flushers || !test_bit(WB_has_dirty_io, &wb->state) ||
	    test_and_set_bit(WB_start_all, &wb->state))
		return;
	wb->start_all_reason = WB_REASON_VMSCAN;

	spin_lock_irqsave(&wb->work_lock, flags);
	if (test_bit(WB_registered, &wb->state))
		mod_delayed_work(flushers, &wb->dwork, 0);
	spin_unlock_irqrestore(&wb->work_lock, flags);
}

/* The unwinder goes on to try mmap_lock. */
#ifdef CONFIG_PER_VMA_LOCK
struct vm_area_struct *lock_vma_under_rcu(struct mm_struct *mm, unsigned long address)
{
	return NULL;
}
#endif

#if AMP_LINUX_7_3
int mem_cgroup_swappiness(struct mem_cgroup *memcg)
{
	return vm_swappiness;
}
#endif
