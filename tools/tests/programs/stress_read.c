// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: stress_read make FILE MIB
 *        stress_read loop|race SEED SECONDS FILE
 *
 * Reads FILE again and again in one way that SEED chooses, and checks each byte. In
 * a race, another process truncates, punches and refills the file meanwhile, so a
 * byte may be zero, but never anything else.
 */
#include <setjmp.h>
#include <signal.h>
#include <sys/sendfile.h>
#include <sys/wait.h>

#include "sectors.h"

#define RACE_SIZE ((size_t)4 * MIB)
#define HUGE_PAGE ((size_t)2 * MIB)
#define ADVICE_COLLAPSE 25

static char buffer[MAX_WRITE], *mapping;
static size_t file_size, step;
static int fd, pipe_ends[2];
static bool racing;
static sigjmp_buf past_the_end;

static void check(const char *data, size_t offset, size_t size, const char *how)
{
	if (!racing && size != step && offset + size != file_size)
		errx(1, "%s: %s gave only %zu bytes at %zu", path, how, size, offset);
	check_bytes(data, offset, size, 1, racing, how);
}

static void by_read(size_t offset)
{
	check(buffer, offset, MUST(pread(fd, buffer, step, offset)), "read");
}

static void at_random(size_t offset)
{
	by_read(random_below(offset + 1));
}

static void by_sendfile(size_t offset)
{
	off_t position = offset;
	size_t size = MUST(sendfile(pipe_ends[1], fd, &position, step));

	check(buffer, offset, MUST(read(pipe_ends[0], buffer, size)), "sendfile");
}

static void by_mapping(size_t offset)
{
	if (!sigsetjmp(past_the_end, 0))
		check(mapping + offset, offset,
		      step < file_size - offset ? step : file_size - offset, "mapping");
}

/* The advice may fail for want of memory, which is no fault. */
static void by_huge_mapping(size_t offset)
{
	char *huge_page = mapping + offset - offset % HUGE_PAGE;
	bool first_touch = offset % HUGE_PAGE < step;

	if (first_touch)
		madvise(huge_page, HUGE_PAGE, random_below(3) ? MADV_HUGEPAGE : ADVICE_COLLAPSE);
	by_mapping(offset);
	/* Advice for half of a mapped huge page splits it. */
	if (first_touch && random_below(2))
		madvise(huge_page, HUGE_PAGE / 2, random_below(2) ? MADV_COLD : MADV_PAGEOUT);
}

static void on_bus_error(int signal)
{
	siglongjmp(past_the_end, signal);
}

static void read_until(double end)
{
	static void (*const ways[])(size_t offset) = { by_read,	    by_read,	at_random,
						       by_sendfile, by_mapping, by_huge_mapping };
	static const size_t steps[] = { PAGE, 10000, 65536, 131072 };
	void (*way)(size_t offset) = ways[random_below(sizeof(ways) / sizeof(*ways))];

	step = steps[random_below(4)];
	MUST(pipe(pipe_ends));
	MUST(fcntl(pipe_ends[1], F_SETPIPE_SZ, MAX_WRITE));
	while (now() < end) {
		mapping = map_file(fd, 0, file_size, PROT_READ);
		for (size_t offset = 0; offset < file_size; offset += step) {
			way(offset);
			if (offset % MIB < step && time_is_up(end))
				break;
		}
		munmap(mapping, file_size);
	}
}

static void fill(size_t from, size_t to)
{
	for (; from < to; from += MAX_WRITE)
		write_sectors(fd, from, MAX_WRITE, 1);
}

static void disturb_until(double end)
{
	while (now() < end) {
		size_t offset = random_below(RACE_SIZE);

		if (random_below(2))
			MUST(ftruncate(fd, offset));
		else
			MUST(fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset,
				       1 + random_below(MIB)));
		fill(offset - offset % MAX_WRITE, RACE_SIZE);
		if (!random_below(3)) {
			MUST(fdatasync(fd));
			posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
		}
	}
}

static int race_until(double end)
{
	struct sigaction action = { .sa_handler = on_bus_error, .sa_flags = SA_NODEFER };
	int status;

	fd = MUST(open(path, O_RDWR | O_CREAT | O_TRUNC, 0644));
	file_size = RACE_SIZE;
	racing = true;
	if (!MUST(fork())) {
		disturb_until(end);
		return 0;
	}
	sigaction(SIGBUS, &action, NULL);
	read_until(end);
	MUST(wait(&status));
	return status != 0;
}

int main(int argc, char **argv)
{
	if (argc == 4 && !strcmp(argv[1], "make")) {
		choose_file(argv[2]);
		fd = MUST(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644));
		fill(0, strtoul(argv[3], NULL, 0) * MIB);
		return MUST(fsync(fd));
	}
	if (argc != 5)
		errx(2, "usage: stress_read make FILE MIB, or loop|race SEED SECONDS FILE");

	choose_file(argv[4]);
	if (!strcmp(argv[1], "race"))
		return race_until(start_run(argv + 2));
	fd = MUST(open(path, O_RDONLY));
	file_size = MUST(lseek(fd, 0, SEEK_END));
	read_until(start_run(argv + 2));
	return 0;
}
