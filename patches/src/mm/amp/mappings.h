/* SPDX-License-Identifier: GPL-2.0 */
/* Mapped files. */
#ifndef _MM_AMP_MAPPINGS_H
#define _MM_AMP_MAPPINGS_H

#include <linux/mm.h>

/* The caller keeps the VMA stable. */
bool amp_maps_plain_data(struct vm_area_struct *vma);

#endif /* _MM_AMP_MAPPINGS_H */
