// SPDX-License-Identifier: BSD-3-Clause
#include "lib/stack.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/table.h"
#include "lib/units.h"

/* The kernel's name for all faults on the code of programs and libraries. */
#define CODE_LABEL "[code]"

bool stack_is_code(const struct trace_stack *stack)
{
	return stack && stack->depth && !strcmp(stack->frames->object ?: "", CODE_LABEL);
}

const char *stack_command(const struct trace_stack *stack)
{
	if (stack_is_code(stack))
		return "any program";
	return stack->command ? stack->command : "";
}

char *frame_describe(const struct trace_frame *frame)
{
	if (frame->function)
		return xstrdup(frame->function);
	/* A label, such as "[code]". */
	if (frame->object && frame->object[0] == '[' && !frame->offset)
		return xstrdup(frame->object);
	return xasprintf("%s+0x%" PRIx64, basename(frame->object ? frame->object : "?"),
			 frame->offset);
}

char *stack_describe(const struct trace_stack *stack, size_t frames)
{
	char *text;
	size_t size;
	FILE *out;

	if (!stack)
		return NULL;
	out = xmemstream(&text, &size);
	if (*stack_command(stack))
		fprintf(out, "%s%s", stack_command(stack), stack->depth ? ": " : "");
	for (size_t i = 0; i < stack->depth && i < frames; i++) {
		char *name = frame_describe(&stack->frames[i]);

		fprintf(out, "%s%s", i ? STACK_SEPARATOR : "", name);
		free(name);
	}
	if (stack->depth > frames)
		fputs(STACK_SEPARATOR "...", out);
	xmemstream_close(out);
	return text;
}

void table_context(struct table *table, const struct trace *trace, uint64_t context, size_t frames)
{
	char *stack = stack_describe(trace_stack(trace, context), frames);

	table_text(table, format_context(context).text);
	table_text(table, stack);
	free(stack);
}
