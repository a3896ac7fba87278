/* SPDX-License-Identifier: GPL-2.0 */
/* All that AMP asks of memory cgroups. A memcg is NULL where there are none. */
#ifndef _MM_AMP_MEMCG_H
#define _MM_AMP_MEMCG_H

#include "backend.h"

unsigned long amp_machine_room(void);
unsigned long amp_machine_blocks(unsigned int order);
unsigned long amp_memcg_file_pages(struct mem_cgroup *memcg);
unsigned long amp_memcg_user_pages(struct mem_cgroup *memcg);
unsigned long amp_memcg_swappable_pages(struct mem_cgroup *memcg);

/* Needs rcu_read_lock(). */
static inline struct lruvec *amp_folio_lruvec(struct folio *folio)
{
	return amp_lruvec(folio_memcg(folio), folio_nid(folio));
}

/* As lru_gen_enabled(), whose static key is not exported. Needs rcu_read_lock(). */
static inline bool amp_folio_under_mglru(struct folio *folio)
{
#ifdef CONFIG_LRU_GEN
	return READ_ONCE(amp_folio_lruvec(folio)->lrugen.enabled);
#else
	return false;
#endif
}

#ifdef CONFIG_MEMCG

/* These three need rcu_read_lock(), and take no reference. */
struct mem_cgroup *amp_memcg_by_handle(u32 handle);
struct mem_cgroup *amp_memcg_next(struct mem_cgroup *root, struct mem_cgroup *previous);
bool amp_memcg_is_gone(u32 handle, u64 id);

unsigned long amp_memcg_unprotected(struct mem_cgroup *memcg, struct mem_cgroup *root);

static inline struct mem_cgroup *amp_root_memcg(void)
{
	return mem_cgroup_disabled() ? NULL : amp_top_memcg();
}

/* Equal only for folios of one memcg. Unlike folio_memcg(), it needs no reference. */
static inline unsigned long amp_peek_charge(struct folio *folio)
{
	return READ_ONCE(folio->memcg_data);
}

static inline struct mem_cgroup *amp_current_memcg(void)
{
	return mem_cgroup_disabled() ? NULL : mem_cgroup_from_task(current);
}

/* The inode number of its folder, which is never used again. */
static inline u64 amp_memcg_id(struct mem_cgroup *memcg)
{
	return memcg ? cgroup_id(memcg->css.cgroup) : 1;
}

/* Unlike mem_cgroup_id(), it lasts as long as any page is charged. */
static inline u32 amp_memcg_handle(struct mem_cgroup *memcg)
{
	return memcg ? memcg->css.id : 0;
}

static inline bool amp_memcg_is_dying(struct mem_cgroup *memcg)
{
	return memcg && css_is_dying(&memcg->css);
}

static inline bool amp_memcg_has_children(struct mem_cgroup *memcg)
{
	return memcg && !list_empty(&memcg->css.children);
}

static inline bool amp_memcg_is_under(struct mem_cgroup *memcg, struct mem_cgroup *root)
{
	return !root || (memcg && mem_cgroup_is_descendant(memcg, root));
}

static inline unsigned long amp_memcg_usage(struct mem_cgroup *memcg)
{
	return page_counter_read(&memcg->memory);
}

/* Returns ULONG_MAX if it has none that could ever be reached. */
static inline unsigned long amp_memcg_limit(struct mem_cgroup *memcg)
{
	unsigned long limit = min(READ_ONCE(memcg->memory.max), READ_ONCE(memcg->memory.high));

	return limit < totalram_pages() && !amp_memcg_is_dying(memcg) ? limit : ULONG_MAX;
}

#else

static inline struct mem_cgroup *amp_memcg_by_handle(u32 handle)
{
	return NULL;
}

static inline struct mem_cgroup *amp_memcg_next(struct mem_cgroup *root,
						struct mem_cgroup *previous)
{
	return NULL;
}

static inline bool amp_memcg_is_gone(u32 handle, u64 id)
{
	return false;
}

static inline unsigned long amp_memcg_unprotected(struct mem_cgroup *memcg, struct mem_cgroup *root)
{
	return ULONG_MAX;
}

static inline struct mem_cgroup *amp_root_memcg(void)
{
	return NULL;
}

static inline unsigned long amp_peek_charge(struct folio *folio)
{
	return 0;
}

static inline struct mem_cgroup *amp_current_memcg(void)
{
	return NULL;
}

static inline u64 amp_memcg_id(struct mem_cgroup *memcg)
{
	return 1;
}

static inline u32 amp_memcg_handle(struct mem_cgroup *memcg)
{
	return 0;
}

static inline bool amp_memcg_is_dying(struct mem_cgroup *memcg)
{
	return false;
}

static inline bool amp_memcg_has_children(struct mem_cgroup *memcg)
{
	return false;
}

static inline bool amp_memcg_is_under(struct mem_cgroup *memcg, struct mem_cgroup *root)
{
	return true;
}

static inline unsigned long amp_memcg_usage(struct mem_cgroup *memcg)
{
	return 0;
}

static inline unsigned long amp_memcg_limit(struct mem_cgroup *memcg)
{
	return ULONG_MAX;
}

#endif /* CONFIG_MEMCG */

/* Takes a reference to the memcg with @handle, if there is one. */
static inline bool amp_memcg_get(u32 handle, struct mem_cgroup **memcg)
{
	guard(rcu)();
	*memcg = amp_memcg_by_handle(handle);
	return !handle || (*memcg && mem_cgroup_tryget(*memcg));
}

/* As amp_memcg_next(), for a walk that sleeps. It holds each memcg but @root until the next. */
static inline struct mem_cgroup *amp_memcg_get_next(struct mem_cgroup *root,
						    struct mem_cgroup *previous)
{
	struct mem_cgroup *memcg = previous;

	guard(rcu)();
	do {
		memcg = amp_memcg_next(root, memcg);
	} while (!mem_cgroup_tryget(memcg));
	if (previous != root)
		mem_cgroup_put(previous);
	return memcg;
}

/* What @memcg can still be charged under its own limit. */
static inline unsigned long amp_memcg_room(struct mem_cgroup *memcg)
{
	unsigned long limit = amp_memcg_limit(memcg);

	return limit == ULONG_MAX ? limit : limit - min(limit, amp_memcg_usage(memcg));
}

#endif /* _MM_AMP_MEMCG_H */
