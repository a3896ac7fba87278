/* SPDX-License-Identifier: GPL-2.0 */
/* Whose events a trace holds: which tasks, and which of their contexts. */
#ifndef _MM_AMP_TRACE_FILTER_H
#define _MM_AMP_TRACE_FILTER_H

#include <linux/cgroup.h>
#include <linux/hash.h>
#include <linux/sched/signal.h>

#include "../context/site.h"

#define AMP_MAX_ROOTS		64
#define AMP_MAX_SELECTED	64
#define AMP_SITE_BITS		14

/* A site's state counts its walks that led to other contexts, up to this. */
#define AMP_SITE_SPARED		64
#define AMP_SITE_WANTED		255

/* A task must pass each test that is set. Only @processes changes while tracing. */
struct amp_filter {
	pid_t tracer;			/* never traced, or it would feed itself */
	unsigned long *processes;	/* a bit for each process ID, or NULL */
	struct cgroup *cgroup;		/* or NULL */
	pid_t roots[AMP_MAX_ROOTS];
	unsigned int root_count;
};

/*
 * Selected contexts, and what is known of the sites (amp_context_site()) that
 * lead to them. No site is spared its walks while a context has none, because
 * a rare context may share the site of a busy one.
 */
struct amp_selection {
	unsigned int count;
	atomic_t without_site;
	unsigned long has_site;		/* a bit for each of @contexts */
	u64 contexts[AMP_MAX_SELECTED];
	u8 sites[1 << AMP_SITE_BITS];
};

/* These return 0 or an error number. @pid is in the caller's namespace. */
int amp_filter_add_process(struct amp_filter *filter, pid_t pid);
int amp_filter_set_cgroup(struct amp_filter *filter, u64 id);
/* Takes in the present descendants of the processes that were added. */
void amp_filter_add_descendants(struct amp_filter *filter);
void amp_filter_fork(struct amp_filter *filter, struct task_struct *child);
void amp_filter_destroy(struct amp_filter *filter);

static inline bool amp_filter_passes(const struct amp_filter *filter)
{
	struct task_struct *task = current;

	lockdep_assert_in_rcu_read_lock();

	if (filter->processes && !test_bit(task->tgid, filter->processes))
		return false;
	if (filter->cgroup && !task_under_cgroup_hierarchy(task, filter->cgroup))
		return false;
	return task->tgid != filter->tracer;
}

/* One caller at a time, also while tracing. @site is 0 if it is not known. */
int amp_selection_add(struct amp_selection *selection, u64 context, u64 site);
bool amp_selection_has(const struct amp_selection *selection, u64 context);
/* Whether @context, which was reached through @site, is selected. */
bool amp_selection_learn(struct amp_selection *selection, u64 context, u64 site);

static inline u8 *amp_selection_site(struct amp_selection *selection, u64 site)
{
	return &selection->sites[site >> (64 - AMP_SITE_BITS)];
}

static inline bool amp_selection_spares(struct amp_selection *selection, u64 site)
{
	return READ_ONCE(*amp_selection_site(selection, site)) == AMP_SITE_SPARED &&
	       !atomic_read(&selection->without_site);
}

#endif /* _MM_AMP_TRACE_FILTER_H */
