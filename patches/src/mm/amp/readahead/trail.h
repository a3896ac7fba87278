/* SPDX-License-Identifier: GPL-2.0 */
/* Following a task after its misses. The caller holds the trail's lock. */
#ifndef _MM_AMP_READAHEAD_TRAIL_H
#define _MM_AMP_READAHEAD_TRAIL_H

#include "tables.h"

void amp_trail_enter(struct amp_trail *trail);
void amp_trail_start_probe(struct amp_trail *trail, struct address_space *mapping);
const struct amp_mapped_record *amp_trail_record(const struct amp_trail *trail, u64 file,
						 pgoff_t index);

#endif /* _MM_AMP_READAHEAD_TRAIL_H */
