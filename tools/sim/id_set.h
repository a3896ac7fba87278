/* SPDX-License-Identifier: BSD-3-Clause */
/* A set of small numbers that can be listed, and changed in constant time. */
#ifndef AMP_SIM_ID_SET_H
#define AMP_SIM_ID_SET_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "lib/alloc.h"

struct id_set {
	uint32_t *members;
	uint32_t *place; /* by member: its index in members */
	uint32_t size;
};

static inline void id_set_init(struct id_set *set, uint32_t limit)
{
	set->members = xcalloc(limit, sizeof(*set->members));
	set->place = xcalloc(limit, sizeof(*set->place));
	set->size = 0;
}

static inline void id_set_destroy(struct id_set *set)
{
	free(set->members);
	free(set->place);
}

static inline bool id_set_has(const struct id_set *set, uint32_t id)
{
	return set->place[id] < set->size && set->members[set->place[id]] == id;
}

static inline void id_set_add(struct id_set *set, uint32_t id)
{
	set->place[id] = set->size;
	set->members[set->size++] = id;
}

static inline void id_set_remove(struct id_set *set, uint32_t id)
{
	uint32_t last = set->members[--set->size];

	set->members[set->place[id]] = last;
	set->place[last] = set->place[id];
}

#endif
