// SPDX-License-Identifier: BSD-3-Clause
/* File work whose trace is known beforehand. Each kind has a function, so it has a context. */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "must.h"
#include "run_threads.h"

#define PAGE 4096L
#define MOST_BYTES (1 << 20)
#define RARE_EVERY 1000
#define CONTEXT static __attribute__((noinline))

static int file;
static long size, first, second;
static char buffer[MOST_BYTES];
static atomic_long cpu_ns;
static atomic_bool finished;

/* scan BYTES PASSES */
CONTEXT void scan(void)
{
	for (long pass = 0; pass < second; pass++)
		for (long at = 0; at < size; at += first)
			MUST(pread(file, buffer, first, at));
}

/* Every other page, backwards and without readahead. */
CONTEXT void pick(void)
{
	posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM);
	for (long at = size - PAGE; at >= 0; at -= 2 * PAGE)
		MUST(pread(file, buffer, PAGE, at));
}

CONTEXT void prefetch(void)
{
	MUST(readahead(file, 0, first));
}

CONTEXT void send_all(void)
{
	int sink = MUST(open("/dev/null", O_WRONLY));

	while (MUST(sendfile(sink, file, NULL, size)))
		;
}

/* patch OFFSET BYTES */
CONTEXT void patch(void)
{
	/* A fault on it would cut the write short, and make it read more. */
	memset(buffer, 0, second);
	MUST(pwrite(file, buffer, second, first));
}

static volatile char *map(int flags)
{
	return MUST(mmap(NULL, size, PROT_READ | PROT_WRITE, flags, file, 0));
}

CONTEXT void load_mapped(void)
{
	volatile char *pages = map(MAP_SHARED);

	for (long at = 0; at < size; at += PAGE)
		buffer[0] = pages[at];
}

/* store_mapped SHARED */
CONTEXT void store_mapped(void)
{
	volatile char *pages = map(first ? MAP_SHARED : MAP_PRIVATE);

	for (long at = 0; at < size; at += PAGE)
		pages[at] = 1;
}

/* Each way to make and to lose a descriptor, once, on the numbers from 20. */
CONTEXT void descriptors(void)
{
	int pair[2];

	MUST(dup2(file, 20));
	MUST(dup2(file, 20));
	MUST(fcntl(file, F_DUPFD_CLOEXEC, 21));
	MUST(fcntl(file, F_DUPFD, 22));
	MUST(close_range(22, 22, 0));
	MUST(pipe(pair));
	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	if (!MUST(fork()))
		MUST(execl("/bin/true", "true", NULL));
	wait(NULL);
	close(20);
}

static long thread_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

CONTEXT void busy_read(long page)
{
	MUST(pread(file, buffer, PAGE, page * PAGE));
}

/* Its stack is as deep as busy_read()'s, so only a walk tells the two apart. */
CONTEXT void twin_read(long page)
{
	MUST(pread(file, buffer + PAGE, PAGE, page * PAGE));
}

CONTEXT void rare_read(long page)
{
	char own[PAGE];

	MUST(pread(file, own, PAGE, page * PAGE));
}

CONTEXT void *mix(void *unused)
{
	long start = thread_ns();

	for (long i = 1; i <= second; i++) {
		long page = i * 7919 % (size / PAGE);

		if (i % RARE_EVERY == RARE_EVERY / 2)
			twin_read(page);
		else if (i % RARE_EVERY)
			busy_read(page);
		else
			rare_read(page);
	}
	cpu_ns += thread_ns() - start;
	return unused;
}

/* mixed THREADS READS: prints the CPU nanoseconds of a read. */
static void mixed(void)
{
	run_threads(first, mix);
	printf("%ld\n", cpu_ns / (first * second));
}

/* Syncing a page that is dirty and still being written holds its lock over that write. */
CONTEXT void *hold_lock(void *unused)
{
	for (long round = 0; round < first; round++) {
		MUST(pwrite(file, buffer, PAGE, 0));
		MUST(sync_file_range(file, 0, PAGE, SYNC_FILE_RANGE_WRITE));
		MUST(pwrite(file, buffer, PAGE, 0));
		MUST(fdatasync(file));
	}
	finished = 1;
	return unused;
}

/* want_lock ROUNDS */
CONTEXT void want_lock(void)
{
	pthread_t holder;

	if (pthread_create(&holder, NULL, hold_lock, NULL))
		errx(1, "cannot start a thread");
	while (!finished) {
		MUST(pwrite(file, buffer, PAGE, 0));
		sched_yield();
	}
	pthread_join(holder, NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} kinds[] = {
		{ "scan", scan },
		{ "pick", pick },
		{ "prefetch", prefetch },
		{ "send_all", send_all },
		{ "patch", patch },
		{ "load_mapped", load_mapped },
		{ "store_mapped", store_mapped },
		{ "descriptors", descriptors },
		{ "mixed", mixed },
		{ "want_lock", want_lock },
	};

	if (argc < 3)
		errx(2, "usage: known_io FILE KIND [NUMBER [NUMBER]]");
	path = argv[1];
	file = MUST(open(path, O_RDWR));
	size = MUST(lseek(file, 0, SEEK_END));
	MUST(lseek(file, 0, SEEK_SET));
	first = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
	second = argc > 4 ? strtol(argv[4], NULL, 10) : 1;
	for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++) {
		if (!strcmp(argv[2], kinds[i].name)) {
			kinds[i].run();
			return 0;
		}
	}
	errx(2, "there is no kind '%s'", argv[2]);
}
