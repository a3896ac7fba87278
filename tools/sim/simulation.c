// SPDX-License-Identifier: BSD-3-Clause
#include "sim/simulation.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "sim/progress.h"
#include "sim/ranking.h"
#include "sim/replay.h"

/* What the passes of one policy share. The first one prepares it, the last releases it. */
struct shared {
	pthread_mutex_t lock; /* covers the rest */
	void *data;
	size_t passes_left;
};

/* One replay of the workload: one size, or all of them for a policy with depth(). */
struct pass {
	size_t policy, size;
};

struct run {
	struct simulation *simulation;
	struct shared *shared; /* by policy */
	struct pass *passes;
	size_t pass_count;
	size_t *size_order;
	uint32_t *rising_sizes;
	atomic_size_t next_pass;
	atomic_uint_least64_t accesses_done;
	atomic_bool failed;
};

/* A row of counts has a column for each context, or one for all; then one for the writes among them. */
static size_t write_column(const struct simulation *simulation)
{
	return simulation->by_context ? simulation->workload->contexts : 1;
}

static size_t columns(const struct simulation *simulation)
{
	return write_column(simulation) + 1;
}

static uint64_t *row(const struct simulation *simulation, size_t policy, size_t size)
{
	return &simulation->misses[(policy * simulation->size_count + size) * columns(simulation)];
}

/* A cache larger than the workload behaves like one that just holds it. */
static uint32_t useful_size(const struct simulation *simulation, size_t size)
{
	return min_t(uint64_t, simulation->sizes[size], simulation->workload->pages);
}

/* A binary search whose branches do not depend on the data. */
static size_t count_below(const uint32_t *rising, size_t count, uint32_t value)
{
	size_t below = 0;

	for (; count > 1; count -= count / 2)
		below += rising[below + count / 2 - 1] < value ? count / 2 : 0;
	return below + (rising[below] < value);
}

static bool takes_one_pass(const struct simulation *simulation, const struct sim_policy *policy)
{
	return policy->depth && simulation->size_count > 1;
}

/* Finds, for each access, in how many of the pass's caches it misses: always the smallest ones. */
static void find_misses(const struct run *run, const struct sim_policy *policy, void *cache,
			const struct workload_batch *batch, uint32_t *missed)
{
	const struct simulation *simulation = run->simulation;

	if (takes_one_pass(simulation, policy)) {
		replay_batch(policy, cache, simulation->workload, batch, missed, true);
		for (size_t i = 0; i < batch->count; i++)
			missed[i] =
				count_below(run->rising_sizes, simulation->size_count, missed[i]);
	} else if (policy->replay) {
		policy->replay(cache, simulation->workload, batch, missed);
	} else {
		replay_batch(policy, cache, simulation->workload, batch, missed, false);
	}
}

/* Row n of @tally counts the accesses that missed in n caches. */
static void add_to_tally(const struct simulation *simulation, const struct workload_batch *batch,
			 const uint32_t *missed, uint64_t *tally)
{
	const struct workload *workload = simulation->workload;
	size_t width = columns(simulation), count = batch->count;

	if (!workload->origin_spool && !workload->origins->write && simulation->size_count == 1) {
		uint32_t misses = 0;

		for (size_t i = 0; i < count; i++)
			misses += missed[i];
		tally[0] += count - misses;
		tally[width] += misses;
		return;
	}
	for (size_t i = 0; i < count; i++) {
		const struct origin *origin = &workload->origins[batch->origins[i]];
		uint64_t *counts = &tally[missed[i] * width];

		counts[simulation->by_context ? origin->context : 0]++;
		if (origin->write)
			counts[width - 1]++;
	}
}

static void record(const struct run *run, const struct pass *pass, uint64_t *tally, size_t sizes)
{
	const struct simulation *simulation = run->simulation;
	bool all_sizes = takes_one_pass(simulation, simulation->policies[pass->policy]);
	size_t width = columns(simulation);

	for (size_t n = sizes; n; n--) {
		size_t size = all_sizes ? run->size_order[n - 1] : pass->size;

		memcpy(row(simulation, pass->policy, size), &tally[n * width],
		       width * sizeof(*tally));
		for (size_t column = 0; column < width; column++)
			tally[(n - 1) * width + column] += tally[n * width + column];
	}
	/* The first row has become the sum of all. */
	if (simulation->by_context && pass == run->passes)
		memcpy(simulation->context_accesses, tally, width * sizeof(*tally));
}

static void replay(struct run *run, const struct pass *pass, const struct sim_setup *setup)
{
	const struct simulation *simulation = run->simulation;
	const struct sim_policy *policy = simulation->policies[pass->policy];
	uint64_t accesses = setup->workload->accesses;
	size_t sizes = takes_one_pass(simulation, policy) ? simulation->size_count : 1;
	uint64_t *tally = xcalloc((sizes + 1) * columns(simulation), sizeof(*tally));
	struct workload_batch *batch = xmalloc(sizeof(*batch));
	uint32_t *missed = xcalloc(WORKLOAD_BATCH, sizeof(*missed));
	void *cache = policy->create(setup);

	for (uint64_t first = 0; first < accesses && !run->failed; first += WORKLOAD_BATCH) {
		if (workload_read(setup->workload, first, batch)) {
			run->failed = true;
			break;
		}
		find_misses(run, policy, cache, batch, missed);
		add_to_tally(simulation, batch, missed, tally);
		run->accesses_done += batch->count;
		progress_show("simulating", run->accesses_done, accesses * run->pass_count);
	}
	record(run, pass, tally, sizes);
	policy->destroy(cache);
	free(missed);
	free(batch);
	free(tally);
}

static void run_pass(struct run *run, const struct pass *pass)
{
	const struct simulation *simulation = run->simulation;
	const struct sim_policy *policy = simulation->policies[pass->policy];
	struct shared *shared = &run->shared[pass->policy];
	struct sim_setup setup = {
		.workload = simulation->workload,
		.patterns = simulation->patterns,
		.seed = simulation->seed,
	};

	pthread_mutex_lock(&shared->lock);
	if (policy->prepare && !shared->data && !run->failed) {
		shared->data = policy->prepare(&setup);
		if (!shared->data)
			run->failed = true;
	}
	setup.shared = shared->data;
	pthread_mutex_unlock(&shared->lock);

	setup.cache_pages = useful_size(simulation, pass->size);
	if (!run->failed)
		replay(run, pass, &setup);

	pthread_mutex_lock(&shared->lock);
	if (!--shared->passes_left && shared->data)
		policy->release(shared->data);
	pthread_mutex_unlock(&shared->lock);
}

static void *work(void *argument)
{
	struct run *run = argument;

	for (size_t next = run->next_pass++; next < run->pass_count; next = run->next_pass++)
		run_pass(run, &run->passes[next]);
	return NULL;
}

static size_t usable_cores(void)
{
	cpu_set_t cores;

	return sched_getaffinity(0, sizeof(cores), &cores) ? 1 : CPU_COUNT(&cores);
}

static void work_in_threads(struct run *run)
{
	size_t wanted = run->simulation->threads ? run->simulation->threads : usable_cores();
	size_t helpers = min(wanted, run->pass_count) - 1, started = 0;
	pthread_t *threads = xcalloc(helpers, sizeof(*threads));

	/* Where a thread cannot start, the others do its share. */
	while (started < helpers && !pthread_create(&threads[started], NULL, work, run))
		started++;
	work(run);
	while (started)
		pthread_join(threads[--started], NULL);
	free(threads);
}

static void plan(struct run *run)
{
	const struct simulation *simulation = run->simulation;

	run->shared = xcalloc(simulation->policy_count, sizeof(*run->shared));
	run->passes =
		xcalloc(simulation->policy_count * simulation->size_count, sizeof(*run->passes));
	for (size_t policy = 0; policy < simulation->policy_count; policy++) {
		size_t passes = takes_one_pass(simulation, simulation->policies[policy]) ?
					1 :
					simulation->size_count;

		pthread_mutex_init(&run->shared[policy].lock, NULL);
		run->shared[policy].passes_left = passes;
		for (size_t size = 0; size < passes; size++)
			run->passes[run->pass_count++] = (struct pass){ policy, size };
	}
	run->size_order = rank_rising(simulation->sizes, simulation->size_count);
	run->rising_sizes = xcalloc(simulation->size_count, sizeof(*run->rising_sizes));
	for (size_t i = 0; i < simulation->size_count; i++)
		run->rising_sizes[i] = useful_size(simulation, run->size_order[i]);
}

int simulation_run(struct simulation *simulation)
{
	struct run run = { .simulation = simulation };

	simulation->misses =
		xcalloc(simulation->policy_count * simulation->size_count * columns(simulation),
			sizeof(*simulation->misses));
	if (simulation->by_context)
		simulation->context_accesses = xcalloc(columns(simulation), sizeof(uint64_t));
	plan(&run);
	work_in_threads(&run);
	progress_clear();
	free(run.rising_sizes);
	free(run.size_order);
	free(run.passes);
	free(run.shared);
	return run.failed ? -1 : 0;
}

void simulation_free_results(struct simulation *simulation)
{
	free(simulation->misses);
	free(simulation->context_accesses);
}

const uint64_t *simulation_context_misses(const struct simulation *simulation, size_t policy,
					  size_t size)
{
	return row(simulation, policy, size);
}

uint64_t simulation_misses(const struct simulation *simulation, size_t policy, size_t size)
{
	const uint64_t *misses = row(simulation, policy, size);
	uint64_t sum = 0;

	for (size_t column = 0; column < write_column(simulation); column++)
		sum += misses[column];
	return sum;
}

uint64_t simulation_read_misses(const struct simulation *simulation, size_t policy, size_t size)
{
	return simulation_misses(simulation, policy, size) -
	       row(simulation, policy, size)[write_column(simulation)];
}

double simulation_miss_ratio(const struct simulation *simulation, size_t policy, size_t size)
{
	return (double)simulation_misses(simulation, policy, size) /
	       (double)simulation->workload->accesses;
}

size_t simulation_find_policy(const struct simulation *simulation, const char *name)
{
	size_t policy = 0;

	while (policy < simulation->policy_count &&
	       strcmp(simulation->policies[policy]->name, name) != 0)
		policy++;
	return policy;
}

void simulation_compare(const struct simulation *simulation, size_t policy, size_t base,
			struct sim_change *best, struct sim_change *worst)
{
	for (size_t size = 0; size < simulation->size_count; size++) {
		double ratio = (double)simulation_misses(simulation, policy, size) /
			       (double)simulation_misses(simulation, base, size);

		if (!size || ratio < best->ratio)
			*best = (struct sim_change){ size, ratio };
		if (!size || ratio > worst->ratio)
			*worst = (struct sim_change){ size, ratio };
	}
}
