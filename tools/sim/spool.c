// SPDX-License-Identifier: BSD-3-Clause
#include "sim/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"

struct spool {
	int fd; /* holds the first bytes, if there are too many for the tail */
	const char *folder;
	uint64_t file_size;
	size_t tail_size;
	char tail[SPOOL_MEMORY_BYTES];
};

struct spool *spool_new(void)
{
	struct spool *spool = xcalloc(1, sizeof(*spool));

	spool->fd = -1;
	return spool;
}

void spool_free(struct spool *spool)
{
	if (spool && spool->fd >= 0)
		close(spool->fd);
	free(spool);
}

static const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	if (folder && *folder)
		return folder;
	/* /tmp is often memory. */
	return access("/var/tmp", W_OK) ? "/tmp" : "/var/tmp";
}

static int no_room(const struct spool *spool)
{
	return failure("cannot write a temporary file in %s: %s; set TMPDIR to another folder",
		       spool->folder, strerror(errno));
}

static int create_file(struct spool *spool)
{
	char *path;

	spool->folder = temporary_folder();
	path = xasprintf("%s/amp-sim.XXXXXX", spool->folder);
	spool->fd = mkostemp(path, O_CLOEXEC);
	if (spool->fd < 0)
		no_room(spool);
	else
		unlink(path);
	free(path);
	return spool->fd < 0 ? -1 : 0;
}

static int write_tail(struct spool *spool)
{
	if (spool->fd < 0 && create_file(spool))
		return -1;
	for (size_t done = 0; done < spool->tail_size;) {
		ssize_t written = write(spool->fd, spool->tail + done, spool->tail_size - done);

		if (written < 0)
			return no_room(spool);
		done += written;
	}
	spool->file_size += spool->tail_size;
	spool->tail_size = 0;
	return 0;
}

int spool_append(struct spool *spool, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		size_t part;

		if (spool->tail_size == sizeof(spool->tail) && write_tail(spool))
			return -1;
		part = min(size - done, sizeof(spool->tail) - spool->tail_size);
		memcpy(spool->tail + spool->tail_size, (const char *)data + done, part);
		spool->tail_size += part;
		done += part;
	}
	return 0;
}

int spool_read(const struct spool *spool, uint64_t offset, void *data, size_t size)
{
	char *next = data;

	while (size && offset < spool->file_size) {
		ssize_t got = pread(spool->fd, next, size, (off_t)offset);

		if (got <= 0)
			return failure("cannot read the temporary file in %s: %s", spool->folder,
				       strerror(got ? errno : EIO));
		next += got;
		offset += got;
		size -= got;
	}
	if (size)
		memcpy(next, spool->tail + (offset - spool->file_size), size);
	return 0;
}
