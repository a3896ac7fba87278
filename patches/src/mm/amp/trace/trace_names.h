/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Numbers for files, and the records that name numbers. Each amp_name_*()
 * returns false if the ring had no room; the event is then dropped as well.
 * They are for process context, with interrupts enabled.
 */
#ifndef _MM_AMP_TRACE_NAMES_H
#define _MM_AMP_TRACE_NAMES_H

#include <linux/hash.h>
#include <linux/unaligned.h>

#include "trace.h"

bool __amp_name_file(struct amp_tracer *tracer, struct file *file, u64 number, u64 key);
bool __amp_name_context(struct amp_tracer *tracer, u64 context, enum amp_entry entry);
bool __amp_name_command(struct amp_tracer *tracer, u64 *slot, u64 hash);

/* It outlives the inode, which may be reclaimed between two passes of a loop. */
static inline u64 amp_file_number(const struct inode *inode)
{
	return (inode->i_ino * GOLDEN_RATIO_64 + ((u64)inode->i_sb->s_dev << 32) +
		inode->i_generation) * GOLDEN_RATIO_64;
}

/* The two slots that may hold @number, the newer first. */
static inline u64 *amp_named_pair(struct amp_tracer *tracer, u64 number)
{
	return &tracer->tables->named[2 * (number >> (64 - AMP_NAMED_BITS + 1))];
}

static __always_inline bool amp_is_named(struct amp_tracer *tracer, u64 number)
{
	const u64 *pair = amp_named_pair(tracer, number);

	return likely(READ_ONCE(pair[0]) == number || READ_ONCE(pair[1]) == number);
}

/*
 * A file is named again when it turns up under another name, as after a rename or
 * a copy-up. The hash of a dentry's name covers its parent too.
 */
static __always_inline bool amp_name_file(struct amp_tracer *tracer, struct file *file, u64 number)
{
	u64 key = number ^ READ_ONCE(file->f_path.dentry->d_name.hash_len);

	return amp_is_named(tracer, key) || __amp_name_file(tracer, file, number, key);
}

/* @context is the current task's. */
static __always_inline bool amp_name_context(struct amp_tracer *tracer, u64 context,
					     enum amp_entry entry)
{
	return amp_is_named(tracer, context) || __amp_name_context(tracer, context, entry);
}

/* The name is part of the hash, so a process that changes it is named again. */
static __always_inline bool amp_name_command(struct amp_tracer *tracer)
{
	const char *command = current->group_leader->comm;
	unsigned int pid = current->tgid;
	u64 *slot = &tracer->tables->commands[pid % AMP_COMMAND_SLOTS];
	u64 hash = (get_unaligned((u64 *)command) * GOLDEN_RATIO_64 + pid) * GOLDEN_RATIO_64 +
		   get_unaligned((u64 *)command + 1);

	return likely(READ_ONCE(*slot) == hash) || __amp_name_command(tracer, slot, hash);
}

#endif /* _MM_AMP_TRACE_NAMES_H */
