// SPDX-License-Identifier: GPL-2.0
/* Names contexts by their sites. Without the unwinder, that has to do for stacks too. */
#include <linux/percpu.h>
#include <linux/seq_file.h>

#include "kthread.h"
#include "site.h"

static DEFINE_PER_CPU(unsigned long, named);

u64 amp_context_by_site(void)
{
	this_cpu_inc(named);
	return unlikely(amp_in_kthread()) ? amp_kthread_context() :
					    amp_context_site(amp_entry_by_regs());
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
	return amp_context_by_site();
}

u64 amp_context_without_io(enum amp_entry entry)
{
	return amp_context_by_site();
}

void amp_context_show(struct seq_file *seq)
{
	seq_printf(seq, "contexts eh_frame=0 frame_pointers=0 call_site=%lu unknown=0",
		   amp_sites_named());
	seq_puts(seq, " walks=0 deferred=0 objects=0 rules=0 evicted=0\n");
}
#endif
