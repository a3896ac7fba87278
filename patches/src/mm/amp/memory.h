/* SPDX-License-Identifier: GPL-2.0 */
/* AMP's kernel memory, accounted by purpose. */
#ifndef _MM_AMP_MEMORY_H
#define _MM_AMP_MEMORY_H

#include <linux/types.h>

struct seq_file;

enum amp_memory {
	AMP_MEMORY_UNWIND_RULES,
	AMP_MEMORY_WALK_CACHE,
	AMP_MEMORY_TRACE_BUFFERS,
	AMP_MEMORY_TRACE_TABLES,
	AMP_MEMORY_COUNTERS,
	AMP_MEMORY_PAGE_TAGS,
	AMP_MEMORY_SAMPLES,
	AMP_MEMORY_POLICY,
	NR_AMP_MEMORY
};

/*
 * Zeroed memory, or NULL without a warning. With GFP_KERNEL a large request
 * may come from vmalloc, and must then be freed where kvfree() is allowed.
 * Freeing takes the size that was asked for, and ignores NULL.
 */
void *amp_alloc(enum amp_memory purpose, size_t size, gfp_t gfp);
void amp_free(enum amp_memory purpose, const void *memory, size_t size);

/* The same for @size bytes on each possible CPU. Allocating may sleep. */
void __percpu *amp_alloc_percpu(enum amp_memory purpose, size_t size);
void amp_free_percpu(enum amp_memory purpose, void __percpu *memory, size_t size);

/* For memory that comes from another allocator. Safe in any context. */
void amp_memory_charge(enum amp_memory purpose, size_t size);
void amp_memory_uncharge(enum amp_memory purpose, size_t size);

/* Ask before using another allocator too: fail_amp in debugfs tests every failure path. */
#if defined(CONFIG_FAULT_INJECTION_DEBUG_FS) && !defined(MODULE)
bool amp_alloc_should_fail(void);
#else
static inline bool amp_alloc_should_fail(void)
{
	return false;
}
#endif

/* Prints "memory PURPOSE current=N peak=N allocations=N frees=N" for each purpose. */
void amp_memory_show(struct seq_file *seq);

#endif /* _MM_AMP_MEMORY_H */
