// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: call_paths FILE
 *
 * Uses each part of FILE by another call path, so that a trace shows which
 * contexts each path got. Everything is done twice, and the second round uses
 * the second half of the file: by then no rule is still on disk.
 */
#include <alloca.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PART_SIZE (256L << 10)
#define REPEATS 4
/* Also keeps a call from becoming a jump. */
#define BARRIER() __asm__ volatile("" ::: "memory")
#define DISTINCT __attribute__((noinline, used))

enum part { SCAN, LOOKUP, RECURSION, MUTUAL, ALLOCA, THREAD, SIGNAL, MAP_SCAN, MAP_LOOKUP };
#define PARTS 16

static int file;
static off_t half;
static char buffer[PART_SIZE];

DISTINCT static void read_part(enum part part)
{
	if (pread(file, buffer, 1, half + part * PART_SIZE) != 1)
		err(1, "read");
}

DISTINCT static void copy_part(enum part part)
{
	char *map = mmap(NULL, PART_SIZE, PROT_READ, MAP_SHARED, file, half + part * PART_SIZE);

	if (map == MAP_FAILED)
		err(1, "mmap");
	/* Each size takes another way through memcpy(). */
	for (size_t at = 0, size = 3; at + size < PART_SIZE; at += PART_SIZE / 4, size *= 9)
		memcpy(buffer, map + at, size);
	BARRIER();
	munmap(map, PART_SIZE);
}

DISTINCT static void pass_on(void (*use)(enum part), enum part part)
{
	use(part);
	BARRIER();
}

/* These two reach the kernel with the same registers, and differ only further out. */
DISTINCT static void scan(void (*use)(enum part), enum part part)
{
	pass_on(use, part);
	BARRIER();
}

DISTINCT static void look_up(void (*use)(enum part), enum part part)
{
	pass_on(use, part);
	BARRIER();
}

DISTINCT static void descend(int depth) /* NOLINT(misc-no-recursion) */
{
	read_part(RECURSION);
	if (depth)
		descend(depth - 1);
	BARRIER();
}

static void visit_folder(int depth);

DISTINCT static void visit_entry(int depth) /* NOLINT(misc-no-recursion) */
{
	read_part(MUTUAL);
	if (depth)
		visit_folder(depth - 1);
	BARRIER();
}

DISTINCT static void visit_folder(int depth) /* NOLINT(misc-no-recursion) */
{
	visit_entry(depth);
	BARRIER();
}

DISTINCT static void with_room(size_t size)
{
	char aligned[64] __attribute__((aligned(64)));

	__asm__ volatile("" : : "r"(alloca(size)), "r"(aligned) : "memory");
	read_part(ALLOCA);
	BARRIER();
}

static void *in_thread(void *unused)
{
	read_part(THREAD);
	return unused;
}

static void on_signal(int number)
{
	(void)number;
	read_part(SIGNAL); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
	BARRIER();
}

DISTINCT static void use_every_part(int repeat)
{
	pthread_t thread;

	scan(read_part, SCAN);
	look_up(read_part, LOOKUP);
	descend(repeat * 40);
	visit_folder(repeat * 10);
	with_room(16 + 4096UL * repeat);
	if (pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL))
		errx(1, "cannot run a thread");
	if (repeat % 2 ? raise(SIGUSR1) : kill(getpid(), SIGUSR1))
		err(1, "signal");
	scan(copy_part, MAP_SCAN);
	look_up(copy_part, MAP_LOOKUP);
	BARRIER();
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: call_paths FILE");
	file = open(argv[1], O_RDONLY | O_CLOEXEC);
	if (file < 0)
		err(1, "%s", argv[1]);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);

	for (volatile int turn = 0; turn < 2 * REPEATS; turn++) {
		half = turn < REPEATS ? 0 : PARTS * PART_SIZE;
		use_every_part(turn % REPEATS);
	}
	return 0;
}
