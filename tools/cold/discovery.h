/* SPDX-License-Identifier: BSD-3-Clause */
/* Finds the files that the descendants of the calling process use. */
#ifndef AMP_COLD_DISCOVERY_H
#define AMP_COLD_DISCOVERY_H

#include <stdbool.h>
#include <sys/types.h>

#include "cold/list.h"

enum discovery_method { DISCOVERY_NONE, DISCOVERY_ANY, DISCOVERY_TRACER, DISCOVERY_FANOTIFY };

/* Lives in a process of its own, whose end frees it. Functions return 0, or report and give -1. */
struct discovery {
	enum discovery_method method;
	int fd; /* readable when there is something to collect */
	struct file_list files;
	/* The command's first process, before it executes anything. May be NULL. */
	int (*follow)(struct discovery *discovery, pid_t pid);
	int (*collect)(struct discovery *discovery);
	/* Once the last descendant has ended. */
	int (*finish)(struct discovery *discovery);
};

/* Both report a failure and return NULL. The second moves the caller into a new mount namespace. */
struct discovery *tracer_discovery(void);
struct discovery *fanotify_discovery(void);

#endif
