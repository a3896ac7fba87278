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

/* How the next use of the pages that a fault has mapped will come to be seen. */
enum amp_rearming {
	AMP_REARM_SAMPLES,	/* their samples are unmapped */
	AMP_REARM_RECORDS,	/* by amp_unmap_record() */
};

bool amp_maps_plain_data(struct vm_area_struct *vma);
void amp_widen_to_folios(struct vm_area_struct *vma, struct amp_page_range *range);
void amp_unmap_record(struct vm_area_struct *vma, struct amp_page_range range);
void amp_sweep_mapping(struct vm_area_struct *vma, pgoff_t index, unsigned long nr);

#endif /* _MM_AMP_MAPPINGS_H */
