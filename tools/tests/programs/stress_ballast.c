// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: stress_ballast MIB
 *
 * Locks memory of two NUMA nodes until only MIB is available, so that a slow guest
 * soon fills its cache. Then it prints a line, and holds on until it is killed.
 */
#include <linux/mempolicy.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "must.h"

#define PIECE_MIB 8
#define PIECE ((size_t)PIECE_MIB << 20)

static unsigned long available_mib(void)
{
	FILE *file = fopen(path, "r");
	unsigned long kib;
	char line[128];

	while (file && fgets(line, sizeof(line), file)) {
		if (sscanf(line, "MemAvailable: %lu", &kib) == 1) {
			fclose(file);
			return kib >> 10;
		}
	}
	errx(1, "%s: cannot read MemAvailable", path);
}

int main(int argc, char **argv)
{
	unsigned long both_nodes = 3, spared_mib;

	if (argc != 2)
		errx(2, "usage: stress_ballast MIB");
	spared_mib = strtoul(argv[1], NULL, 0);
	path = "/proc/meminfo";
	MUST(syscall(SYS_set_mempolicy, MPOL_INTERLEAVE, &both_nodes, 8 * sizeof(both_nodes)));

	while (available_mib() >= spared_mib + PIECE_MIB) {
		void *piece = MUST(mmap(NULL, PIECE, PROT_READ | PROT_WRITE,
					MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

		MUST(madvise(piece, PIECE, MADV_HUGEPAGE));
		MUST(mlock(piece, PIECE));
	}
	dprintf(STDOUT_FILENO, "full\n");
	return pause();
}
