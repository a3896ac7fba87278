/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds where a traced file lies now, after renames that the tracer did not see. */
#ifndef AMP_TRACE_FINDER_H
#define AMP_TRACE_FINDER_H

#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* What the kernel last said of a file. */
struct sighting {
	char *path; /* NULL until it has a name */
	unsigned int flags; /* of that PATH record */
	dev_t device;
	struct file_handle *handle; /* or NULL */
};

/* This process's mounts. */
struct finder {
	struct finder_mount *mounts;
	size_t count, capacity;
};

/* Without /proc it finds nothing. */
void finder_open(struct finder *finder);
void finder_close(struct finder *finder);

/* Returns a better path, to be freed; or NULL if the old one holds or none can be found. */
char *finder_find(struct finder *finder, const struct sighting *sighting);

#endif
