// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: stress_migrate SEED FILE
 *
 * Moves some cached pages of FILE to the other of two NUMA nodes, and checks them there.
 */
#include <errno.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>

#include "sectors.h"

#define MOST_PAGES 512

static void *pages[MOST_PAGES];

/* Only mapped pages can be moved, so this touches those that it finds. */
static size_t find_cached_pages(char *data, size_t file_pages)
{
	unsigned char *cached = malloc(file_pages);
	size_t first = random_below(file_pages), count = 0;

	if (!cached)
		err(1, "malloc");
	MUST(mincore(data, file_pages * PAGE, cached));
	for (size_t i = 0; i < file_pages && count < MOST_PAGES; i++) {
		size_t index = (first + i) % file_pages;

		if (cached[index] & 1) {
			(void)*(volatile char *)(data + index * PAGE);
			pages[count++] = data + index * PAGE;
		}
	}
	free(cached);
	return count;
}

int main(int argc, char **argv)
{
	int before[MOST_PAGES], wanted[MOST_PAGES], after[MOST_PAGES];
	size_t size, count, moved = 0;
	char *data;
	int fd;

	if (argc != 3)
		errx(2, "usage: stress_migrate SEED FILE");
	random_state = mix(strtoull(argv[1], NULL, 0));
	choose_file(argv[2]);
	fd = MUST(open(path, O_RDONLY));
	size = MUST(lseek(fd, 0, SEEK_END));
	data = map_file(fd, 0, size, PROT_READ);
	MUST(madvise(data, size, MADV_RANDOM));
	count = find_cached_pages(data, size / PAGE);

	MUST(syscall(SYS_move_pages, 0, count, pages, NULL, before, 0));
	for (size_t i = 0; i < count; i++)
		wanted[i] = !before[i];
	/* The other node may be full, which is no fault. */
	if (syscall(SYS_move_pages, 0, count, pages, wanted, after, MPOL_MF_MOVE_ALL) < 0 &&
	    errno != ENOMEM)
		err(1, "%s: move_pages", path);
	MUST(syscall(SYS_move_pages, 0, count, pages, NULL, after, 0));

	for (size_t i = 0; i < count; i++) {
		moved += before[i] >= 0 && after[i] == wanted[i];
		check_bytes(pages[i], (char *)pages[i] - data, PAGE, 1, false, "moved mapping");
	}
	report_checked();
	report_work("moved_pages", moved);
	return 0;
}
