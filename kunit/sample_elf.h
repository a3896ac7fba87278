/* SPDX-License-Identifier: GPL-2.0 */
/* A one-page ELF file whose functions have the unwind programs that a test gives them. */
#ifndef _MM_AMP_TESTS_SAMPLE_ELF_H
#define _MM_AMP_TESTS_SAMPLE_ELF_H

#include <kunit/test.h>
#include <linux/elf.h>

#define SAMPLE_FUNCTIONS	20
#define SAMPLE_FUNCTION_SIZE	64
#define SAMPLE_BUILD_ID		0x0807060504030201ULL

/* The file offset of the byte @at of a function. */
#define SAMPLE_CODE(function, at) \
	(offsetof(struct sample_elf, code) + (function) * SAMPLE_FUNCTION_SIZE + (at))

struct sample_elf {
	Elf64_Ehdr header;
	Elf64_Phdr segments[3];
	struct {
		Elf64_Nhdr header;
		char owner[4];
		u64 id;
	} note;
	struct {
		u8 encodings[4];
		s32 frames;
		u32 count;
		s32 table[SAMPLE_FUNCTIONS][2];
	} index;
	struct {
		u32 length, id;
		u8 body[16];
	} cie;
	struct {
		u32 length, cie;
		s32 start;
		u32 size;
		u8 augmentation_size;
		u8 program[15];		/* zeros do nothing */
	} fdes[SAMPLE_FUNCTIONS];
	u8 code[SAMPLE_FUNCTIONS + 1][SAMPLE_FUNCTION_SIZE];	/* the last has no rules */
};

#define SAMPLE_SEGMENT(type, member) \
	sample_segment(type, offsetof(struct sample_elf, member), \
		       sizeof_field(struct sample_elf, member))

static inline Elf64_Phdr sample_segment(u32 type, u64 offset, u64 size)
{
	return (Elf64_Phdr){
		.p_type = type, .p_offset = offset, .p_vaddr = 0x400000 + offset, .p_filesz = size
	};
}

static inline void sample_write_tables(struct sample_elf *elf)
{
	/* Version 1, "zR", factors 1 and -8, relative addresses; then the frame of a leaf. */
	memcpy(elf->cie.body, "\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01", 14);
	elf->cie.length = sizeof(elf->cie) - 4;
	memcpy(elf->index.encodings, "\x01\x1b\x03\x3b", 4);
	elf->index.frames = (u8 *)&elf->cie - (u8 *)&elf->index.frames;
	elf->index.count = SAMPLE_FUNCTIONS;

	for (int i = 0; i < SAMPLE_FUNCTIONS; i++) {
		elf->fdes[i].length = sizeof(elf->fdes[i]) - 4;
		elf->fdes[i].cie = (u8 *)&elf->fdes[i].cie - (u8 *)&elf->cie;
		elf->fdes[i].start = elf->code[i] - (u8 *)&elf->fdes[i].start;
		elf->fdes[i].size = SAMPLE_FUNCTION_SIZE;
		elf->index.table[i][0] = elf->code[i] - (u8 *)&elf->index;
		elf->index.table[i][1] = (u8 *)&elf->fdes[i] - (u8 *)&elf->index;
	}
}

static inline struct sample_elf *sample_elf_create(struct kunit *test)
{
	struct sample_elf *elf = kunit_kzalloc(test, sizeof(*elf), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, elf);
	elf->header = (Elf64_Ehdr) {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB },
		.e_machine = EM_X86_64,
		.e_phoff = offsetof(struct sample_elf, segments),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = ARRAY_SIZE(elf->segments),
	};
	elf->segments[0] = sample_segment(PT_LOAD, 0, sizeof(*elf));
	elf->segments[1] = SAMPLE_SEGMENT(PT_NOTE, note);
	elf->segments[2] = SAMPLE_SEGMENT(PT_GNU_EH_FRAME, index);
	elf->note = (typeof(elf->note)){ { 4, sizeof(u64), 3 }, "GNU", SAMPLE_BUILD_ID };
	sample_write_tables(elf);
	return elf;
}

#define SAMPLE_PROGRAM(elf, function, bytes) \
	memcpy((elf)->fdes[function].program, bytes, sizeof(bytes) - 1)

/* advance 1; def_cfa_offset 16; bp at cfa - 16; advance 3; def_cfa_register bp */
#define SAMPLE_PUSHES_BP	"\x41\x0e\x10\x86\x02\x43\x0d\x06"
/* advance 4; def_cfa_offset 16 */
#define SAMPLE_RESERVES_A_WORD	"\x44\x0e\x10"
/* the return address is undefined */
#define SAMPLE_OUTERMOST	"\x07\x10"

#endif /* _MM_AMP_TESTS_SAMPLE_ELF_H */
