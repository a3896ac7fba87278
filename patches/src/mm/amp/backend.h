/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The few operations in which the series and the module differ. Built in, the hooks are
 * always there, behind static keys. A module has to attach them first, which can fail.
 */
#ifndef _MM_AMP_BACKEND_H
#define _MM_AMP_BACKEND_H

#include <linux/init.h>
#include <linux/memcontrol.h>
#include <linux/moduleparam.h>
#include <linux/sched/signal.h>
#include <linux/task_work.h>

struct folio_batch;
struct path;
struct seq_file;

/* Moves a folio to the end that reclaim takes from next. Needs rcu_read_lock(). */
void amp_move_to_tail(struct folio *folio);
/* Frees those that are clean and unused, drops all references, and returns the pages freed. */
unsigned long amp_evict_batch(struct folio_batch *batch);
/* The pages that reclaim could swap out of @memcg. */
long amp_swap_room(struct mem_cgroup *memcg);

enum amp_client {
	AMP_CLIENT_PARTITIONS,
	AMP_CLIENT_OBSERVERS,
	NR_AMP_CLIENTS
};

#ifdef MODULE

/* A module has only one initcall, which calls these. */
#define amp_initcall(function)			\
	int __init amp_##function(void)		\
	{					\
		return function();		\
	}

int amp_partitions_proc_init(void);
int amp_tracectl_init(void);
int amp_profile_proc_init(void);

/* They nest and sleep. Only one caller at a time for each client. */
int amp_attach(enum amp_client client);
void amp_detach(enum amp_client client);
/* Why the last amp_attach() failed. */
const char *amp_attach_refusal(enum amp_client client);

/* The tracer's classes that have no hooks. */
unsigned int amp_missing_events(void);
/* A line of the status that names all that is missing. */
void amp_missing_show(struct seq_file *seq);

/* Linux does not export what these stand for below. Each does only what AMP needs of it. */
bool amp_run_on_return(struct callback_head *work);
void amp_drain_lru(void);
void amp_drain_all_lrus(void);
struct mem_cgroup *amp_top_memcg(void);
struct lruvec *amp_lruvec(struct mem_cgroup *memcg, int node);
struct vm_area_struct *amp_try_lock_vma(struct mm_struct *mm, unsigned long address);
void *amp_vmalloc_near(size_t size, gfp_t gfp, int node);
char *amp_path_under(const struct path *path, const struct path *root, char *buffer, int size);
char *amp_path_absolute(const struct path *path, char *buffer, int size);
void amp_visit_descendants(struct task_struct *top, proc_visitor visitor, void *data);

#else

/* So that parameters have the same paths as the module's. */
#undef MODULE_PARAM_PREFIX
#define MODULE_PARAM_PREFIX "amp."

#define amp_initcall(function)		late_initcall(function)
#define amp_drain_lru()			lru_add_drain()
#define amp_drain_all_lrus()		lru_add_drain_all()
#define amp_top_memcg()			root_mem_cgroup
#define amp_lruvec(memcg, node)		mem_cgroup_lruvec(memcg, NODE_DATA(node))
#define amp_try_lock_vma(...)		lock_vma_under_rcu(__VA_ARGS__)
#define amp_vmalloc_near(size, ...)	__vmalloc_node(size, 1, __VA_ARGS__, (void *)_RET_IP_)
#define amp_path_under(...)		__d_path(__VA_ARGS__)
#define amp_path_absolute(...)		d_absolute_path(__VA_ARGS__)
#define amp_visit_descendants(...)	walk_process_tree(__VA_ARGS__)

/* Has this task run @work on its way to user mode, if it can. Does not sleep. */
static inline bool amp_run_on_return(struct callback_head *work)
{
	return !(current->flags & PF_KTHREAD) && !task_work_add(current, work, TWA_RESUME);
}

static __always_inline int amp_attach(enum amp_client client)
{
	return 0;
}

static inline void amp_detach(enum amp_client client)
{
}

static inline const char *amp_attach_refusal(enum amp_client client)
{
	return "";
}

static inline unsigned int amp_missing_events(void)
{
	return 0;
}

static inline void amp_missing_show(struct seq_file *seq)
{
}

#endif /* MODULE */

#endif /* _MM_AMP_BACKEND_H */
