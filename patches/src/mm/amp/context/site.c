// SPDX-License-Identifier: GPL-2.0
/* Names contexts by their sites. Without the unwinder, that has to do for stacks too. */
#include <linux/percpu.h>
#include <linux/seq_file.h>

#include "kthread.h"
#include "site.h"

static DEFINE_PER_CPU(unsigned long, named);

static __always_inline u64 name_site(enum amp_entry entry)
{
	this_cpu_inc(named);
	return unlikely(amp_in_kthread()) ? amp_kthread_context() : amp_context_site(entry);
}

/* A lookup and a scan may call from one depth, but the scan asks for more at a time. */
u64 amp_context_by_site(void)
{
	enum amp_entry entry = amp_entry_by_regs();
	bool is_bulk = entry == AMP_ENTRY_CALL && !amp_in_kthread() &&
		       amp_arch_third_argument() >= SZ_32K;

	return name_site(entry) ^ is_bulk;
}

unsigned long amp_sites_named(void)
{
	unsigned long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(named, cpu));
	return sum;
}

#ifndef CONFIG_AMP_UNWIND
int amp_context_start(void)
{
	return 0;
}

void amp_context_stop(void)
{
}

u64 amp_context_current(enum amp_entry entry)
{
	return name_site(entry);
}

u64 amp_context_without_io(enum amp_entry entry)
{
	return name_site(entry);
}

void amp_context_show(struct seq_file *seq)
{
	seq_printf(seq, "contexts eh_frame=0 frame_pointers=0 call_site=%lu unknown=0",
		   amp_sites_named());
	seq_puts(seq, " walks=0 deferred=0 objects=0 rules=0 evicted=0\n");
}
#endif
