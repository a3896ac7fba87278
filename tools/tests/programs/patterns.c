// SPDX-License-Identifier: BSD-3-Clause
/*
 * The synthetic access patterns of the benchmark and the guest tests. Each stream of reads comes
 * from a function of its own, so that it has a call stack of its own; call sites may coincide.
 * Runs repeat exactly.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/mempolicy.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "access.h"
#include "run_pattern.h"

#define LOOKUPS_PER_CHUNK 8
#define DENTRY_BYTES 192
#define ADVICE_COLLAPSE 25

static long chunks_in(struct file file)
{
	return (file.size + CHUNK - 1) / CHUNK;
}

INLINE void read_whole(const char *path)
{
	struct file file = open_file(path, POSIX_FADV_NORMAL);

	for (long chunk = 0; chunk < chunks_in(file); chunk++)
		read_block(file, chunk, CHUNK);
	close(file.fd);
}

STREAM void scan_chunk(struct file file, long chunk)
{
	read_block(file, chunk, CHUNK);
}

STREAM void short_loop_chunk(struct file file, long chunk)
{
	read_block(file, chunk, CHUNK);
}

STREAM void look_up(struct file file, long page)
{
	read_block(file, page, PAGE);
}

STREAM void fill(char **arguments)
{
	long size = number(arguments[0]) * KIB;

	for (char **path = arguments + 1; *path; path++) {
		int fd = create_file(*path);

		for (long left = size; left > 0; left -= CHUNK) {
			long length = left < CHUNK ? left : CHUNK;

			for (size_t i = 0; i < length / sizeof(*buffer); i++)
				buffer[i] = next_random();
			append(fd, length);
		}
		if (close(fd))
			err(1, "%s", *path);
	}
}

STREAM void resident(char **arguments)
{
	long cached = 0, total = 0;

	for (char **path = arguments; *path; path++) {
		struct file file = open_file(*path, POSIX_FADV_NORMAL);
		long pages = (file.size + PAGE - 1) / PAGE;
		unsigned char *present = allocate(pages, 1);
		char *map = map_whole(file);

		if (mincore(map, file.size, present))
			err(1, "%s", *path);
		for (long page = 0; page < pages; page++)
			cached += present[page * PAGE / getpagesize()] & 1;
		total += pages;
		munmap(map, file.size);
		free(present);
		close(file.fd);
	}
	printf("%ld %ld\n", cached, total);
}

STREAM void loop(char **arguments)
{
	for (long pass = number(arguments[0]); pass; pass--)
		for (char **path = arguments + 1; *path; path++)
			read_whole(*path);
}

STREAM void other_loop(char **arguments)
{
	for (long pass = number(arguments[0]); pass; pass--)
		for (char **path = arguments + 1; *path; path++)
			read_whole(*path);
}

STREAM void repeat_each(char **arguments)
{
	for (char **path = arguments + 1; *path; path++)
		for (long time = number(arguments[0]); time; time--)
			read_whole(*path);
}

STREAM void window(char **arguments)
{
	long width = number(arguments[0]), step = number(arguments[1]), count = 0;
	char **paths = arguments + 2;

	while (paths[count])
		count++;
	for (long first = 0; first + width <= count; first += step)
		for (long i = first; i < first + width; i++)
			read_whole(paths[i]);
}

STREAM void shuffled(char **arguments)
{
	struct file file = open_file(arguments[1], POSIX_FADV_NORMAL);
	long count = chunks_in(file), *order = allocate(count, sizeof(*order));

	for (long pass = number(arguments[0]); pass; pass--) {
		shuffle(order, count);
		for (long i = 0; i < count; i++)
			read_block(file, order[i], CHUNK);
	}
	free(order);
}

STREAM void back_and_forth(char **arguments)
{
	struct file file = open_file(arguments[1], POSIX_FADV_NORMAL);
	long passes = number(arguments[0]), count = chunks_in(file);

	for (long pass = 0; pass < passes; pass++)
		for (long i = 0; i < count; i++)
			read_block(file, pass % 2 ? count - 1 - i : i, CHUNK);
}

STREAM void mapped(char **arguments)
{
	struct file file = open_file(arguments[1], POSIX_FADV_NORMAL);
	const volatile char *map = map_whole(file);

	for (long pass = number(arguments[0]); pass; pass--)
		for (long offset = 0; offset < file.size; offset += PAGE)
			(void)map[offset];
}

STREAM void mapped_turning(char **arguments)
{
	struct file file = open_file(arguments[2], POSIX_FADV_NORMAL);
	const volatile char *map = map_whole(file);
	long passes = number(arguments[0]), every = number(arguments[1]);

	for (long pass = 1; pass <= passes; pass++)
		for (long offset = 0; offset < file.size; offset += PAGE)
			(void)map[pass % every ? offset : file.size - PAGE - offset];
}

/* Each load needs two pages mapped at once. The advice keeps Linux's fault-around. */
STREAM void straddling(char **arguments)
{
	struct __attribute__((packed)) word {
		uint64_t value;
	};
	struct file file = open_file(arguments[1], POSIX_FADV_NORMAL);
	char *map = map_whole(file);

	if (madvise(map, file.size, MADV_SEQUENTIAL))
		err(1, "madvise");
	for (long pass = number(arguments[0]); pass; pass--)
		for (long offset = PAGE; offset < file.size; offset += PAGE)
			(void)((const volatile struct word *)(map + offset - 1))->value;
}

STREAM void headers(char **arguments)
{
	struct file file = open_file(arguments[1], POSIX_FADV_NORMAL);

	for (long pass = number(arguments[0]); pass; pass--)
		for (long page = 0; page < file.size / PAGE; page++)
			read_block(file, page * 16, PAGE / 16);
}

STREAM void idle_memory(char **arguments)
{
	long size = number(arguments[0]) * KIB;
	volatile char *memory = allocate(size, 1);

	for (long offset = 0; offset < size; offset += PAGE)
		memory[offset] = 1;
	loop(arguments + 1);
	free((void *)memory);
}

/* Holds memory of a kind that is no evictable page cache, as much as a file has. */
STREAM void beside(char **arguments)
{
	struct file file = open_file(arguments[1], POSIX_FADV_NORMAL);
	int sharing = strcmp(arguments[0], "shared") ? MAP_PRIVATE : MAP_SHARED;
	char *memory;

	if (!strcmp(arguments[0], "locked")) {
		if (mlock(map_whole(file), file.size))
			err(1, "mlock");
	} else if (sharing == MAP_SHARED || !strcmp(arguments[0], "huge")) {
		memory = mmap(NULL, file.size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1,
			      0);
		if (memory == MAP_FAILED ||
		    (sharing == MAP_PRIVATE && madvise(memory, file.size, MADV_HUGEPAGE)))
			err(1, "cannot get %s memory", arguments[0]);
		memset(memory, 1, file.size);
	} else {
		errx(2, "no kind of memory is called '%s'", arguments[0]);
	}
	loop(arguments + 2);
}

/* Ends with status 3 where Linux makes no huge pages of files. */
STREAM void collapse(char **arguments)
{
	struct file file = open_file(arguments[0], POSIX_FADV_NORMAL);

	if (madvise((void *)map_whole(file), file.size, ADVICE_COLLAPSE))
		err(errno == EINVAL ? 3 : 1, "cannot collapse %s", arguments[0]);
}

/* To the other of two NUMA nodes. Only mapped pages can be moved. */
STREAM void migrate(char **arguments)
{
	struct file file = open_file(arguments[0], POSIX_FADV_NORMAL);
	const volatile char *data = map_whole(file);

	for (long offset = 0; offset < file.size; offset += PAGE) {
		const volatile char *page = data + offset;
		int node, status;

		(void)*page;
		if (syscall(SYS_move_pages, 0, 1, &page, NULL, &node, 0))
			err(1, "cannot find a page of %s", arguments[0]);
		node = !node;
		if (syscall(SYS_move_pages, 0, 1, &page, &node, &status, MPOL_MF_MOVE_ALL) < 0)
			err(1, "cannot move a page of %s", arguments[0]);
	}
}

/* Linux remembers each name that it did not find. */
STREAM void dead_dentries(char **arguments)
{
	char name[32];

	for (long left = number(arguments[0]) * KIB / DENTRY_BYTES; left; left--) {
		snprintf(name, sizeof(name), "absent%ld", left);
		if (!access(name, F_OK))
			errx(1, "%s exists", name);
	}
}

/* A program that stays, and that a script keeps in step with other work. */
STREAM void serve(char **arguments)
{
	struct file file = open_file(arguments[1], POSIX_FADV_NORMAL);
	volatile char *memory = NULL;
	long offset = 0;
	char line[32];

	if (!strcmp(arguments[0], "mapped"))
		memory = map_whole(file);
	else if (!strcmp(arguments[0], "code"))
		memory = map_as_code(file);
	else if (!strcmp(arguments[0], "anonymous"))
		memory = memset(allocate(file.size, 1), 1, file.size);
	else if (strcmp(arguments[0], "read"))
		errx(2, "no way to serve is called '%s'", arguments[0]);
	while (scanf("%31s", line) == 1) {
		for (long left = number(line) * KIB; left > 0; left -= CHUNK) {
			if (memory)
				load_pages(memory + offset, CHUNK);
			else
				read_block(file, offset / CHUNK, CHUNK);
			offset = offset + 2 * CHUNK <= file.size ? offset + CHUNK : 0;
		}
		puts("done");
		fflush(stdout);
	}
}

STREAM void scan_and_look_up(char **arguments)
{
	struct file scanned = open_file(arguments[1], POSIX_FADV_NORMAL);
	struct file table = open_file(arguments[2], POSIX_FADV_RANDOM);
	const long burst = KIB * KIB / CHUNK;

	for (long pass = number(arguments[0]); pass; pass--) {
		for (long chunk = 0; chunk < chunks_in(scanned); chunk++) {
			scan_chunk(scanned, chunk);
			if ((chunk + 1) % burst)
				continue;
			for (long i = 0; i < burst * LOOKUPS_PER_CHUNK; i++)
				look_up(table, random_below(table.size / PAGE));
		}
	}
}

STREAM void loop_and_log(char **arguments)
{
	struct file file = open_file(arguments[1], POSIX_FADV_NORMAL);
	int log = create_file(arguments[2]);

	for (long pass = number(arguments[0]); pass; pass--) {
		for (long chunk = 0; chunk < chunks_in(file); chunk++) {
			scan_chunk(file, chunk);
			if (chunk % 2)
				append(log, CHUNK);
		}
	}
}

STREAM void two_loops(char **arguments)
{
	struct file large = open_file(arguments[1], POSIX_FADV_NORMAL);
	struct file small = open_file(arguments[2], POSIX_FADV_NORMAL);
	long passes = number(arguments[0]), position = 0;

	for (long pass = 0; pass < passes; pass++) {
		for (long chunk = 0; chunk < chunks_in(large); chunk++) {
			scan_chunk(large, chunk);
			/* Volatile, or unrolling would make two call sites. */
			for (volatile int i = 0; pass && i < 2; i++)
				short_loop_chunk(small, position++ % chunks_in(small));
		}
	}
}

STREAM void uniform(char **arguments)
{
	struct file file = open_file(arguments[1], POSIX_FADV_RANDOM);

	for (long left = number(arguments[0]); left; left--)
		read_block(file, random_below(file.size / PAGE), PAGE);
}

STREAM void zipf(char **arguments)
{
	struct file file = open_file(arguments[1], POSIX_FADV_RANDOM);
	struct popularity popularity = rank_blocks(file.size / PAGE);

	for (long left = number(arguments[0]); left; left--)
		read_block(file, popular_block(&popularity), PAGE);
	free_ranks(&popularity);
}

STREAM void drifting(char **arguments)
{
	struct file file = open_file(arguments[1], POSIX_FADV_RANDOM);
	long reads = number(arguments[0]);

	for (long i = 0; i < reads; i++)
		read_block(file, drifting_block(file.size / PAGE, i, reads), PAGE);
}

static const struct pattern patterns[] = {
	{ "fill", fill, 2, "KIB FILE...: writes random bytes" },
	{ "resident", resident, 1, "FILE...: prints the blocks of 4 KiB cached, and in all" },
	{ "loop", loop, 2, "PASSES FILE..." },
	{ "other-loop", other_loop, 2, "PASSES FILE...: the same from another context" },
	{ "repeat-each", repeat_each, 2, "TIMES FILE...: reads each file several times running" },
	{ "window", window, 3, "WIDTH STEP FILE...: a loop that moves by STEP files a pass" },
	{ "shuffled", shuffled, 2, "PASSES FILE: each pass in a new order" },
	{ "back-and-forth", back_and_forth, 2, "PASSES FILE: every other pass backwards" },
	{ "mapped", mapped, 2, "PASSES FILE: a loop over one mapping" },
	{ "mapped-turning", mapped_turning, 3, "PASSES N FILE: every Nth pass backwards" },
	{ "straddling", straddling, 2, "PASSES FILE: loads a word across each page boundary" },
	{ "headers", headers, 2, "PASSES FILE: reads only the start of each page" },
	{ "idle-memory", idle_memory, 3, "KIB PASSES FILE...: a loop beside unused memory" },
	{ "beside", beside, 4,
	  "shared|locked|huge LIKE PASSES FILE...: a loop beside such memory" },
	{ "collapse", collapse, 1, "FILE: makes huge pages of it" },
	{ "migrate", migrate, 1, "FILE: moves its pages to another node" },
	{ "dead-dentries", dead_dentries, 1, "KIB: looks up names that do not exist" },
	{ "serve", serve, 2,
	  "read|mapped|code|anonymous FILE: loops on by the KiB of each line of input, and answers" },
	{ "scan-and-look-up", scan_and_look_up, 3, "PASSES SCANNED TABLE: 64 lookups a MiB" },
	{ "loop-and-log", loop_and_log, 3, "PASSES FILE LOG: appends half of what it reads" },
	{ "two-loops", two_loops, 3, "PASSES LARGE SMALL: SMALL joins in the second pass" },
	{ "uniform", uniform, 2, "READS FILE: random pages" },
	{ "zipf", zipf, 2, "READS FILE: random pages, a few of them popular" },
	{ "drifting", drifting, 2, "READS FILE: random pages in a quarter that moves along" },
	{ 0 },
};

int main(int argc, char **argv)
{
	return run_pattern(patterns, argc, argv);
}
