/* SPDX-License-Identifier: BSD-3-Clause */
/* Replacement policies written as their papers put them, with arrays and searches. */
#ifndef AMP_TESTS_NAIVE_CACHES_H
#define AMP_TESTS_NAIVE_CACHES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Page numbers are below this. */
#define NAIVE_PAGES 1024

struct naive_policy {
	const char *name; /* NULL ends the list */
	void (*run)(const uint32_t *pages, size_t count, size_t size, bool *hits);
};

extern const struct naive_policy naive_policies[];

#endif
