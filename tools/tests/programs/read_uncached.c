// SPDX-License-Identifier: BSD-3-Clause
/* Usage: read_uncached FILE... Reads them as a backup would that knows RWF_DONTCACHE. */
#include <err.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

/* Linux has it from 6.14 on, and older C libraries lack the name. */
#define DONTCACHE 0x80

int main(int argc, char **argv)
{
	static char buffer[128 << 10];
	const struct iovec whole = { buffer, sizeof(buffer) };

	for (int i = 1; i < argc; i++) {
		int file = open(argv[i], O_RDONLY | O_CLOEXEC);
		ssize_t bytes = 1;

		if (file < 0)
			err(1, "%s", argv[i]);
		while (bytes > 0)
			bytes = preadv2(file, &whole, 1, -1, DONTCACHE);
		if (bytes < 0)
			err(1, "%s, with RWF_DONTCACHE", argv[i]);
		close(file);
	}
	return 0;
}
