/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what the current task has mapped at an address, and loads its rules. */
#ifndef _MM_AMP_LOADER_H
#define _MM_AMP_LOADER_H

#include "objects.h"

#define AMP_PATH_JIT	"[jit]"

enum amp_mapping_kind {
	AMP_MAPPING_OTHER,	/* also where nothing is mapped */
	AMP_MAPPING_DATA,	/* private memory that is safe to fault in */
	AMP_MAPPING_JIT,	/* code without a file */
	AMP_MAPPING_OBJECT,	/* code of a file or of the vdso */
};

struct amp_mapping {
	enum amp_mapping_kind kind;
	unsigned long start, end;
	u64 offset;			/* of @start in the object */
	struct amp_object_key key;
};

extern struct amp_objects amp_objects;


/*
 * These two never sleep. They return -EAGAIN where they would have to, and
 * amp_load_cached() also when it has spent *@budget.
 */
int amp_mapping_find(unsigned long address, struct amp_mapping *mapping);
int amp_load_cached(unsigned long address, u32 *budget, struct amp_unwind_rule *rule);

/* Makes the code or stack at @address available to a walk. The caller holds no locks. */
int amp_load(unsigned long address);

#endif /* _MM_AMP_LOADER_H */
