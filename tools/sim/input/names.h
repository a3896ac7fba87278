/* SPDX-License-Identifier: BSD-3-Clause */
/* Numbers the distinct texts of a column from 0. A zeroed table is empty. */
#ifndef AMP_SIM_NAMES_H
#define AMP_SIM_NAMES_H

#include "lib/map.h"

struct names {
	char **texts; /* by number */
	size_t count, capacity;
	struct map by_hash;
	size_t last; /* neighbouring rows mostly repeat a name */
};

void names_free(struct names *names);
size_t names_number(struct names *names, const char *text);
/* The same for a text in every trace and on every machine. */
uint64_t names_hash(const char *text);

#endif
