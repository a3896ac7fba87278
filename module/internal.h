/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the place of mm's private headers, which no package has. */
#ifndef _AMP_MODULE_INTERNAL_H
#define _AMP_MODULE_INTERNAL_H

#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/swap.h>

void lru_add_drain(void);
/* Any context. The caller need not hold a reference for longer than the call. */
void deactivate_file_folio(struct folio *folio);
/* Only at the entry of folio_end_writeback(). */
void folio_rotate_reclaimable(struct folio *folio);

#endif /* _AMP_MODULE_INTERNAL_H */
