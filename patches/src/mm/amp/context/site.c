// SPDX-License-Identifier: GPL-2.0
/* Program contexts in a kernel without the unwinder: each is named by its site. */
#include <linux/percpu.h>
#include <linux/seq_file.h>

#include "kthread.h"
#include "site.h"

static DEFINE_PER_CPU(unsigned long, named);
static DEFINE_PER_CPU(unsigned long, unknown);

int amp_context_start(void)
{
	return 0;
}

void amp_context_stop(void)
{
}

/* A site depends on no build ID. */
void amp_context_keep_names(enum amp_client client, bool (*is_stored)(u64 context))
{
}

u64 amp_context_current(enum amp_entry entry)
{
	if (amp_in_kthread()) {
		this_cpu_inc(named);
		return amp_kthread_context();
	}
	if (!current->mm) {
		this_cpu_inc(unknown);
		return AMP_CONTEXT_UNKNOWN;
	}
	this_cpu_inc(named);
	return amp_context_site(entry);
}

u64 amp_context_without_io(enum amp_entry entry)
{
	return amp_context_current(entry);
}

void amp_context_show(struct seq_file *seq)
{
	unsigned long all_named = 0, all_unknown = 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		all_named += READ_ONCE(per_cpu(named, cpu));
		all_unknown += READ_ONCE(per_cpu(unknown, cpu));
	}
	seq_printf(seq, "contexts eh_frame=0 frame_pointers=0 call_site=%lu unknown=%lu", all_named,
		   all_unknown);
	seq_puts(seq, " walks=0 deferred=0 objects=0 rules=0 evicted=0\n");
}
