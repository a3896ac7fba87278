// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: broker LOG KIB LAG_KIB [BACKLOG]
 *
 * A message broker's accesses. It appends KIB to a new LOG, and sends it on to a consumer that is
 * LAG_KIB behind. Meanwhile two consumers catch up through BACKLOG, side by side. All three are
 * served by one context.
 */
#include <sys/sendfile.h>

#include "access.h"

struct delivery {
	int fd;
	off_t offset;
};

STREAM void deliver(const struct delivery *deliveries, int count, int consumer)
{
	/* Volatile, or unrolling would make several call sites. */
	for (volatile int i = 0; i < count; i++) {
		off_t offset = deliveries[i].offset;

		if (sendfile(consumer, deliveries[i].fd, &offset, CHUNK) <= 0)
			err(1, "sendfile");
	}
}

int main(int argc, char **argv)
{
	struct file backlog = { 0 };
	long size, lag, old = 0;
	int log, consumer;

	if (argc < 4 || argc > 5)
		errx(2, "takes LOG KIB LAG_KIB [BACKLOG]");
	size = number(argv[2]) * KIB;
	lag = number(argv[3]) * KIB;
	if (argv[4])
		backlog = open_file(argv[4], POSIX_FADV_NORMAL);
	log = create_file(argv[1]);
	consumer = create_file("/dev/null");

	for (long end = 0; end < size + lag || old < backlog.size; end += CHUNK) {
		struct delivery deliveries[3];
		int count = 0;

		if (end < size)
			append(log, CHUNK);
		if (end >= lag && end - lag < size)
			deliveries[count++] = (struct delivery){ log, end - lag };
		if (old < backlog.size) {
			deliveries[count++] = (struct delivery){ backlog.fd, old };
			deliveries[count++] = (struct delivery){ backlog.fd, old };
			old += CHUNK;
		}
		deliver(deliveries, count, consumer);
	}
	if (fdatasync(log))
		err(1, "%s", argv[1]);
	return 0;
}
