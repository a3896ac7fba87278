// SPDX-License-Identifier: GPL-2.0
/* Puts a folio at the end of its LRU list that reclaim takes from next. */
#include <linux/mm.h>
#include <linux/mm_inline.h>
#include <linux/swap.h>

#include "compat.h"
#include "demote.h"

#define CREATE_TRACE_POINTS
#include <trace/events/amp.h>

void amp_demote(struct folio *folio)
{
	/* Somebody is writing to it, and reclaim would only activate it. */
	if (folio_test_dirty(folio) || folio_test_writeback(folio))
		return;

	trace_mm_amp_demote(folio);
	/* A refault may have marked it hot; its next one is our doing, and no thrashing. */
	set_mask_bits(amp_folio_flags(folio), LRU_REFS_MASK | BIT(PG_workingset), 0);
	amp_move_to_tail(folio);
}
