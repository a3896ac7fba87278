// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/amp_partitions.
 *
 * procfs has no flush and drops an error from release, so a policy takes effect
 * inside the write that brings its closing word. A writer that dies half way has
 * changed nothing.
 */
#define pr_fmt(fmt) "amp: " fmt

#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "backend.h"
#include "control.h"
#include "memory.h"
#include "privilege.h"
#include "status.h"

/* What one open file has written. The seq_file's lock covers it. */
struct writer {
	struct amp_policy_parser parser;
	char piece[AMP_POLICY_MAX_LINE + 1];
	bool started;
	bool installed;
	int error;
};

/* Under amp_state_mutex. */
static struct amp_refusal last_refusal;

static void remember_refusal(const struct amp_refusal *refusal)
{
	pr_warn_ratelimited("refused, line %u: %s\n", refusal->line, refusal->cause);
	guard(mutex)(&amp_state_mutex);
	last_refusal = *refusal;
}

static int refuse(struct writer *writer, int error)
{
	writer->error = error;
	remember_refusal(&writer->parser.refusal);
	return error;
}

static int recount(void)
{
	struct amp_refusal refusal = { .line = 1 };
	int error = amp_state_recount(&refusal);

	if (error)
		remember_refusal(&refusal);
	return error;
}

static int parse(struct writer *writer, const char __user *text, size_t size)
{
	while (size) {
		size_t piece = min(size, sizeof(writer->piece) - 1);
		int error;

		if (copy_from_user(writer->piece, text, piece))
			return -EFAULT;
		writer->piece[piece] = '\0';
		if (!writer->started && piece == size && sysfs_streq(writer->piece, "recount"))
			return recount();

		writer->started = true;
		error = amp_policy_feed(&writer->parser, writer->piece, piece);
		if (error)
			return refuse(writer, error);
		text += piece;
		size -= piece;
		cond_resched();
	}
	return 0;
}

static ssize_t partitions_write(struct file *file, const char __user *text, size_t size,
				loff_t *position)
{
	struct seq_file *seq = file->private_data;
	struct writer *writer = seq->private;
	int error;

	if (!amp_privileged(file))
		return -EPERM;

	guard(mutex)(&seq->lock);
	/* After a piece is lost, the rest must not pass for a whole policy. */
	if (!writer->error)
		writer->error = parse(writer, text, size);
	if (writer->error)
		return writer->error;

	if (writer->parser.complete && !writer->installed) {
		error = amp_state_switch(&writer->parser.policy, &writer->parser.refusal);
		if (error)
			return refuse(writer, error);
		writer->installed = true;
	}
	return size;
}

static int partitions_show(struct seq_file *seq, void *unused)
{
	guard(mutex)(&amp_state_mutex);
	amp_status_show(seq);
	amp_missing_show(seq);
	if (last_refusal.cause[0])
		seq_printf(seq, "refusal: line %u: %s\n", last_refusal.line, last_refusal.cause);
	else
		seq_puts(seq, "refusal: none\n");
	return 0;
}

static ssize_t partitions_read(struct file *file, char __user *text, size_t size, loff_t *position)
{
	return amp_privileged(file) ? seq_read(file, text, size, position) : -EPERM;
}

static int partitions_open(struct inode *inode, struct file *file)
{
	struct writer *writer = NULL;
	int error;

	if (!amp_privileged(file))
		return -EPERM;

	if (file->f_mode & FMODE_WRITE) {
		writer = amp_alloc(AMP_MEMORY_POLICY, sizeof(*writer), GFP_KERNEL);
		if (!writer)
			return -ENOMEM;
	}
	error = single_open(file, partitions_show, writer);
	if (error)
		amp_free(AMP_MEMORY_POLICY, writer, sizeof(*writer));
	return error;
}

static int partitions_release(struct inode *inode, struct file *file)
{
	struct seq_file *seq = file->private_data;
	struct writer *writer = seq->private;

	if (writer && writer->started && !writer->error && amp_policy_finish(&writer->parser))
		remember_refusal(&writer->parser.refusal);
	amp_free(AMP_MEMORY_POLICY, writer, sizeof(*writer));
	return single_release(inode, file);
}

static const struct proc_ops partitions_ops = {
	.proc_open	= partitions_open,
	.proc_read	= partitions_read,
	.proc_write	= partitions_write,
	.proc_lseek	= seq_lseek,
	.proc_release	= partitions_release,
};

static int __init partitions_proc_init(void)
{
	return proc_create("amp_partitions", 0600, NULL, &partitions_ops) ? 0 : -ENOMEM;
}
amp_initcall(partitions_proc_init);
