// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: faults_beside_lock FILE
 *
 * Faults a cached file in on the first CPU, while a thread on the second keeps taking mmap_lock
 * for long calls of mprotect. Prints the faults, how often their thread slept, and the mean
 * nanoseconds of a fault.
 */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "access.h"
#include "must.h"
#include "processors.h"

#define PROTECTED_SIZE (32 * KIB * KIB)
#define FAULT_AROUND (64 * KIB)

static atomic_long protections;

static void *keep_protecting(void *memory)
{
	move_to_cpu(1);
	for (;; protections++)
		MUST(mprotect(memory, PROTECTED_SIZE,
			      protections % 2 ? PROT_READ | PROT_WRITE : PROT_READ));
	return NULL;
}

static void start_protecting(void)
{
	char *memory = MUST(mmap(NULL, PROTECTED_SIZE, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	/* Small pages make a call long. */
	MUST(madvise(memory, PROTECTED_SIZE, MADV_NOHUGEPAGE));
	memset(memory, 1, PROTECTED_SIZE);
	start_thread(keep_protecting, memory);
	while (protections < 2)
		continue;
}

int main(int argc, char **argv)
{
	struct rusage before, after;
	const volatile char *map;
	struct file file;
	long faults, start, elapsed;

	if (argc != 2)
		errx(2, "takes FILE");
	path = argv[1];
	file = open_file(path, POSIX_FADV_NORMAL);
	map = map_whole(file);
	move_to_cpu(0);
	start_protecting();

	getrusage(RUSAGE_THREAD, &before);
	start = now_ns();
	for (long offset = 0; offset < file.size; offset += FAULT_AROUND)
		(void)map[offset];
	elapsed = now_ns() - start;
	getrusage(RUSAGE_THREAD, &after);

	faults = after.ru_minflt - before.ru_minflt;
	if (!faults || after.ru_majflt != before.ru_majflt)
		errx(1, "%s is not cached", path);
	printf("%ld %ld %ld\n", faults, after.ru_nvcsw - before.ru_nvcsw, elapsed / faults);
	return 0;
}
