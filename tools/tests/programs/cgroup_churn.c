// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: cgroup_churn PARENT HOME COUNT FILE
 *
 * Makes COUNT cgroups under PARENT, one after another, and every other one with a limit. In each it
 * reads a piece of FILE, goes back to the cgroup HOME, and removes it. Its pages stay cached.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "must.h"

#define PIECE (128L * 1024)

static void set(const char *cgroup, const char *name, const char *value)
{
	int folder = MUST(open(cgroup, O_PATH));
	int fd = MUST(openat(folder, name, O_WRONLY));

	MUST(dprintf(fd, "%s", value));
	close(fd);
	close(folder);
}

int main(int argc, char **argv)
{
	static char buffer[PIECE], job[PATH_MAX];
	int fd;

	if (argc != 5)
		errx(2, "usage: cgroup_churn PARENT HOME COUNT FILE");
	path = argv[4];
	fd = MUST(open(path, O_RDONLY));
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	snprintf(job, sizeof(job), "%s/job", argv[1]);
	path = job;
	for (long i = strtol(argv[3], NULL, 10); i > 0; i--) {
		MUST(mkdir(job, 0755));
		if (i % 2) {
			char limit[32];

			snprintf(limit, sizeof(limit), "%ldK", 4096 + 4 * i);
			set(job, "memory.max", limit);
		}
		set(job, "cgroup.procs", "0");
		if (MUST(read(fd, buffer, PIECE)) != PIECE)
			errx(1, "%s is too short", argv[4]);
		set(argv[2], "cgroup.procs", "0");
		MUST(rmdir(job));
	}
	return 0;
}
