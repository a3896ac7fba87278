/* SPDX-License-Identifier: BSD-3-Clause */
/* Names a context for people. */
#ifndef AMP_STACK_H
#define AMP_STACK_H

#include "lib/trace.h"

#define STACK_SEPARATOR " < "
/* As many frames as suit the last column of a table. */
#define STACK_BRIEF 5
#define STACK_WHOLE SIZE_MAX

/* The command that first had this stack, unless all programs share it. Raw bytes. */
const char *stack_command(const struct trace_stack *stack);

/* Both return raw bytes, for the caller to escape and free. */

/* The function, or else "library+0xoffset". */
char *frame_describe(const struct trace_frame *frame);
/* "command: inner < outer", with up to @frames of them; NULL if @stack is NULL. */
char *stack_describe(const struct trace_stack *stack, size_t frames);

struct table;

/* Adds two cells: the context's ID, and its stack in @trace. */
void table_context(struct table *table, const struct trace *trace, uint64_t context, size_t frames);
/* Whether it stands for the faults on executable mappings. @stack may be NULL. */
bool stack_is_code(const struct trace_stack *stack);

#endif
