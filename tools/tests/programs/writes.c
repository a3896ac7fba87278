// SPDX-License-Identifier: BSD-3-Clause
/* Writes in known amounts, for the test of amp spill. Each path tells one story. */
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define STORY static __attribute__((noinline))
#define CHUNK (64 << 10)
#define MIB (1L << 20)

static void check(int failed, const char *what)
{
	if (failed)
		err(1, "%s", what);
}

static int create(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL, 0644);

	check(fd < 0, path);
	return fd;
}

static void fill(int fd, long size, long piece)
{
	static char buffer[CHUNK];

	for (long offset = 0; offset < size; offset += piece)
		check(pwrite(fd, buffer, piece, offset) != piece, "write");
}

STORY void rewrite(void)
{
	int fd = create("rewritten");

	for (int pass = 0; pass < 4; pass++)
		fill(fd, 8 * MIB, CHUNK);
	check(fsync(fd), "fsync");
	close(fd);
}

/* On XFS, the second round dirties a part of each large folio. */
STORY void patch(void)
{
	int fd = create("patched");

	fill(fd, 2 * MIB, CHUNK);
	check(fsync(fd), "fsync");
	for (long offset = 0; offset < 2 * MIB; offset += CHUNK)
		check(pwrite(fd, "x", 1, offset) != 1, "write");
	check(fsync(fd), "fsync");
	close(fd);
}

STORY void use_temporary(void)
{
	int fd = create("temporary");

	fill(fd, 4 * MIB, CHUNK);
	close(fd);
	check(unlink("temporary"), "unlink");
}

STORY void append(void)
{
	int fd = create("log");

	fill(fd, 100000, 100);
	close(fd);
}

STORY void store(void)
{
	int fd = create("mapped");
	char *data;

	check(ftruncate(fd, 2 * MIB), "ftruncate");
	data = mmap(NULL, 2 * MIB, PROT_WRITE, MAP_SHARED, fd, 0);
	check(data == MAP_FAILED, "mmap");
	memset(data, 1, 2 * MIB);
	check(msync(data, 2 * MIB, MS_SYNC), "msync");
	munmap(data, 2 * MIB);
	close(fd);
}

int main(void)
{
	rewrite();
	patch();
	use_temporary();
	append();
	store();
	sync();
	return 0;
}
