/* SPDX-License-Identifier: GPL-2.0 */
/* Short runs of cached pages, which would split the requests of a scan. */
#ifndef _MM_AMP_READAHEAD_ISLANDS_H
#define _MM_AMP_READAHEAD_ISLANDS_H

#include "tables.h"

struct amp_scanner {
	u64 cgroup;
	struct vm_area_struct *vma;	/* NULL for a read */
};

void amp_islands_expect(struct amp_readahead *tables, u64 file, u64 cgroup);
bool amp_islands_expected(struct amp_readahead *tables, u64 file, u64 cgroup);
void amp_islands_clear(struct address_space *mapping, struct amp_span window,
		       const struct amp_scanner *scanner);

#endif /* _MM_AMP_READAHEAD_ISLANDS_H */
