// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: pin_files FILE...
 *
 * Keeps the files in memory, charged to the caller's cgroup, until it is killed.
 * It returns once they are there, and leaves a child behind.
 */
#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static void pin(const char *path)
{
	int fd = open(path, O_RDONLY);
	off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);

	if (size < 0 || mlock(mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0), size))
		err(1, "%s", path);
}

int main(int argc, char **argv)
{
	int ready[2];
	char byte;

	if (pipe(ready))
		err(1, "pipe");
	if (fork()) {
		close(ready[1]);
		return read(ready[0], &byte, 1) != 1;
	}
	for (int i = 1; i < argc; i++)
		pin(argv[i]);
	if (write(ready[1], "", 1) == 1)
		pause();
	return 0;
}
