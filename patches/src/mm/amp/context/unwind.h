/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Finds in an ELF file how to get from one instruction to its caller.
 *
 * Any user can supply the file, and it can change while it is read. So the
 * parsers allocate nothing, fetch every byte through struct amp_image, and pay
 * for each fetch from a budget.
 */
#ifndef _MM_AMP_UNWIND_H
#define _MM_AMP_UNWIND_H

#include "../portable.h"

#define AMP_BUILD_ID_MAX	32
#define AMP_ELF_SEGMENTS	12

/**
 * struct amp_image - a file, seen through a window
 * @move: Moves the window over an offset below @size, or returns an error.
 *	Not needed if the window covers the whole file.
 * @window: @length bytes of the file, from @start.
 * @start: See @window.
 * @length: See @window.
 * @size: Of the file.
 * @budget: Fetches left.
 * @error: The first failure: -ENOEXEC for a malformed file, -E2BIG for a spent
 *	budget, or what @move returned. Every later fetch gives 0.
 */
struct amp_image {
	int (*move)(struct amp_image *image, u64 offset);
	const u8 *window;
	u64 start;
	u64 length;
	u64 size;
	u32 budget;
	int error;
};

struct amp_elf_segment {
	u64 address;
	u32 offset;
	u32 size;
};

enum amp_machine {
	AMP_MACHINE_X86_64,
	AMP_MACHINE_I386,
	AMP_MACHINE_ARM64,
	AMP_MACHINE_OTHER,
};

/* Where things are in a file. Only its first 4 GiB can have rules. */
struct amp_elf {
	struct amp_elf_segment segments[AMP_ELF_SEGMENTS];
	struct amp_elf_segment frames;	/* .eh_frame; empty without rules */
	u64 index_address;		/* of .eh_frame_hdr */
	u32 index_offset;		/* of its sorted table */
	u32 index_count;		/* 0 without one */
	u8 segment_count;
	u8 word_size;			/* 0 if the file is not ELF */
	u8 machine;			/* enum amp_machine */
	bool id_is_gos;			/* Go's own, folded; no other tool knows it */
	u8 build_id_size;
	u8 build_id[AMP_BUILD_ID_MAX];
};

/* The canonical frame address is the caller's sp. */
enum amp_cfa {
	AMP_CFA_NO_RULE,	/* the file says nothing about this instruction */
	AMP_CFA_END,		/* outermost frame, or a rule that we cannot follow */
	AMP_CFA_SP,		/* sp + cfa_offset */
	AMP_CFA_BP,		/* bp + cfa_offset */
	AMP_CFA_AT_BP,		/* the word at bp + cfa_offset, in a realigned frame */
};

/* Where the caller's bp is. */
enum amp_bp {
	AMP_BP_SAME,
	AMP_BP_AT_CFA,		/* the word at cfa + bp_offset */
	AMP_BP_AT_BP,		/* the word at bp + bp_offset */
	AMP_BP_LOST,
};

struct amp_unwind_rule {
	u32 function;		/* file offset of its first instruction */
	s32 cfa_offset;
	s32 bp_offset;
	s32 return_offset;	/* from the CFA, or 0 for the link register */
	u8 cfa;			/* enum amp_cfa */
	u8 bp;			/* enum amp_bp */
};

/* Both return @image->error. On -ENOEXEC and -E2BIG the result holds what could be learned. */
int amp_elf_parse(struct amp_image *image, struct amp_elf *elf);
int amp_rule_find(struct amp_image *image, const struct amp_elf *elf, u32 offset,
		  struct amp_unwind_rule *rule);

#endif /* _MM_AMP_UNWIND_H */
