/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the module's layer offer each other. */
#ifndef _AMP_MODULE_LAYER_H
#define _AMP_MODULE_LAYER_H

#include <linux/pagemap.h>

#include "amp/compat.h"
#include "probes.h"

/* The files of hooks; each list ends in NULL. */
extern struct amp_probe * const amp_cache_probes[];
extern struct amp_probe * const amp_trace_probes[];
extern struct amp_probe amp_read_probe;
extern struct amp_probe amp_fault_probe, amp_fault_around_probe;
/* Once those two are detached. */
void amp_faults_wait(void);

/* reads.c */
void amp_get_read_batch(struct address_space *mapping, pgoff_t index, pgoff_t from, pgoff_t last,
			struct folio_batch *batch);

/* invalidate.c */
enum amp_invalidation {
	AMP_INVALIDATE_DEMOTE,
	AMP_INVALIDATE_EVICT,
	AMP_INVALIDATE_DROP,
};

unsigned long amp_invalidate(struct folio_batch *batch, enum amp_invalidation purpose);

/* demotion.c */
int amp_demotion_start(void);
void amp_demotion_stop(void);
void amp_demotion_unmapped(struct folio *folio);
void amp_demotion_tick(void);
void amp_demotion_flush(void);

/* mapped.c */
void amp_mapped_start(void);
void amp_mapped_stop(void);

/* selftest.c */
int amp_selftest(const char **cause);

/* stand_ins_mm.c */
void amp_stand_ins_init(void);

#endif /* _AMP_MODULE_LAYER_H */
