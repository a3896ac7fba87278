// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: engine_scale GIB
 *
 * Drives the kernel's engine for a machine of that size, with nothing but its sampled pages. Prints
 * the percent of a hot set that outlives a scan, a loop's misses over its floor, the pages that a
 * sample stands for, and the CPU nanoseconds of a sampled miss and of a sampled hit. The times
 * include the model's own work and the look-ups, so they are more than the lock is held for.
 */
#include <err.h>
#include <time.h>

#include "amp/engine/engine.h"
#include "lib/alloc.h"
#include "lib/clock.h"
#include "sim/page_list.h"

#define PAGES_PER_GIB (1 << 18)
#define SCANNED_CACHES 5
#define LOOP_PASSES 5
/* Coprime with any number of samples here, so that hits jump about the table. */
#define STRIDE 1000003

enum context { LOOKUP = 1, SCAN };

struct machine {
	struct amp_policy policy;
	struct amp_engine *engine;
	struct page_node *nodes; /* a sample's state is 1 while it is resident */
	struct page_list lru;
	uint32_t capacity;
	uint64_t misses;
};

static struct machine *machine_new(uint64_t pages)
{
	struct machine *machine = xcalloc(1, sizeof(*machine));
	size_t bytes = amp_engine_bytes(pages);
	void *memory = xcalloc(1, bytes);

	/* The kernel's tables are there from the start, so page faults are not to be timed. */
	explicit_bzero(memory, bytes);
	machine->policy.mode = AMP_MODE_AUTO;
	machine->policy.unlisted = AMP_PATTERN_AUTO;
	machine->engine = amp_engine_init(memory, pages, &machine->policy, NULL);
	machine->capacity = pages >> machine->engine->shift;
	bytes = sizeof(struct page_node) * machine->capacity * (SCANNED_CACHES + 1);
	machine->nodes = xcalloc(1, bytes);
	explicit_bzero(machine->nodes, bytes);
	return machine;
}

static void machine_free(struct machine *machine)
{
	free(machine->nodes);
	free(machine->engine);
	free(machine);
}

static u64 key_of(const struct machine *machine, uint32_t sample)
{
	unsigned int shift = machine->engine->shift;

	return amp_sample_key(1, amp_sampled_index(1, (u64)sample << shift, shift));
}

static void demote(struct machine *machine, uint32_t sample)
{
	page_list_remove(&machine->lru, machine->nodes, sample);
	page_list_insert(&machine->lru, machine->nodes, sample, NO_PAGE,
			 machine->lru.size ? machine->lru.oldest : NO_PAGE);
}

static void touch(struct machine *machine, enum context context, uint32_t sample)
{
	const struct amp_user user = { .context = context, .cgroup = 1, .file = context };
	struct amp_load load = { .free = machine->capacity - machine->lru.size };
	struct amp_outcome outcome;
	struct amp_advice advice;

	amp_engine_hit(machine->engine, key_of(machine, sample), false);
	if (machine->nodes[sample].state) {
		page_list_renew(&machine->lru, machine->nodes, sample);
		return;
	}

	machine->misses++;
	if (!load.free) {
		uint32_t victim = page_list_pop_oldest(&machine->lru, machine->nodes);

		machine->nodes[victim].state = 0;
		amp_engine_remove(machine->engine, key_of(machine, victim), true);
	}
	machine->nodes[sample].state = 1;
	page_list_push(&machine->lru, machine->nodes, sample);
	amp_engine_advise(machine->engine, &user, &advice);
	if (advice.demote)
		demote(machine, sample);
	outcome = amp_engine_fetch(machine->engine, machine->engine->caches,
				   key_of(machine, sample), sample, &user, &load);
	if (outcome.release)
		demote(machine, outcome.place);
}

static double cpu_ns(void)
{
	return (double)clock() * NS_PER_S / CLOCKS_PER_SEC;
}

/* Returns the percent of the hot set that is kept. */
static double scan_beside_hot_set(uint64_t pages, double *miss_ns, double *hit_ns)
{
	struct machine *machine = machine_new(pages);
	uint32_t hot = machine->capacity / 2, scanned = machine->capacity * SCANNED_CACHES;
	uint32_t kept = 0;
	double start;

	for (uint32_t i = 0; i < 2 * hot; i++)
		touch(machine, LOOKUP, i % hot);
	start = cpu_ns();
	for (uint32_t i = 0; i < scanned; i++)
		touch(machine, SCAN, hot + i);
	*miss_ns = (cpu_ns() - start) / scanned;

	for (uint32_t i = 0; i < hot; i++)
		kept += machine->nodes[i].state;
	start = cpu_ns();
	for (uint64_t i = 0; i < hot; i++)
		amp_engine_hit(machine->engine, key_of(machine, i * STRIDE % hot), false);
	*hit_ns = (cpu_ns() - start) / hot;
	machine_free(machine);
	return 100.0 * kept / hot;
}

static double loop_over_floor(uint64_t pages, unsigned int *shift)
{
	struct machine *machine = machine_new(pages);
	uint64_t length = machine->capacity * 3ULL / 2;
	uint64_t floor = length + (LOOP_PASSES - 1) * (length - machine->capacity);
	double ratio;

	for (uint64_t i = 0; i < LOOP_PASSES * length; i++)
		touch(machine, SCAN, i % length);
	ratio = (double)machine->misses / (double)floor;
	*shift = machine->engine->shift;
	machine_free(machine);
	return ratio;
}

int main(int argc, char **argv)
{
	uint64_t pages = argc == 2 ? strtoull(argv[1], NULL, 10) * PAGES_PER_GIB : 0;
	double kept, ratio, miss_ns, hit_ns;
	unsigned int shift;

	if (!pages)
		errx(2, "usage: engine_scale GIB");
	kept = scan_beside_hot_set(pages, &miss_ns, &hit_ns);
	ratio = loop_over_floor(pages, &shift);
	printf("%.1f %.4f %u %.0f %.0f\n", kept, ratio, 1U << shift, miss_ns, hit_ns);
	return 0;
}
