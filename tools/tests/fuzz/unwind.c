// SPDX-License-Identifier: BSD-3-Clause
/* The unwind table parser. It must also find the same rules through a small window. */
#include "amp/context/unwind.h"
#include "tests/fuzz/input.h"

#define BUDGET 4096
#define WINDOW_SIZE 64
#define PLACES_PER_SEGMENT 12

struct windowed {
	struct amp_image image; /* first, so that move_window() finds the rest */
	const u8 *file;
};

static int move_window(struct amp_image *image, u64 offset)
{
	REQUIRE(offset < image->size);
	image->start = offset - offset % WINDOW_SIZE;
	image->length = WINDOW_SIZE;
	image->window = ((struct windowed *)image)->file + image->start;
	return 0;
}

static void find_rule(struct amp_image *image, const struct amp_elf *elf, u32 offset,
		      struct amp_unwind_rule *rule)
{
	int error;

	image->budget = BUDGET;
	image->error = 0;
	error = amp_rule_find(image, elf, offset, rule);
	REQUIRE(!error || error == -ENOEXEC || error == -E2BIG);
	REQUIRE(!error || rule->cfa == AMP_CFA_NO_RULE);
	REQUIRE(rule->cfa <= AMP_CFA_AT_BP && rule->bp <= AMP_BP_LOST);
}

static bool same_rule(const struct amp_unwind_rule *a, const struct amp_unwind_rule *b)
{
	return a->function == b->function && a->cfa == b->cfa && a->cfa_offset == b->cfa_offset &&
	       a->bp == b->bp && a->bp_offset == b->bp_offset &&
	       a->return_offset == b->return_offset;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct amp_image whole = { .window = data, .length = size, .size = size, .budget = BUDGET };
	struct windowed part = { { .move = move_window, .size = size }, data };
	struct amp_elf elf;

	amp_elf_parse(&whole, &elf);
	REQUIRE(elf.segment_count <= AMP_ELF_SEGMENTS && elf.build_id_size <= AMP_BUILD_ID_MAX);

	for (u32 i = 0; i < elf.segment_count * PLACES_PER_SEGMENT; i++) {
		const struct amp_elf_segment *segment = &elf.segments[i / PLACES_PER_SEGMENT];
		u32 offset = segment->offset +
			     segment->size / PLACES_PER_SEGMENT * (i % PLACES_PER_SEGMENT);
		struct amp_unwind_rule rule, again;

		find_rule(&whole, &elf, offset, &rule);
		find_rule(&part.image, &elf, offset, &again);
		REQUIRE(same_rule(&rule, &again));
	}
	return 0;
}
