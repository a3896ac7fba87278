// SPDX-License-Identifier: BSD-3-Clause
/* Uses descriptors in known numbers, for the test of amp fds. Each path tells one story. */
#include <err.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run_threads.h"

#define STORY static __attribute__((noinline))
#define THREADS 4
#define FIRST_SPARE 100

static int open_file(const char *path, int flags)
{
	int fd = open(path, O_RDONLY | O_CREAT | flags, 0644);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

STORY void churn(void)
{
	for (int i = 0; i < 500; i++)
		close(open_file("churned", 0));
}

STORY void hold(void)
{
	int fd = open_file("held", 0);

	usleep(300000);
	close(fd);
}

STORY void leak(void)
{
	for (int i = 0; i < 7; i++)
		open_file("leaked", 0);
}

STORY void connect_ends(void)
{
	int ends[2];

	for (int i = 0; i < 30; i++) {
		if (i < 10 ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
			err(1, "a pair of descriptors");
		close(ends[0]);
		close(ends[1]);
	}
}

/* One ends by dup2(), and three by close_range(). */
STORY void duplicate(void)
{
	int fd = open_file("duplicated", 0);

	for (int i = 0; i < 4; i++)
		if (dup2(fd, FIRST_SPARE + i % 3) < 0)
			err(1, "dup2");
	close(fd);
	if (close_range(FIRST_SPARE, ~0U, 0))
		err(1, "close_range");
}

/* The child loses its copy of one, and one of its own, to exec. */
STORY void start_child(void)
{
	int fd = open_file("inherited", O_CLOEXEC), status;

	if (!fork()) {
		open_file("until-exec", O_CLOEXEC);
		execlp("true", "true", NULL);
		_exit(1);
	}
	if (wait(&status) < 0 || status)
		errx(1, "the child failed");
	close(fd);
}

static void *contend(void *unused)
{
	for (int i = 0; i < 200; i++)
		close(open_file("contended", 0));
	return unused;
}

int main(void)
{
	churn();
	hold();
	connect_ends();
	duplicate();
	start_child();
	run_threads(THREADS, contend);
	leak();
	return 0;
}
