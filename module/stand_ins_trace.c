// SPDX-License-Identifier: GPL-2.0
/* The stand-ins of unexported.h for the tracer. Each does only what AMP needs of it. */
#include <linux/dcache.h>
#include <linux/fs_struct.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

static const char deleted[] = " (deleted)";

/* On whichever node the caller runs. */
void *__vmalloc_node_noprof(unsigned long size, unsigned long align, gfp_t gfp, int node,
			    const void *caller)
{
	return __vmalloc_noprof(size, gfp);
}

/* d_path() can only start at the current task's root. */
char *d_absolute_path(const struct path *path, char *buffer, int size)
{
	bool unlinked = d_unlinked(path->dentry);
	char *name, *suffix = buffer + size - sizeof(deleted);

	if (!current->fs)
		return ERR_PTR(-EINVAL);
	name = d_path(path, buffer, size);
	if (!IS_ERR(name) && unlinked && name < suffix && !strcmp(suffix, deleted))
		*suffix = '\0';
	return name;
}

char *__d_path(const struct path *path, const struct path *root, char *buffer, int size)
{
	/* A task that is changing its root gets a name from either. */
	if (!current->fs || !data_race(path_equal(&current->fs->root, root)))
		return NULL;
	return d_absolute_path(path, buffer, size);
}

struct task_struct *find_task_by_pid_ns(pid_t nr, struct pid_namespace *ns)
{
	return pid_task(find_pid_ns(nr, ns), PIDTYPE_PID);
}

struct task_struct *find_task_by_vpid(pid_t nr)
{
	return pid_task(find_vpid(nr), PIDTYPE_PID);
}

static bool descends_from(struct task_struct *task, struct task_struct *top)
{
	/* One that has been reaped may point to a parent that is gone. */
	while (task->pid && pid_alive(task)) {
		task = rcu_dereference(task->real_parent);
		if (task->tgid == top->tgid)
			return true;
	}
	return false;
}

/* Visits every descendant, whatever @visitor returns. */
void walk_process_tree(struct task_struct *top, proc_visitor visitor, void *data)
{
	struct task_struct *task;

	guard(rcu)();
	for_each_process(task)
		if (descends_from(task, top))
			visitor(task, data);
}
