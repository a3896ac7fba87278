// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: fresh_stats MEMORY_STAT
 *
 * Classic LRU acts on memcg statistics that are brought up to date only every 2 s, or when somebody
 * reads them. A short run would depend on where that beat falls, so this reads them all the time.
 */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "must.h"

#define PAUSE_MICROSECONDS 2000

int main(int argc, char **argv)
{
	const struct sched_param above_the_workload = { .sched_priority = 1 };
	char first;
	int fd;

	if (argc != 2)
		errx(2, "usage: fresh_stats MEMORY_STAT");
	path = argv[1];
	fd = MUST(open(path, O_RDONLY));
	MUST(prctl(PR_SET_PDEATHSIG, SIGKILL));
	MUST(sched_setscheduler(0, SCHED_FIFO, &above_the_workload));
	for (;;) {
		MUST(pread(fd, &first, 1, 0));
		usleep(PAUSE_MICROSECONDS);
	}
}
