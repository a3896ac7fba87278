// SPDX-License-Identifier: GPL-2.0
/* A tracer's life, from its settings to the freeing of its buffer. */

#include <linux/cpu.h>
#include <linux/fs_struct.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/smp.h>

#include "trace.h"

#define DEFAULT_SIZE	SZ_16M

struct amp_tracer __rcu *amp_tracer __read_mostly;

DEFINE_STATIC_KEY_FALSE(amp_trace_key);
DEFINE_STATIC_KEY_FALSE(amp_latency_key);
EXPORT_SYMBOL_GPL(amp_latency_key);
DEFINE_STATIC_KEY_FALSE(amp_writeback_key);
DEFINE_STATIC_KEY_FALSE(amp_fds_key);

static void wake_reader(struct irq_work *work)
{
	struct amp_tracer *tracer = container_of(work, struct amp_tracer, call_reader);

	WRITE_ONCE(tracer->needs_draining, true);
	wake_up_interruptible(&tracer->reader);
}

struct amp_tracer *amp_tracer_create(void)
{
	struct amp_tracer *tracer = amp_alloc(AMP_MEMORY_TRACE_TABLES, sizeof(*tracer), GFP_KERNEL);

	if (!tracer)
		return NULL;
	/* Removing the /proc file would free the tracer under those who poll it. */
	if (!try_module_get(THIS_MODULE)) {
		amp_free(AMP_MEMORY_TRACE_TABLES, tracer, sizeof(*tracer));
		return NULL;
	}
	tracer->size = DEFAULT_SIZE;
	tracer->classes = AMP_EVENTS_CACHE;
	init_irq_work(&tracer->call_reader, wake_reader);
	init_waitqueue_head(&tracer->reader);
	return tracer;
}

static void free_buffers(struct amp_tracer *tracer)
{
	int cpu;

	if (tracer->cpus) {
		for_each_possible_cpu(cpu)
			amp_ring_destroy(&per_cpu_ptr(tracer->cpus, cpu)->ring);
	}
	amp_free_percpu(AMP_MEMORY_TRACE_TABLES, tracer->cpus, sizeof(*tracer->cpus));
	amp_free(AMP_MEMORY_TRACE_TABLES, tracer->tables, sizeof(*tracer->tables));
	amp_page_states_destroy(&tracer->pages);
	tracer->cpus = NULL;
	tracer->tables = NULL;
}

static int allocate_buffers(struct amp_tracer *tracer)
{
	size_t share = tracer->size / num_present_cpus();
	int cpu;

	tracer->cpus = amp_alloc_percpu(AMP_MEMORY_TRACE_TABLES, sizeof(*tracer->cpus));
	tracer->tables = amp_alloc(AMP_MEMORY_TRACE_TABLES, sizeof(*tracer->tables), GFP_KERNEL);
	if (!tracer->cpus || !tracer->tables ||
	    amp_page_states_init(&tracer->pages, AMP_MEMORY_TRACE_TABLES))
		return -ENOMEM;

	/* A CPU that is plugged in later has no room, and counts its events as dropped. */
	for_each_present_cpu(cpu) {
		if (amp_ring_init(&per_cpu_ptr(tracer->cpus, cpu)->ring, share,
				  AMP_RECORD_MAX + AMP_NAME_MAX, cpu_to_node(cpu)))
			return -ENOMEM;
	}
	return 0;
}

int amp_tracer_start(struct amp_tracer *tracer)
{
	int error = allocate_buffers(tracer) ?: amp_observe_start();

	if (error) {
		free_buffers(tracer);
		return error;
	}
	amp_notes_clear();
	get_fs_root(current->fs, &tracer->root);
	tracer->secret = get_random_u64();
	tracer->filter.tracer = current->tgid;
	amp_filter_add_descendants(&tracer->filter);

	/* The hooks find no tracer yet, so all classes start at one moment. */
	static_branch_enable(&amp_trace_key);
	if (tracer->classes & AMP_EVENTS_LATENCY)
		static_branch_enable(&amp_latency_key);
	if (tracer->classes & AMP_EVENTS_WRITEBACK)
		static_branch_enable(&amp_writeback_key);
	if (tracer->classes & AMP_EVENTS_FDS)
		static_branch_enable(&amp_fds_key);
	tracer->epoch = ktime_get_ns();
	rcu_assign_pointer(amp_tracer, tracer);

	/* Again, for those that were born before forks were followed. */
	amp_filter_add_descendants(&tracer->filter);
	return 0;
}

void amp_tracer_stop(struct amp_tracer *tracer)
{
	if (!tracer->cpus || tracer->stopped)
		return;
	RCU_INIT_POINTER(amp_tracer, NULL);
	static_branch_disable(&amp_trace_key);
	static_branch_disable(&amp_latency_key);
	static_branch_disable(&amp_writeback_key);
	static_branch_disable(&amp_fds_key);
	synchronize_rcu();
	amp_observe_stop();
	path_put(&tracer->root);

	tracer->duration = amp_tracer_sync(tracer);
	irq_work_sync(&tracer->call_reader);
	WRITE_ONCE(tracer->stopped, true);
	wake_up_interruptible(&tracer->reader);
}

void amp_tracer_destroy(struct amp_tracer *tracer)
{
	amp_tracer_stop(tracer);
	free_buffers(tracer);
	amp_filter_destroy(&tracer->filter);
	amp_free(AMP_MEMORY_TRACE_TABLES, tracer->selection, sizeof(*tracer->selection));
	amp_free(AMP_MEMORY_TRACE_TABLES, tracer, sizeof(*tracer));
	module_put(THIS_MODULE);
}

static void sync_this_cpu(void *data)
{
	struct amp_tracer *tracer = data;
	struct amp_trace_cpu *cpu = this_cpu_ptr(tracer->cpus);

	amp_trace_flush(tracer, cpu);
	cpu->reader_called = false;
}

u64 amp_tracer_sync(struct amp_tracer *tracer)
{
	u64 time;
	int cpu;

	if (tracer->stopped)
		return tracer->duration;

	/* Events are stamped and stored with interrupts disabled, so none is half done. */
	time = amp_trace_time(tracer);
	cpus_read_lock();
	on_each_cpu(sync_this_cpu, tracer, true);
	for_each_cpu_andnot(cpu, cpu_possible_mask, cpu_online_mask) {
		guard(irqsave)();
		amp_trace_flush(tracer, per_cpu_ptr(tracer->cpus, cpu));
	}
	cpus_read_unlock();
	return time;
}

struct amp_trace_totals amp_tracer_totals(struct amp_tracer *tracer)
{
	struct amp_trace_totals totals = {};
	int cpu;

	for_each_possible_cpu(cpu) {
		struct amp_trace_cpu *state = per_cpu_ptr(tracer->cpus, cpu);

		totals.size += state->ring.size;
		totals.used += min(amp_ring_used(&state->ring), state->ring.size);
		totals.written += amp_ring_written(&state->ring);
		totals.kept += READ_ONCE(state->kept);
		totals.dropped += READ_ONCE(state->dropped);
	}
	return totals;
}
