/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the place of mm's private headers, which no package has. */
#ifndef _AMP_MODULE_INTERNAL_H
#define _AMP_MODULE_INTERNAL_H

#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/swap.h>

void lru_add_drain(void);

#endif /* _AMP_MODULE_INTERNAL_H */
