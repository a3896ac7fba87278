// SPDX-License-Identifier: GPL-2.0
/* What the series' hooks do about resting. The module has a file of its own in this place. */
#include <linux/amp.h>

#include "compat.h"
#include "rest.h"

void amp_note_batch(struct inode *inode, const struct folio_batch *batch, pgoff_t first,
		    pgoff_t last)
{
	pgoff_t end = folio_next_index(batch->folios[batch->nr - 1]);

	amp_use_at_rest(inode, first, min(last, end - 1), false);
}

void amp_note_write(const struct kiocb *iocb, size_t bytes)
{
	struct address_space *mapping = iocb->ki_filp->f_mapping;

	if (amp_has_tags(mapping) && !(iocb->ki_flags & IOCB_DIRECT) && bytes)
		amp_use_at_rest(mapping->host, iocb->ki_pos >> PAGE_SHIFT,
				(iocb->ki_pos + bytes - 1) >> PAGE_SHIFT, true);
}
