/* SPDX-License-Identifier: BSD-3-Clause */
/* For calls whose failure ends a test program. */
#ifndef TESTS_MUST_H
#define TESTS_MUST_H

#include <err.h>

/* The file that the program works on, for its messages. */
static const char *path;

/* The result of @call, unless that is -1 or MAP_FAILED. As a macro, it adds no frame to a stack. */
#define MUST(call)                                     \
	({                                             \
		__auto_type must_result = (call);      \
		if ((long)must_result == -1)           \
			err(1, "%s: %s", path, #call); \
		must_result;                           \
	})

#endif
