/* SPDX-License-Identifier: GPL-2.0 */
/* Walks the current task's user stack and names it. */
#ifndef _MM_AMP_WALK_H
#define _MM_AMP_WALK_H

#include "stack.h"
#include "walk_arch.h"

/* Frames visited, folded ones included. */
#define AMP_WALK_MAX_FRAMES	256
/* A stack with more frames of generated code is named up to the first of them. */
#define AMP_WALK_MAX_JIT_FRAMES	8
#define AMP_WALK_WORDS		52
#define AMP_WALK_MAPPINGS	6

/* The weakest method that a name depends on. */
enum amp_method {
	AMP_METHOD_EH_FRAME,
	AMP_METHOD_FRAME_POINTERS,
	AMP_METHOD_CALL_SITE,
	AMP_METHOD_UNKNOWN,
	NR_AMP_METHODS
};

/**
 * struct amp_walk - a name, with all that it depends on besides ip and sp
 * @name: The context.
 * @method: An enum amp_method.
 * @repeatable: The fields below are complete.
 * @uses_bp: The bp register had a part in it. Mostly it holds unrelated data.
 * @word_count: Entries of @offsets and @words.
 * @mapping_count: Entries of @mappings.
 * @offsets: From sp to each return address, and to the words that ended the walk.
 * @words: Their values.
 * @mappings: An address in each mapping of code that the walk met.
 * @mappings_hash: Of what was mapped there.
 */
struct amp_walk {
	u64 name;
	u8 method;
	bool repeatable;
	bool uses_bp;
	u8 word_count;
	u8 mapping_count;
	s32 offsets[AMP_WALK_WORDS];
	unsigned long words[AMP_WALK_WORDS];
	unsigned long mappings[AMP_WALK_MAPPINGS];
	u64 mappings_hash;
};

/**
 * struct amp_walk_request - what to walk
 * @regs: The innermost frame.
 * @word_size: Of the stack, or 0 to stop at the call site.
 * @in_syscall: @regs.ip follows a system call, and is not a faulting instruction.
 * @entry: After a fault, the name does not depend on the exact @regs.ip.
 * @stack: Gets the frames, unless it is NULL.
 * @missing: After -EAGAIN, the address to pass to amp_load().
 */
struct amp_walk_request {
	struct amp_regs regs;
	unsigned int word_size;
	bool in_syscall;
	enum amp_entry entry;
	struct amp_stack *stack;
	unsigned long missing;
};

/* Returns 0 or -EAGAIN. Never sleeps. */
int amp_walk(struct amp_walk_request *request, struct amp_walk *walk);

/* Whether the code that @walk met is still mapped where it was. Never sleeps. */
bool amp_walk_mappings_hold(const struct amp_walk *walk);

#endif /* _MM_AMP_WALK_H */
