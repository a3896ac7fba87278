// SPDX-License-Identifier: BSD-3-Clause
/* The reuse distances behind amp advise, on loops whose distance is known. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "amp/engine/reuse.h"

#define PASSES 3
#define NOT_FOUND (AMP_REUSE_KEYS / AMP_REUSE_STEP)

/* Every other page goes one level deeper. */
static void read_loop(struct amp_reuse_level *levels, unsigned int pages, bool is_read)
{
	for (unsigned int page = 1; page <= pages; page++)
		amp_reuse_note(levels, min(__builtin_ctz(page) + 1, AMP_REUSE_LEVELS), page,
			       is_read);
}

static void a_loop_counts_at_the_first_level_that_holds_it(void **unused)
{
	const unsigned int held = 200;

	(void)unused;
	for (unsigned int first = 0; first < AMP_REUSE_LEVELS; first++) {
		struct amp_reuse_level levels[AMP_REUSE_LEVELS] = { 0 };
		unsigned int pages = held << first;

		for (int pass = 0; pass < PASSES; pass++)
			read_loop(levels, pages, true);
		for (unsigned int i = 0; i < AMP_REUSE_LEVELS; i++) {
			uint64_t hits = 0;

			for (unsigned int step = 0; step < NOT_FOUND; step++)
				hits += levels[i].reads[step];
			assert_int_equal(hits, i == first ? (PASSES - 1) * held : 0);
			assert_int_equal(levels[i].reads[NOT_FOUND],
					 (i < first ? PASSES : 1) * (pages >> i));
		}
		assert_int_equal(levels[first].reads[(held - 1) / AMP_REUSE_STEP],
				 (PASSES - 1) * held);
	}
}

static void what_was_written_is_not_new_when_it_is_read(void **unused)
{
	struct amp_reuse_level levels[AMP_REUSE_LEVELS] = { 0 };

	(void)unused;
	read_loop(levels, 100, false);
	read_loop(levels, 100, true);
	assert_int_equal(levels[0].reads[99 / AMP_REUSE_STEP], 100);
	assert_int_equal(levels[0].reads[NOT_FOUND], 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_loop_counts_at_the_first_level_that_holds_it),
		cmocka_unit_test(what_was_written_is_not_new_when_it_is_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
