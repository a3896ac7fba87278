/* SPDX-License-Identifier: GPL-2.0 */
/* What reads, writes and faults have in common. */
#ifndef _MM_AMP_USE_H
#define _MM_AMP_USE_H

#include <linux/mm.h>

#include "context/context.h"

enum amp_use_kind {
	AMP_USE_READ,
	AMP_USE_WRITE,
	AMP_USE_USER_FAULT,
	AMP_USE_KERNEL_FAULT,	/* on a mapping, inside a system call */
};

/* A use of @nr pages of a folio, from its page @first on. */
struct amp_use {
	struct inode *inode;
	struct folio *folio;
	u16 *tags;
	unsigned long first;
	unsigned long nr;
	enum amp_use_kind kind;
	bool old;	/* the first use since the reset of what was cached before it */
	bool hole;	/* a sample is back, and the pages that it stands for never left */
};

static inline bool amp_use_is_fault(const struct amp_use *use)
{
	return use->kind == AMP_USE_USER_FAULT || use->kind == AMP_USE_KERNEL_FAULT;
}

static inline enum amp_entry amp_use_entry(const struct amp_use *use)
{
	return use->kind == AMP_USE_USER_FAULT ? AMP_ENTRY_FAULT : AMP_ENTRY_CALL;
}

#endif /* _MM_AMP_USE_H */
