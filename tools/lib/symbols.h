/* SPDX-License-Identifier: BSD-3-Clause */
/* Function names for frames, from the files of this machine and their debug files. */
#ifndef AMP_SYMBOLS_H
#define AMP_SYMBOLS_H

#include "lib/string_pool.h"
#include "lib/trace.h"

/* A zeroed one is ready. It owns the names that it gives. */
struct symbols {
	struct string_pool keys, names;
	struct symbol_object *objects; /* in the order of @keys */
	size_t object_count, object_capacity;
};

/* Sets each frame's function, unless the object is gone, has changed or has no symbol there. */
void symbols_name_stack(struct symbols *symbols, const struct trace_stack *stack);
void symbols_free(struct symbols *symbols);

#endif
