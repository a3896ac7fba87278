// SPDX-License-Identifier: BSD-3-Clause
#include "sim/page_index.h"

#include <stdlib.h>

#include "lib/big_array.h"
#include "lib/command.h"
#include "sim/random.h"

#define FIRST_BITS 10
#define PREFETCH_AHEAD 32
#define DISCARD_EVERY_SLOTS (1 << 20)

struct page_slot {
	uint64_t index;
	uint32_t file;
	uint32_t ordinal; /* the page's number plus 1, or 0 in a free slot */
};

static size_t slot_count(const struct page_index *index)
{
	return (size_t)1 << index->bits;
}

/* The top bits keep slots in hash order, so that growing is one sequential sweep. */
static size_t home(const struct page_index *index, uint32_t file, uint64_t page)
{
	return random_mix(page + file * RANDOM_STEP) >> (64 - index->bits);
}

/* Returns the page's slot, or the free one where it belongs. */
static inline struct page_slot *find(const struct page_index *index, size_t at, uint32_t file,
				     uint64_t page)
{
	for (;; at = (at + 1) & (slot_count(index) - 1)) {
		struct page_slot *slot = &index->slots[at];

		if (!slot->ordinal || (slot->index == page && slot->file == file))
			return slot;
	}
}

static void grow(struct page_index *index)
{
	struct page_slot *old = index->slots;
	size_t old_count = slot_count(index);

	index->bits++;
	index->slots = big_array_new(slot_count(index), sizeof(*old));
	for (size_t i = 0; i < old_count; i++) {
		const struct page_slot *slot = &old[i];

		if (slot->ordinal)
			*find(index, home(index, slot->file, slot->index), slot->file,
			      slot->index) = *slot;
		if (i % DISCARD_EVERY_SLOTS == 0)
			big_array_discard(old, i * sizeof(*old));
	}
	free(old);
}

void page_index_init(struct page_index *index)
{
	*index = (struct page_index){ .bits = FIRST_BITS };
	index->slots = big_array_new(slot_count(index), sizeof(*index->slots));
}

void page_index_destroy(struct page_index *index)
{
	free(index->slots);
}

void page_index_number(struct page_index *index, const struct page_name *names, size_t count,
		       uint32_t *numbers)
{
	size_t homes[PREFETCH_AHEAD];

	while (index->pages + count > slot_count(index) / 4 * 3)
		grow(index);

	for (size_t ahead = 0; ahead < count + PREFETCH_AHEAD; ahead++) {
		size_t *at = &homes[ahead % PREFETCH_AHEAD];

		if (ahead >= PREFETCH_AHEAD) {
			const struct page_name *name = &names[ahead - PREFETCH_AHEAD];
			struct page_slot *slot = find(index, *at, name->file, name->index);

			if (!slot->ordinal)
				*slot = (struct page_slot){ name->index, name->file,
							    ++index->pages };
			numbers[ahead - PREFETCH_AHEAD] = slot->ordinal - 1;
		}
		if (ahead < count) {
			*at = home(index, names[ahead].file, names[ahead].index);
			__builtin_prefetch(&index->slots[*at]);
		}
	}
}

int page_index_check(const struct page_index *index)
{
	if (index->pages > PAGE_INDEX_MAX)
		return failure("the trace has more than %u distinct pages", PAGE_INDEX_MAX);
	return 0;
}

struct page_name *page_index_names(const struct page_index *index)
{
	struct page_name *names = big_array_new(index->pages, sizeof(*names));

	for (size_t i = 0; i < slot_count(index); i++) {
		const struct page_slot *slot = &index->slots[i];

		if (slot->ordinal)
			names[slot->ordinal - 1] = (struct page_name){ slot->index, slot->file };
	}
	return names;
}
