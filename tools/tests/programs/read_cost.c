// SPDX-License-Identifier: BSD-3-Clause
/*
 * Prints the CPU nanoseconds that READS reads of 4 KiB take, which under "scripts/vm --icount"
 * are instructions. The files are of one size. Each page belongs to one of CONTEXTS call paths.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PAGE 4096
#define BRANCHES 6
#define MOST_CONTEXTS (BRANCHES * BRANCHES * BRANCHES)
#define MOST_FILES 1000

static int files[MOST_FILES];
static long file_count, pages_per_file;

static __attribute__((noinline)) void read_page(long page, long path)
{
	static char buffer[PAGE];

	if (pread(files[page / pages_per_file], buffer, PAGE, page % pages_per_file * PAGE) != PAGE)
		err(1, "read by path %ld", path);
}

/* The operand keeps the compiler from merging the calls. */
#define CALL_SITE(n, next)                       \
	case n:                                  \
		next(page, path / BRANCHES);     \
		__asm__ volatile("" : : "i"(n)); \
		break

#define FORK_IN_THE_PATH(name, next)                                     \
	static __attribute__((noinline)) void name(long page, long path) \
	{                                                                \
		switch (path % BRANCHES) {                               \
			CALL_SITE(0, next);                              \
			CALL_SITE(1, next);                              \
			CALL_SITE(2, next);                              \
			CALL_SITE(3, next);                              \
			CALL_SITE(4, next);                              \
			CALL_SITE(5, next);                              \
		}                                                        \
	}

FORK_IN_THE_PATH(third_fork, read_page)
FORK_IN_THE_PATH(second_fork, third_fork)
FORK_IN_THE_PATH(first_fork, second_fork)

static long cpu_nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

static void open_files(char **paths)
{
	for (long i = 0; i < file_count; i++) {
		/* Comparing a file's times takes more instructions within one second. */
		files[i] = open(paths[i], O_RDONLY | O_NOATIME);
		if (files[i] < 0)
			err(1, "%s", paths[i]);
		posix_fadvise(files[i], 0, 0, POSIX_FADV_RANDOM);
	}
	pages_per_file = lseek(files[0], 0, SEEK_END) / PAGE;
	if (pages_per_file <= 0)
		errx(1, "%s is too small", paths[0]);
}

int main(int argc, char **argv)
{
	long contexts, warm_up, reads, start = 0;
	uint64_t random;
	int in_order;

	file_count = argc - 5;
	if (file_count < 1 || file_count > MOST_FILES)
		errx(2, "usage: read_cost loop|random CONTEXTS WARM_UP_READS READS FILE...");
	in_order = !strcmp(argv[1], "loop");
	contexts = strtol(argv[2], NULL, 10);
	warm_up = strtol(argv[3], NULL, 10);
	reads = strtol(argv[4], NULL, 10);
	if (contexts < 1 || contexts > MOST_CONTEXTS || warm_up < 0 || reads < 1)
		errx(2, "there may be 1 to %d contexts, and there must be reads", MOST_CONTEXTS);
	open_files(argv + 5);
	/* A run that repeated the order of a shorter one would be a loop. */
	random = reads;

	for (long i = 0; i < warm_up + reads; i++) {
		long page;

		if (i == warm_up)
			start = cpu_nanoseconds();
		random = random * 6364136223846793005 + 1442695040888963407;
		page = (in_order ? i : (long)(random >> 33)) % (file_count * pages_per_file);
		first_fork(page, page % contexts);
	}
	printf("%ld\n", cpu_nanoseconds() - start);
	return 0;
}
