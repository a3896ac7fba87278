/* SPDX-License-Identifier: GPL-2.0 */
/* Mapped files. The caller keeps the VMA stable. */
#ifndef _MM_AMP_MAPPINGS_H
#define _MM_AMP_MAPPINGS_H

#include <linux/mm.h>

/* Indices into the file; @end is exclusive. */
struct amp_page_range {
	pgoff_t start;
	pgoff_t end;
};

bool amp_maps_plain_data(struct vm_area_struct *vma);
void amp_unmap_record(struct vm_area_struct *vma, struct amp_page_range range);

#endif /* _MM_AMP_MAPPINGS_H */
