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

void amp_note_written(struct inode *inode, struct folio *folio, size_t offset, size_t bytes)
{
	/* Shmem cannot read a folio, and has no tags. */
	if (!inode->i_mapping->a_ops->read_folio || !bytes)
		return;
	if (amp_hooks_rest())
		amp_use_at_rest(inode, folio->index + (offset >> PAGE_SHIFT),
				folio->index + ((offset + bytes - 1) >> PAGE_SHIFT), true);
	else
		__amp_folio_written(inode, folio, offset, bytes);
}
EXPORT_SYMBOL_GPL(amp_note_written);
