// SPDX-License-Identifier: BSD-3-Clause
#include "lib/descriptor.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/alloc.h"

char *path_of_descriptor(int fd)
{
	struct stat opened, named;
	char link[32], path[PATH_MAX];
	ssize_t length;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	length = readlink(link, path, sizeof(path) - 1);
	if (length < 0)
		return NULL;
	path[length] = '\0';
	if (fstat(fd, &opened) || stat(path, &named) || opened.st_dev != named.st_dev ||
	    opened.st_ino != named.st_ino)
		return NULL;
	return xstrdup(path);
}
