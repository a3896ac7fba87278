/* SPDX-License-Identifier: BSD-3-Clause */
/* Cache sizes as they are typed. Some depend on the trace, so they become pages later. */
#ifndef AMP_SIM_SIZES_H
#define AMP_SIM_SIZES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SIZES_MAX 4096

/* A zeroed one is empty. */
struct size_choice {
	struct size_range *ranges;
	size_t count, capacity;
};

void size_choice_free(struct size_choice *choice);
/* Whether a word is meant as a size, rather than as a file. */
bool size_is_well_formed(const char *word);

/* These return an exit status. The first takes "500,64M,70%". */
int size_choice_add_list(void *choice, const char *list);
int size_choice_add_doubling(struct size_choice *choice, const char *from, const char *to);
/* Turns bytes into pages, once their size is known. It comes before size_choice_resolve(). */
int size_choice_settle(struct size_choice *choice, uint32_t page_size);

/*
 * Returns the sizes in pages, in the order asked, to be freed. An empty choice
 * gives a spread up to the @footprint. Reports a failure and returns NULL.
 */
uint64_t *size_choice_resolve(const struct size_choice *choice, uint64_t footprint, size_t *count);

#endif
