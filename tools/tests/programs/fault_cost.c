// SPDX-License-Identifier: BSD-3-Clause
/*
 * Prints the CPU nanoseconds of one page fault on FILE, which under "scripts/vm --icount" are
 * instructions. The first half of the run warms up. The pages are
 *
 *   cached    the first of each 64 KiB, in passes between which the file is unmapped
 *   random    random, and count only if they miss; hits stay mapped and cost nothing
 *   advised   the same under MADV_RANDOM
 */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#include "access.h"

#define FAULT_AROUND (64 * KIB)
#define TOUCHES 20000

struct cost {
	long nanoseconds, faults;
};

static struct cost spent(bool cached)
{
	struct timespec now;
	struct rusage usage;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	getrusage(RUSAGE_SELF, &usage);
	return (struct cost){ now.tv_sec * 1000000000L + now.tv_nsec,
			      cached ? usage.ru_minflt : usage.ru_majflt };
}

STREAM void touch_pages(volatile char *map, long size, bool cached)
{
	for (long i = 0; i < TOUCHES; i++) {
		long offset = cached ? i * FAULT_AROUND % size : random_below(size);

		if (cached && !offset)
			madvise((char *)map, size, MADV_DONTNEED);
		(void)map[offset];
	}
}

int main(int argc, char **argv)
{
	struct cost before = { 0 }, after = { 0 };
	struct file file;
	bool cached;
	char *map;

	if (argc != 3)
		errx(2, "usage: fault_cost cached|random|advised FILE");
	cached = !strcmp(argv[1], "cached");
	file = open_file(argv[2], POSIX_FADV_NORMAL);
	map = mmap(NULL, file.size, PROT_READ, MAP_SHARED, file.fd, 0);
	if (map == MAP_FAILED)
		err(1, "mmap");
	if (!strcmp(argv[1], "advised"))
		madvise(map, file.size, MADV_RANDOM);

	/* A loop that is not unrolled, so that both halves are one context. */
	for (volatile int half = 0; half < 2; half++) {
		before = after;
		touch_pages(map, file.size, cached);
		after = spent(cached);
	}
	if (after.faults == before.faults)
		errx(1, "there were no such faults");
	printf("%ld\n", (after.nanoseconds - before.nanoseconds) / (after.faults - before.faults));
	return 0;
}
