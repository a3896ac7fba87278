// SPDX-License-Identifier: BSD-3-Clause
/* Usage: private_copies PASSES FILE. Loops over a private mapping, and checks what it stored there. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "must.h"

/* In pages; prime, so that every place in a window gets its turn. */
#define COPY_EVERY 13

int main(int argc, char **argv)
{
	long step = sysconf(_SC_PAGESIZE) / (long)sizeof(long), words;
	volatile long *data;
	int file;

	if (argc != 3)
		errx(2, "usage: private_copies PASSES FILE");
	path = argv[2];
	file = MUST(open(path, O_RDONLY | O_CLOEXEC));
	words = MUST(lseek(file, 0, SEEK_END)) / (long)sizeof(long);
	data = MUST(mmap(NULL, words * sizeof(long), PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0));

	for (long pass = 0; pass < strtol(argv[1], NULL, 10); pass++) {
		for (long at = 0; at < words; at += step) {
			long found = data[at];

			if (at / step % COPY_EVERY)
				continue;
			if (pass && found != at + pass)
				errx(1, "pass %ld: page %ld has lost its copy", pass, at / step);
			data[at] = at + pass + 1;
		}
	}
	return 0;
}
