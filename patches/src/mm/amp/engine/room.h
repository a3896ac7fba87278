/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Which older pages leave for a sampled fetch. */
#ifndef _MM_AMP_ROOM_H
#define _MM_AMP_ROOM_H

#include "fetch.h"

bool amp_room_for_loop(struct amp_fetch *fetch, const struct amp_evidence *evidence);
bool amp_room_for_scan(struct amp_fetch *fetch, const struct amp_evidence *evidence);
void amp_room_make(struct amp_fetch *fetch);

#endif /* _MM_AMP_ROOM_H */
