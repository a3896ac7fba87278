// SPDX-License-Identifier: GPL-2.0
/* Traces descriptors, and the forks, execs and exits that share, copy and end their tables. */

#include <linux/fdtable.h>
#include <linux/file.h>

#include "trace_names.h"

/* Bounds the time under a table's lock; further closes count as dropped. */
#define MAX_LOCKED_CLOSES	4096

static const u8 close_causes[] = {
	[AMP_BY_CLOSE] = AMP_CLOSE_CALL,
	[AMP_BY_RANGE] = AMP_CLOSE_RANGE,
	[AMP_BY_DUP2] = AMP_CLOSE_REPLACED,
	[AMP_BY_EXEC] = AMP_CLOSE_EXEC,
	[AMP_BY_EXIT] = AMP_CLOSE_EXIT,
};

/* The reader replaces these with small numbers; even it does not see the address. */
static u64 disguise(struct amp_tracer *tracer, const void *address)
{
	u64 value = ((unsigned long)address ^ tracer->secret) * GOLDEN_RATIO_64;

	return (value ^ value >> 32) * (tracer->secret | 1);
}

static enum amp_fd_type type_of(const struct file *file)
{
	const struct inode *inode = file_inode(file);

	switch (inode->i_mode & S_IFMT) {
	case S_IFREG:
		/* Anonymous inodes, such as an eventfd's, may pose as regular files. */
		return inode->i_sb->s_flags & SB_NOUSER ? AMP_FD_OTHER : AMP_FD_FILE;
	case S_IFDIR:
		return AMP_FD_DIRECTORY;
	case S_IFSOCK:
		return AMP_FD_SOCKET;
	case S_IFIFO:
		return AMP_FD_PIPE;
	case S_IFCHR:
	case S_IFBLK:
		return AMP_FD_DEVICE;
	default:
		return AMP_FD_OTHER;
	}
}

/* Descriptors are counted by path, so each name of a file gets a number. 0 if it has none. */
static u64 path_number(struct amp_tracer *tracer, const struct file *file)
{
	const struct dentry *dentry = file->f_path.dentry;
	u64 number = amp_file_number(file_inode(file));

	if (dentry->d_op && dentry->d_op->d_dname)
		return 0;
	number = (number + READ_ONCE(dentry->d_name.hash_len)) * GOLDEN_RATIO_64;
	return (number + disguise(tracer, file->f_path.mnt)) * GOLDEN_RATIO_64;
}

static void record(struct amp_tracer *tracer, unsigned int kind, u64 *field, struct file *file)
{
	u64 number = file ? path_number(tracer, file) : 0;

	field[AMP_FIELD_FILE] = number;
	if (amp_name_command(tracer) && (!number || amp_name_file(tracer, file, number)) &&
	    amp_name_context(tracer, field[AMP_FIELD_CONTEXT], AMP_ENTRY_CALL))
		amp_trace_event(tracer, kind, field);
	else
		amp_trace_drop(tracer, 1);
}

static void record_descriptor(unsigned int kind, struct files_struct *files, unsigned int fd,
			      struct file *file, unsigned int cause)
{
	u64 field[AMP_EVENT_FIELDS] = { [AMP_FIELD_FD] = fd, [AMP_FIELD_CAUSE] = cause };
	struct amp_tracer *tracer;

	guard(rcu)();
	tracer = amp_tracer_of_current();
	if (!tracer)
		return;
	field[AMP_FIELD_TABLE] = disguise(tracer, files);
	field[AMP_FIELD_TYPE] = type_of(file);
	if (kind != AMP_RECORD_CLOSE)
		field[AMP_FIELD_CONTEXT] = amp_context_current(AMP_ENTRY_CALL);
	record(tracer, kind, field, file);
}

void __amp_trace_install(struct files_struct *files, unsigned int fd, struct file *file)
{
	record_descriptor(file_count(file) > 1 ? AMP_RECORD_DUP : AMP_RECORD_OPEN, files, fd, file,
			  0);
}

void __amp_trace_close(struct files_struct *files, unsigned int fd, struct file *file,
		       enum amp_closer closer)
{
	if (file)
		record_descriptor(AMP_RECORD_CLOSE, files, fd, file, close_causes[closer]);
}

void __amp_trace_copy_fds(struct files_struct *old, struct files_struct *new, unsigned int nr)
{
	struct fdtable *table = files_fdtable(old);
	u64 field[AMP_EVENT_FIELDS] = {};
	struct amp_tracer *tracer;
	unsigned int closes = 0;

	guard(rcu)();
	tracer = amp_tracer_of_current();
	if (!tracer)
		return;
	field[AMP_FIELD_TABLE] = disguise(tracer, new);
	field[AMP_FIELD_OTHER] = disguise(tracer, old);
	record(tracer, AMP_RECORD_TABLE_COPY, field, NULL);

	/* close_range() does not copy the last descriptors only to close them. */
	for_each_set_bit_from(nr, table->open_fds, table->max_fds) {
		if (++closes <= MAX_LOCKED_CLOSES)
			__amp_trace_close(new, nr, files_lookup_fd_locked(old, nr), AMP_BY_RANGE);
	}
	if (closes > MAX_LOCKED_CLOSES)
		amp_trace_drop(tracer, closes - MAX_LOCKED_CLOSES);
}

static void record_task(unsigned int kind, struct task_struct *child, struct file *file)
{
	struct files_struct *files = (child ?: current)->files;
	u64 field[AMP_EVENT_FIELDS] = {};
	struct amp_tracer *tracer;

	guard(rcu)();
	tracer = amp_tracer_of_current();
	if (!tracer)
		return;
	field[AMP_FIELD_TABLE] = files ? disguise(tracer, files) : 0;
	if (child) {
		field[AMP_FIELD_OTHER] = child->pid;
		field[AMP_FIELD_FLAGS] = thread_group_leader(child) ? 0 : AMP_FLAG_THREAD;
	}
	record(tracer, kind, field, file);
}

void __amp_trace_fork(struct task_struct *child)
{
	struct amp_tracer *tracer;

	guard(rcu)();
	tracer = rcu_dereference(amp_tracer);
	if (tracer)
		amp_filter_fork(&tracer->filter, child);
	if (amp_wants(fds))
		record_task(AMP_RECORD_FORK, child, NULL);
}

void __amp_trace_exec(struct file *file)
{
	record_task(AMP_RECORD_EXEC, NULL, file);
}

void __amp_trace_exit(void)
{
	record_task(AMP_RECORD_EXIT, NULL, NULL);
}
