// SPDX-License-Identifier: GPL-2.0
/* The parser of unwind tables. */

#include "../context/unwind.h"
#include "sample_elf.h"

#define BUDGET	1000

static int find_rule(const struct sample_elf *sample, size_t size, u32 offset,
		     struct amp_unwind_rule *rule)
{
	struct amp_image image = {
		.window = (const u8 *)sample, .length = size, .size = size, .budget = BUDGET
	};
	struct amp_elf elf;

	amp_elf_parse(&image, &elf);
	return amp_rule_find(&image, &elf, offset, rule);
}

static void expect_rule(struct kunit *test, const struct sample_elf *sample, u32 at,
			enum amp_cfa cfa, int cfa_offset, enum amp_bp bp)
{
	struct amp_unwind_rule rule;

	KUNIT_ASSERT_EQ(test, find_rule(sample, sizeof(*sample), SAMPLE_CODE(3, at), &rule), 0);
	KUNIT_EXPECT_EQ(test, rule.function, SAMPLE_CODE(3, 0));
	KUNIT_EXPECT_EQ_MSG(test, rule.cfa, cfa, "at %u", at);
	KUNIT_EXPECT_EQ_MSG(test, rule.cfa_offset, cfa_offset, "at %u", at);
	KUNIT_EXPECT_EQ_MSG(test, rule.bp, bp, "at %u", at);
}

static void follows_a_prologue(struct kunit *test)
{
	struct sample_elf *sample = sample_elf_create(test);

	SAMPLE_PROGRAM(sample, 3, SAMPLE_PUSHES_BP);
	expect_rule(test, sample, 0, AMP_CFA_SP, 8, AMP_BP_SAME);
	expect_rule(test, sample, 3, AMP_CFA_SP, 16, AMP_BP_AT_CFA);
	expect_rule(test, sample, 4, AMP_CFA_BP, 16, AMP_BP_AT_CFA);
	expect_rule(test, sample, SAMPLE_FUNCTION_SIZE - 1, AMP_CFA_BP, 16, AMP_BP_AT_CFA);
}

static void restores_state_after_an_early_return(struct kunit *test)
{
	struct sample_elf *sample = sample_elf_create(test);

	SAMPLE_PROGRAM(sample, 3, SAMPLE_RESERVES_A_WORD "\x44\x0a\x0e\x08\x41\x0b");
	expect_rule(test, sample, 8, AMP_CFA_SP, 8, AMP_BP_SAME);
	expect_rule(test, sample, 9, AMP_CFA_SP, 16, AMP_BP_SAME);
}

static void follows_a_realigned_frame(struct kunit *test)
{
	struct sample_elf *sample = sample_elf_create(test);

	SAMPLE_PROGRAM(sample, 3, "\x10\x06\x02\x76\x00\x0f\x03\x76\x78\x06");
	expect_rule(test, sample, 0, AMP_CFA_AT_BP, -8, AMP_BP_AT_BP);
}

static void ends_where_it_cannot_follow(struct kunit *test)
{
	struct sample_elf *sample = sample_elf_create(test);

	SAMPLE_PROGRAM(sample, 3, "\x0d\x03\x41\x0d\x07\x41" SAMPLE_OUTERMOST);
	expect_rule(test, sample, 0, AMP_CFA_END, 8, AMP_BP_SAME);
	expect_rule(test, sample, 1, AMP_CFA_SP, 8, AMP_BP_SAME);
	expect_rule(test, sample, 2, AMP_CFA_END, 8, AMP_BP_SAME);
}

static void scans_a_table_without_an_index(struct kunit *test)
{
	struct sample_elf *sample = sample_elf_create(test);

	SAMPLE_PROGRAM(sample, 3, SAMPLE_RESERVES_A_WORD);
	sample->index.encodings[3] = 0xff;
	expect_rule(test, sample, 4, AMP_CFA_SP, 16, AMP_BP_SAME);
}

static void has_no_rule_outside_functions(struct kunit *test)
{
	static const u32 offsets[] = { 0, SAMPLE_CODE(SAMPLE_FUNCTIONS, 0), U32_MAX };
	struct sample_elf *sample = sample_elf_create(test);
	struct amp_unwind_rule rule;

	for (int i = 0; i < ARRAY_SIZE(offsets); i++) {
		KUNIT_EXPECT_EQ(test, find_rule(sample, sizeof(*sample), offsets[i], &rule), 0);
		KUNIT_EXPECT_EQ(test, rule.cfa, AMP_CFA_NO_RULE);
	}
}

static void stops_a_program_that_loops(struct kunit *test)
{
	struct sample_elf *sample = sample_elf_create(test);
	struct amp_unwind_rule rule;

	/* An expression of -11 bytes leads back to its own opcode. */
	SAMPLE_PROGRAM(sample, 3, "\x0f\xf5\xff\xff\xff\xff\xff\xff\xff\xff\x01");
	KUNIT_EXPECT_EQ(test, find_rule(sample, sizeof(*sample), SAMPLE_CODE(3, 0), &rule), -E2BIG);
	KUNIT_EXPECT_EQ(test, rule.cfa, AMP_CFA_NO_RULE);
}

static void rejects_a_truncated_file(struct kunit *test)
{
	struct sample_elf *sample = sample_elf_create(test);
	struct amp_unwind_rule rule;

	for (size_t size = 0; size < offsetof(struct sample_elf, fdes[4]); size++)
		KUNIT_ASSERT_EQ(test, find_rule(sample, size, SAMPLE_CODE(3, 0), &rule), -ENOEXEC);
}

/* KASAN and UBSAN watch. */
static void survives_any_changed_byte(struct kunit *test)
{
	struct sample_elf *sample = sample_elf_create(test);
	u8 *bytes = (u8 *)sample;
	struct amp_unwind_rule rule;

	SAMPLE_PROGRAM(sample, 3, SAMPLE_PUSHES_BP);
	for (size_t i = 0; i < offsetof(struct sample_elf, fdes[4]); i++) {
		bytes[i] ^= 0xff;
		if (find_rule(sample, sizeof(*sample), SAMPLE_CODE(3, 9), &rule))
			KUNIT_ASSERT_EQ(test, rule.cfa, AMP_CFA_NO_RULE);
		bytes[i] ^= 0xff;
	}
}

static struct kunit_case unwind_cases[] = {
	KUNIT_CASE(follows_a_prologue),
	KUNIT_CASE(restores_state_after_an_early_return),
	KUNIT_CASE(follows_a_realigned_frame),
	KUNIT_CASE(ends_where_it_cannot_follow),
	KUNIT_CASE(scans_a_table_without_an_index),
	KUNIT_CASE(has_no_rule_outside_functions),
	KUNIT_CASE(stops_a_program_that_loops),
	KUNIT_CASE(rejects_a_truncated_file),
	KUNIT_CASE(survives_any_changed_byte),
	{}
};

static struct kunit_suite unwind_suite = {
	.name = "amp_unwind_tables",
	.test_cases = unwind_cases,
};

kunit_test_suite(unwind_suite);
