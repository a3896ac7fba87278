// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: stress_sync write SEED SECONDS FILE LABEL
 *        stress_sync check FILE STEP
 *
 * Step N writes generation N to one chunk of FILE, in turn, syncs it, and then prints
 * "synced LABEL N". After a crash, "check" proves that the steps up to STEP are there.
 */
#include <stdio.h>

#include "sectors.h"

#define CHUNK ((size_t)96 << 10)
#define CHUNKS 32

static size_t offset_of(uint64_t step)
{
	return (step - 1) % CHUNKS * CHUNK;
}

static void check_steps(int fd, uint64_t last_step)
{
	static char data[CHUNK];

	for (uint64_t step = last_step; step && step + CHUNKS > last_step; step--) {
		size_t offset = offset_of(step);

		if ((size_t)MUST(pread(fd, data, CHUNK, offset)) != CHUNK)
			errx(1, "%s: step %lu was synced, but the file is too short", path, step);
		for (size_t done = 0; done < CHUNK; done += SECTOR) {
			uint64_t found;

			/* A later step may have reached the disk too, in whole or in part. */
			memcpy(&found, data + done, sizeof(found));
			if (found < step || offset_of(found) != offset)
				errx(1, "%s: step %lu was synced, but byte %zu is of step %lu",
				     path, step, offset + done, found);
			check_bytes(data + done, offset + done, SECTOR, found, false, "read");
		}
	}
}

/* A file goes on from its latest step, so that what was once synced stays checkable. */
static uint64_t latest_step(int fd)
{
	uint64_t latest = 0, found;

	for (size_t chunk = 0; chunk < CHUNKS; chunk++)
		if (MUST(pread(fd, &found, sizeof(found), chunk * CHUNK)) == sizeof(found))
			latest = found > latest ? found : latest;
	return latest;
}

static void write_until(int fd, double end, const char *label)
{
	/* The latest step may be torn, so it is done again. */
	for (uint64_t step = latest_step(fd) ?: 1; now() < end; step++) {
		if (step > CHUNKS && random_below(2))
			store_sectors(fd, offset_of(step), CHUNK, step);
		else
			write_sectors(fd, offset_of(step), CHUNK, step);
		MUST(fsync(fd));
		dprintf(STDOUT_FILENO, "synced %s %lu\n", label, step);
		usleep(random_below(200000));
	}
}

int main(int argc, char **argv)
{
	int fd;

	if (argc == 6 && !strcmp(argv[1], "write")) {
		choose_file(argv[4]);
		fd = MUST(open(path, O_RDWR | O_CREAT, 0644));
		write_until(fd, start_run(argv + 2), argv[5]);
	} else if (argc == 4 && !strcmp(argv[1], "check")) {
		choose_file(argv[2]);
		fd = MUST(open(path, O_RDONLY));
		check_steps(fd, strtoull(argv[3], NULL, 0));
	} else {
		errx(2, "usage: stress_sync write SEED SECONDS FILE LABEL, or check FILE STEP");
	}
	return 0;
}
