// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel thread has no user stack, and its own differs with every build. So it is
 * named by the function that it, or its work item, was started with. All clients of
 * a server then share one context, and the engine tells them apart by their files.
 */
#include <linux/kthread.h>
#include <linux/percpu.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "kthread.h"
#include "name.h"

#define RECENT_BITS	2

/* Looking up a symbol costs more than a miss does. */
struct recent_name {
	const void *function;
	u64 name;
};

static DEFINE_PER_CPU(struct recent_name, recent_names[1 << RECENT_BITS]);

static const void *current_function(void)
{
	const struct work_struct *work = current_work();
	work_func_t function;

	if (!work)
		return kthread_func(current);
	/* A function may free its item. What we read then is no symbol, and gives no name. */
	return get_kernel_nofault(function, &work->func) ? NULL : function;
}

void amp_kthread_label(char label[AMP_KTHREAD_LABEL_SIZE])
{
	char symbol[AMP_KTHREAD_LABEL_SIZE - sizeof("[kernel:]") + 1];

	scnprintf(symbol, sizeof(symbol), "%ps", current_function());
	/* Without its module and the compiler's suffixes, which depend on the configuration. */
	symbol[strcspn(symbol, " .")] = '\0';
	if (str_has_prefix(symbol, "0x"))
		strscpy(label, "[kernel]", AMP_KTHREAD_LABEL_SIZE);
	else
		scnprintf(label, AMP_KTHREAD_LABEL_SIZE, "[kernel:%s]", symbol);
}

u64 amp_kthread_context(void)
{
	const void *function = current_function();
	char label[AMP_KTHREAD_LABEL_SIZE];
	struct recent_name *recent;

	guard(preempt)();
	recent = this_cpu_ptr(&recent_names[hash_ptr(function, RECENT_BITS)]);
	if (recent->function != function || !recent->name) {
		amp_kthread_label(label);
		*recent = (struct recent_name){ function, amp_name_of_text(label) };
	}
	return recent->name;
}
