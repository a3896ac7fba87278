/* SPDX-License-Identifier: GPL-2.0 */
/* A folio's way into a partition. */
#ifndef _MM_AMP_CLAIM_H
#define _MM_AMP_CLAIM_H

#include "state.h"
#include "use.h"

void amp_note_use(struct amp_state *state, const struct amp_use *use);

#endif /* _MM_AMP_CLAIM_H */
