// SPDX-License-Identifier: GPL-2.0
/* AMP's kernel memory, accounted by purpose. */

#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/cpumask.h>
#include <linux/log2.h>
#include <linux/fault-inject.h>
#include <linux/init.h>
#include <linux/percpu.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "memory.h"

static struct account {
	atomic_long_t bytes;
	atomic_long_t peak;
	atomic_long_t allocations;
	atomic_long_t frees;
} accounts[NR_AMP_MEMORY];

static const char * const purposes[NR_AMP_MEMORY] = {
	[AMP_MEMORY_UNWIND_RULES] = "unwind_rules",
	[AMP_MEMORY_WALK_CACHE] = "walk_cache",
	[AMP_MEMORY_TRACE_BUFFERS] = "trace_buffers",
	[AMP_MEMORY_TRACE_TABLES] = "trace_tables",
	[AMP_MEMORY_COUNTERS] = "counters",
	[AMP_MEMORY_PAGE_TAGS] = "page_tags",
	[AMP_MEMORY_SAMPLES] = "samples",
	[AMP_MEMORY_POLICY] = "policy",
};

#if defined(CONFIG_FAULT_INJECTION_DEBUG_FS) && !defined(MODULE)
static DECLARE_FAULT_ATTR(fail_amp);

bool amp_alloc_should_fail(void)
{
	return should_fail(&fail_amp, 1);
}

static int __init fail_amp_init(void)
{
	fault_create_debugfs_attr("fail_amp", NULL, &fail_amp);
	return 0;
}
late_initcall(fail_amp_init);
#endif

void amp_memory_charge(enum amp_memory purpose, size_t size)
{
	struct account *account = &accounts[purpose];
	long bytes = atomic_long_add_return(size, &account->bytes);
	long peak = atomic_long_read(&account->peak);

	while (bytes > peak && !atomic_long_try_cmpxchg(&account->peak, &peak, bytes))
		;
	atomic_long_inc(&account->allocations);
}

void amp_memory_uncharge(enum amp_memory purpose, size_t size)
{
	atomic_long_sub(size, &accounts[purpose].bytes);
	atomic_long_inc(&accounts[purpose].frees);
}

void *amp_alloc(enum amp_memory purpose, size_t size, gfp_t gfp)
{
	void *memory;

	if (amp_alloc_should_fail())
		return NULL;

	gfp |= __GFP_NOWARN;
	/* A hook can run inside reclaim, whose reserves are not for us. */
	if (!gfpflags_allow_blocking(gfp))
		memory = kzalloc(size, gfp | __GFP_NOMEMALLOC);
	/* kmalloc() would round a large table up to a power of two. */
	else if (size > KMALLOC_MAX_CACHE_SIZE && !is_power_of_2(size))
		memory = __vmalloc(size, gfp | __GFP_ZERO);
	else
		memory = kvzalloc(size, gfp);
	if (memory)
		amp_memory_charge(purpose, size);
	return memory;
}

void amp_free(enum amp_memory purpose, const void *memory, size_t size)
{
	if (!memory)
		return;
	amp_memory_uncharge(purpose, size);
	kvfree(memory);
}

void __percpu *amp_alloc_percpu(enum amp_memory purpose, size_t size)
{
	void __percpu *memory;

	if (amp_alloc_should_fail())
		return NULL;

	memory = __alloc_percpu_gfp(size, SMP_CACHE_BYTES, GFP_KERNEL | __GFP_NOWARN);
	if (memory)
		amp_memory_charge(purpose, size * num_possible_cpus());
	return memory;
}

void amp_free_percpu(enum amp_memory purpose, void __percpu *memory, size_t size)
{
	if (!memory)
		return;
	amp_memory_uncharge(purpose, size * num_possible_cpus());
	free_percpu(memory);
}

void amp_memory_show(struct seq_file *seq)
{
	for (int purpose = 0; purpose < NR_AMP_MEMORY; purpose++) {
		const struct account *account = &accounts[purpose];

		seq_printf(seq, "memory %s current=%ld peak=%ld allocations=%ld frees=%ld\n",
			   purposes[purpose], atomic_long_read(&account->bytes),
			   atomic_long_read(&account->peak),
			   atomic_long_read(&account->allocations),
			   atomic_long_read(&account->frees));
	}
}
