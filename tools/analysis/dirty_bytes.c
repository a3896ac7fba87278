// SPDX-License-Identifier: BSD-3-Clause
#include "analysis/dirty_bytes.h"

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/trace.h"

#define WORD_BITS 64

/* Returns how many bits were clear. */
static unsigned int set_bits(uint64_t *bitmap, unsigned int start, unsigned int end)
{
	unsigned int fresh = 0;

	while (start < end) {
		unsigned int length = min(end - start, WORD_BITS - start % WORD_BITS);
		uint64_t bits = UINT64_MAX >> (WORD_BITS - length) << start % WORD_BITS;

		fresh += __builtin_popcountll(bits & ~bitmap[start / WORD_BITS]);
		bitmap[start / WORD_BITS] |= bits;
		start += length;
	}
	return fresh;
}

unsigned int dirty_bytes_add(struct dirty_bytes *dirty, unsigned int start, unsigned int end)
{
	unsigned int before = dirty->count;

	if (!before)
		dirty->start = dirty->end = start;
	if (!dirty->bitmap && (start > dirty->end || end < dirty->start)) {
		dirty->bitmap = xcalloc(TRACE_PAGE_SIZE / WORD_BITS, sizeof(*dirty->bitmap));
		set_bits(dirty->bitmap, dirty->start, dirty->end);
	}
	if (dirty->bitmap) {
		dirty->count += set_bits(dirty->bitmap, start, end);
	} else {
		dirty->start = min_t(unsigned int, dirty->start, start);
		dirty->end = max_t(unsigned int, dirty->end, end);
		dirty->count = dirty->end - dirty->start;
	}
	return end - start - (dirty->count - before);
}

void dirty_bytes_clear(struct dirty_bytes *dirty)
{
	free(dirty->bitmap);
	*dirty = (struct dirty_bytes){ 0 };
}
