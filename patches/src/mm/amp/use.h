/* SPDX-License-Identifier: GPL-2.0 */
/* What reads, writes and faults have in common. */
#ifndef _MM_AMP_USE_H
#define _MM_AMP_USE_H

#include "compat.h"
#include "state.h"

/**
 * struct amp_touch - a use of some pages of a folio
 * @inode: Which has the folio.
 * @folio: The caller holds it, or else rcu_read_lock().
 * @first: Page of the folio.
 * @nr: Pages.
 * @write: Or else it reads.
 * @mapped: It is a fault.
 * @passing: The user will be done with these pages once it has used a few others.
 * @user: The record of its code, or NULL. A fault keeps it from folio to folio.
 * @charge: Of the last folio. What a fault keeps holds only while this stays the same.
 * @old: The tag that the last page had.
 * @new: What it got, if others with the same past need no more than that. Else 0.
 */
struct amp_touch {
	struct inode *inode;
	struct folio *folio;
	unsigned long first;
	unsigned long nr;
	bool write;
	bool mapped;
	bool passing;
	struct amp_record *user;
	unsigned long charge;
	u32 old, new;
};

/* For a folio that is not held: folio_test_large() complains if it has become part of another. */
static __always_inline bool amp_peek_is_large(struct folio *folio)
{
	return test_bit(PG_head, amp_folio_flags(folio));
}

/* These need rcu_read_lock(). */
bool amp_note_plain_hit(struct amp_state *state, struct address_space *mapping, pgoff_t index,
			u32 *place);
unsigned long amp_follow_neighbour(struct amp_state *state, const struct amp_touch *touch,
				   pgoff_t index, u32 *place, unsigned long nr);
enum amp_passed_action amp_note_touch(struct amp_state *state, struct amp_touch *touch);
void amp_ignore_pages(struct amp_state *state, const struct amp_touch *touch);

#endif /* _MM_AMP_USE_H */
