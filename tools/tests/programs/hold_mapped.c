// SPDX-License-Identifier: BSD-3-Clause
/* Usage: hold_mapped FILE COMMAND...  Runs COMMAND while every page of FILE is mapped. */
#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct stat file;
	int fd, status;
	pid_t child;

	if (argc < 3)
		errx(2, "usage: hold_mapped FILE COMMAND...");
	fd = open(argv[1], O_RDONLY | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &file) ||
	    mmap(NULL, file.st_size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0) == MAP_FAILED)
		err(1, "%s", argv[1]);
	child = fork();
	if (!child) {
		execvp(argv[2], argv + 2);
		err(127, "%s", argv[2]);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(1, "fork");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
