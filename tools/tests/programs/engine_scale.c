// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: engine_scale GIB
 *
 * Drives the kernel's engine for a machine of that size, with nothing but its sampled pages. Prints
 * the percent of a hot set that outlives a scan, a loop's misses over its floor, the pages that a
 * sample stands for, and the CPU nanoseconds of a sampled miss and of a sampled hit. The times
 * include the simulator's own work, so they are more than the lock is held for.
 */
#include <err.h>
#include <time.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "sim/auto.h"

#define PAGES_PER_GIB (1 << 18)
#define SCANNED_CACHES 5
#define LOOP_PASSES 5
/* Coprime with any number of samples here, so that hits jump about the table. */
#define STRIDE 1000003

enum context { LOOKUP, SCAN };

static struct auto_cache *machine_new(uint64_t pages)
{
	struct auto_cache *machine = xcalloc(1, sizeof(*machine));
	struct page_name *names;
	size_t count;

	auto_cache_init(machine, 0, pages);
	machine->thinning = machine->engine->shift;
	machine->capacity = pages >> machine->thinning;
	count = (size_t)machine->capacity * (SCANNED_CACHES + 1);
	machine->nodes = xcalloc(count, sizeof(*machine->nodes));
	machine->names = names = xcalloc(count, sizeof(*names));
	for (size_t i = 0; i < count; i++) {
		struct amp_page group = { 1, i << machine->thinning };

		names[i] = (struct page_name){ .file = group.file,
					       .index = amp_sample_near(group, machine->thinning) };
	}
	return machine;
}

static void machine_free(struct auto_cache *machine)
{
	free((void *)machine->names);
	free(machine->nodes);
	free(machine->engine);
	free(machine);
}

static double cpu_ns(void)
{
	return (double)clock() * NS_PER_S / CLOCKS_PER_SEC;
}

/* Returns the percent of the hot set that is kept. It is in use, but LRU would lose all of it. */
static double scan_beside_hot_set(uint64_t pages, double *miss_ns, double *hit_ns)
{
	struct auto_cache *machine = machine_new(pages);
	uint32_t hot = machine->capacity / 3 * 2, scanned = machine->capacity * SCANNED_CACHES;
	uint32_t kept = 0;
	double start;

	for (uint32_t i = 0; i < 2 * hot; i++)
		auto_cache_access(machine, i % hot, LOOKUP);
	start = cpu_ns();
	for (uint32_t i = 0; i < scanned; i++) {
		auto_cache_access(machine, hot + i, SCAN);
		auto_cache_access(machine, i % hot, LOOKUP);
	}
	*miss_ns = (cpu_ns() - start) / scanned;

	start = cpu_ns();
	for (uint64_t i = 0; i < hot; i++)
		kept += auto_cache_access(machine, i * STRIDE % hot, LOOKUP);
	*hit_ns = (cpu_ns() - start) / hot;
	machine_free(machine);
	return 100.0 * kept / hot;
}

static double loop_over_floor(uint64_t pages, unsigned int *shift)
{
	struct auto_cache *machine = machine_new(pages);
	uint64_t length = machine->capacity * 3ULL / 2, misses = 0;
	uint64_t floor = length + (LOOP_PASSES - 1) * (length - machine->capacity);

	for (uint64_t i = 0; i < LOOP_PASSES * length; i++)
		misses += !auto_cache_access(machine, i % length, SCAN);
	*shift = machine->engine->shift;
	machine_free(machine);
	return (double)misses / (double)floor;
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
