// SPDX-License-Identifier: BSD-3-Clause
/* The kernel's unwind table parser, against libdw on this machine's own binaries. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "amp/context/unwind.h"

#define ADDRESSES_PER_SEGMENT 20000
#define BUDGET (1U << 20)

struct binary {
	Elf *elf;
	Dwarf_CFI *cfi;
	struct amp_image image;
	struct amp_elf parsed;
	unsigned int sp, bp; /* DWARF's numbers */
	bool has_link;
	size_t followed;
};

static void expect_cfa(const struct binary *binary, Dwarf_Frame *frame,
		       struct amp_unwind_rule *rule)
{
	Dwarf_Op *ops;
	size_t count;

	assert_int_equal(dwarf_frame_cfa(frame, &ops, &count), 0);
	rule->cfa = AMP_CFA_END;
	if (count == 1 && ops[0].atom == DW_OP_bregx) {
		if (ops[0].number == binary->sp || ops[0].number == binary->bp)
			rule->cfa = ops[0].number == binary->sp ? AMP_CFA_SP : AMP_CFA_BP;
		rule->cfa_offset = (s32)ops[0].number2;
	} else if (count == 2 && ops[0].atom == DW_OP_breg0 + binary->bp &&
		   ops[1].atom == DW_OP_deref) {
		rule->cfa = AMP_CFA_AT_BP;
		rule->cfa_offset = (s32)ops[0].number;
	}
}

static enum amp_bp place_of(const struct binary *binary, Dwarf_Frame *frame, int reg, s32 *offset)
{
	Dwarf_Op storage[3], *ops;
	size_t count;

	*offset = 0;
	assert_int_equal(dwarf_frame_register(frame, reg, storage, &ops, &count), 0);
	if (!count)
		return ops ? AMP_BP_LOST : AMP_BP_SAME;
	if (count > 2 || ops[0].atom != DW_OP_call_frame_cfa)
		return AMP_BP_LOST;
	if (count == 1)
		return AMP_BP_AT_CFA;
	*offset = (s32)ops[1].number;
	if (ops[1].atom == DW_OP_plus_uconst)
		return AMP_BP_AT_CFA;
	return ops[1].atom == DW_OP_breg0 + binary->bp ? AMP_BP_AT_BP : AMP_BP_LOST;
}

static struct amp_unwind_rule rule_of_libdw(const struct binary *binary, u64 address)
{
	struct amp_unwind_rule rule = { .cfa = AMP_CFA_NO_RULE };
	Dwarf_Frame *frame;
	enum amp_bp place;
	int return_register;

	if (dwarf_cfi_addrframe(binary->cfi, address, &frame))
		return rule;
	expect_cfa(binary, frame, &rule);
	rule.bp = place_of(binary, frame, (int)binary->bp, &rule.bp_offset);
	return_register = dwarf_frame_info(frame, NULL, NULL, NULL);
	place = place_of(binary, frame, return_register, &rule.return_offset);
	if (binary->has_link ?
		    place != AMP_BP_AT_CFA && place != AMP_BP_SAME :
		    place != AMP_BP_AT_CFA || rule.return_offset != -binary->parsed.word_size)
		rule.cfa = AMP_CFA_END;
	free(frame);
	return rule;
}

static bool same_rule(const struct amp_unwind_rule *a, const struct amp_unwind_rule *b)
{
	if (a->cfa != b->cfa)
		return false;
	if (a->cfa == AMP_CFA_NO_RULE || a->cfa == AMP_CFA_END)
		return true;
	return a->cfa_offset == b->cfa_offset && a->return_offset == b->return_offset &&
	       a->bp == b->bp &&
	       (a->bp == AMP_BP_SAME || a->bp == AMP_BP_LOST || a->bp_offset == b->bp_offset);
}

static void compare_segment(struct binary *binary, const GElf_Phdr *segment)
{
	u64 step = segment->p_filesz / ADDRESSES_PER_SEGMENT | 1;

	for (u64 at = 0; at < segment->p_filesz; at += step) {
		struct amp_unwind_rule ours, theirs = rule_of_libdw(binary, segment->p_vaddr + at);
		u32 offset = segment->p_offset + at;

		binary->image.budget = BUDGET;
		assert_int_equal(amp_rule_find(&binary->image, &binary->parsed, offset, &ours), 0);
		if (!same_rule(&ours, &theirs))
			fail_msg("at %#x: cfa %d%+d, bp %d%+d; libdw has cfa %d%+d, bp %d%+d",
				 offset, ours.cfa, ours.cfa_offset, ours.bp, ours.bp_offset,
				 theirs.cfa, theirs.cfa_offset, theirs.bp, theirs.bp_offset);
		assert_in_range(ours.function, segment->p_offset, offset);
		binary->followed += ours.cfa > AMP_CFA_END;
	}
}

static void compare_build_id(const struct binary *binary)
{
	const void *id = "";
	ssize_t size = dwelf_elf_gnu_build_id(binary->elf, &id);

	assert_int_equal(binary->parsed.build_id_size, size);
	assert_memory_equal(binary->parsed.build_id, id, size);
}

static void choose_registers(struct binary *binary)
{
	GElf_Ehdr header;

	assert_non_null(gelf_getehdr(binary->elf, &header));
	binary->has_link = header.e_machine == EM_AARCH64;
	binary->sp = binary->has_link ? 31 : header.e_machine == EM_386 ? 4 : 7;
	binary->bp = binary->has_link ? 29 : header.e_machine == EM_386 ? 5 : 6;
}

static void agrees_with_libdw(void **path)
{
	int fd = open(*path, O_RDONLY | O_CLOEXEC);
	struct binary binary = { .elf = elf_begin(fd, ELF_C_READ_MMAP, NULL) };
	GElf_Phdr segment;
	size_t size;

	assert_non_null(binary.elf);
	binary.cfi = dwarf_getcfi_elf(binary.elf);
	binary.image.window = (const u8 *)elf_rawfile(binary.elf, &size);
	binary.image.length = binary.image.size = size;
	binary.image.budget = BUDGET;
	assert_int_equal(amp_elf_parse(&binary.image, &binary.parsed), 0);
	choose_registers(&binary);

	compare_build_id(&binary);
	for (int i = 0; gelf_getphdr(binary.elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
			compare_segment(&binary, &segment);
	}
	assert_true(binary.followed > ADDRESSES_PER_SEGMENT / 4);
	dwarf_cfi_end(binary.cfi);
	elf_end(binary.elf);
	close(fd);
}

#define BINARY(path)                                                                    \
	{                                                                               \
		.name = (path), .test_func = agrees_with_libdw, .initial_state = (path) \
	}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BINARY("/lib/x86_64-linux-gnu/libc.so.6"),
		BINARY("/lib64/ld-linux-x86-64.so.2"),
		BINARY("/usr/lib/x86_64-linux-gnu/libstdc++.so.6"),
		BINARY("/usr/lib/x86_64-linux-gnu/libsqlite3.so.0"),
		BINARY("/usr/lib32/libc.so.6"),
		BINARY("/usr/aarch64-linux-gnu/lib/libc.so.6"),
		BINARY("/usr/bin/rg"),
		BINARY("/usr/bin/python3"),
		BINARY("/bin/tar"),
		/* Static, so without an index. */
		BINARY("/bin/busybox"),
	};
	int failures = 0;

	elf_version(EV_CURRENT);
	if (argc == 1)
		return cmocka_run_group_tests(tests, NULL, NULL);
	for (int i = 1; i < argc; i++) {
		const struct CMUnitTest named[] = { BINARY(argv[i]) };

		failures += cmocka_run_group_tests(named, NULL, NULL);
	}
	return failures != 0;
}
