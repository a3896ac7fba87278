// SPDX-License-Identifier: BSD-3-Clause
/* Writes in known amounts, for the test of amp spill. Each path tells one story. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "must.h"

#define STORY static __attribute__((noinline))
#define CHUNK (64 << 10)
#define MIB (1L << 20)

static int create(const char *name)
{
	path = name;
	return MUST(open(path, O_RDWR | O_CREAT | O_EXCL, 0644));
}

static void fill(int fd, long size, long piece)
{
	static char buffer[CHUNK];

	/* A fault on it would cut the write short, and Linux would dirty the pages twice. */
	memset(buffer, 0, sizeof(buffer));
	for (long offset = 0; offset < size; offset += piece)
		MUST(pwrite(fd, buffer, piece, offset));
}

STORY void rewrite(void)
{
	int fd = create("rewritten");

	for (int pass = 0; pass < 4; pass++)
		fill(fd, 8 * MIB, CHUNK);
	MUST(fsync(fd));
	close(fd);
}

/* On XFS, the second round dirties a part of each large folio. */
STORY void patch(void)
{
	int fd = create("patched");

	fill(fd, 2 * MIB, CHUNK);
	MUST(fsync(fd));
	for (long offset = 0; offset < 2 * MIB; offset += CHUNK)
		MUST(pwrite(fd, "x", 1, offset));
	MUST(fsync(fd));
	close(fd);
}

STORY void use_temporary(void)
{
	int fd = create("temporary");

	fill(fd, 4 * MIB, CHUNK);
	close(fd);
	MUST(unlink("temporary"));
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

	MUST(ftruncate(fd, 2 * MIB));
	data = MUST(mmap(NULL, 2 * MIB, PROT_WRITE, MAP_SHARED, fd, 0));
	memset(data, 1, 2 * MIB);
	MUST(msync(data, 2 * MIB, MS_SYNC));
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
