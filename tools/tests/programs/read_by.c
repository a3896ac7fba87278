// SPDX-License-Identifier: BSD-3-Clause
/* Reads a file from end to end by one of the system calls that are not read(). */
#include <err.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "must.h"

#define STEP (64 << 10)

static void by_sendfile(int file, int sink)
{
	while (MUST(sendfile(sink, file, NULL, STEP)))
		;
}

static void by_splice(int file, int sink)
{
	int ends[2];
	long size;

	MUST(pipe(ends));
	while ((size = MUST(splice(file, NULL, ends[1], NULL, STEP, 0))))
		MUST(splice(ends[0], NULL, sink, NULL, size, 0));
}

static void *map_ring(int ring, size_t size, off_t part)
{
	return MUST(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring, part));
}

/* With one entry in each queue, every index is zero. */
static void by_io_uring(int file)
{
	static char buffer[STEP];
	struct io_uring_params params = { .flags = IORING_SETUP_CQSIZE, .cq_entries = 1 };
	int ring = (int)MUST(syscall(SYS_io_uring_setup, 1, &params));
	char *queues = map_ring(ring, params.sq_off.array + sizeof(__u32), IORING_OFF_SQ_RING);
	struct io_uring_sqe *request = map_ring(ring, sizeof(*request), IORING_OFF_SQES);
	const struct io_uring_cqe *reply = (void *)(queues + params.cq_off.cqes);

	*request = (struct io_uring_sqe){
		.opcode = IORING_OP_READ, .fd = file, .addr = (__u64)buffer, .len = STEP
	};
	do {
		++*(__u32 *)(queues + params.sq_off.tail);
		MUST(syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0));
		if (reply->res < 0)
			errx(1, "read: %s", strerror(-reply->res));
		request->off += reply->res;
		++*(__u32 *)(queues + params.cq_off.head);
	} while (reply->res);
}

int main(int argc, char **argv)
{
	int file, sink;

	if (argc != 3)
		errx(2, "usage: read_by sendfile|splice|io_uring FILE");
	path = argv[2];
	sink = MUST(open("/dev/null", O_WRONLY));
	file = MUST(open(path, O_RDONLY));
	if (!strcmp(argv[1], "sendfile"))
		by_sendfile(file, sink);
	else if (!strcmp(argv[1], "splice"))
		by_splice(file, sink);
	else if (!strcmp(argv[1], "io_uring"))
		by_io_uring(file);
	else
		errx(2, "there is no way called '%s'", argv[1]);
	return 0;
}
