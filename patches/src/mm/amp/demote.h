/* SPDX-License-Identifier: GPL-2.0 */
/* Demotion, by which AMP changes the order of eviction. */
#ifndef _MM_AMP_DEMOTE_H
#define _MM_AMP_DEMOTE_H

struct folio;

void amp_demote(struct folio *folio);

#endif /* _MM_AMP_DEMOTE_H */
