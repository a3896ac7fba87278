/* SPDX-License-Identifier: GPL-2.0 */
/* What reads, writes and faults have in common. All of it needs rcu_read_lock(). */
#ifndef _MM_AMP_PARTITION_H
#define _MM_AMP_PARTITION_H

#include "state.h"

enum amp_access {
	AMP_ACCESS_READ,
	AMP_ACCESS_WRITE,
	AMP_ACCESS_USER_FAULT,
	AMP_ACCESS_KERNEL_FAULT,	/* on a mapping, inside a system call */
};

/* A use of @nr pages of a folio, from its page @first on. */
struct amp_use {
	struct inode *inode;
	struct folio *folio;
	u16 *tags;
	unsigned long first;
	unsigned long nr;
	enum amp_access access;
};

void amp_note_use(struct amp_state *state, const struct amp_use *use);
void amp_demote(struct folio *folio);
void amp_release(struct amp_state *state, unsigned long pfn, u32 key);

#endif /* _MM_AMP_PARTITION_H */
