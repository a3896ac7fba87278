/* SPDX-License-Identifier: BSD-3-Clause */
/* The text files beside NAME.dat: NAME.files (paths) and NAME.bt (stacks). */
#ifndef AMP_TRACE_COMPANIONS_H
#define AMP_TRACE_COMPANIONS_H

#include <stdio.h>

#include "lib/map.h"
#include "lib/string_pool.h"
#include "lib/trace.h"
#include "trace/header.h"

#define PATHS_TITLE "amp-files"
#define STACKS_TITLE "amp-backtraces"

struct companions {
	char **paths;
	size_t path_count, path_capacity;
	struct trace_stack *stacks;
	size_t stack_count, stack_capacity;
	struct map stack_by_context;
	struct string_pool strings;
};

/* Fills a zeroed @companions, which must be freed after a failure too. */
int companions_read(struct companions *companions, const char *name,
		    const struct trace_header *header);
void companions_free(struct companions *companions);
/* Rewrites the .bt file of a finished trace with names. A failure leaves it as it was. */
int companions_add_symbols(const char *name);

void companion_print_title(FILE *out, const char *title, uint64_t id);
void companion_print_path(FILE *out, uint32_t file, const char *path);
void companion_print_stack(FILE *out, const struct trace_stack *stack);

#endif
