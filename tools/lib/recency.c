// SPDX-License-Identifier: BSD-3-Clause
/*
 * Each access takes the next stamp, and its page gives up the one it had. A
 * page's position is then the number of stamps in use below its own. When the
 * stamps run out, the pages are renumbered from 0.
 */
#include "lib/recency.h"

#include <math.h>

#include "lib/alloc.h"

#define WORD_BITS 64
/* Stamps cost 1.5 bits each, so plenty of them is a cheap way to renumber seldom. */
#define STAMPS_PER_PAGE 8

/* The value in the map of pages. */
union history {
	uint64_t value;
	struct {
		uint64_t stamp : 36;
		uint64_t accesses : 28; /* wraps */
	};
};

void recency_free(struct recency *recency)
{
	map_free(&recency->stamps);
	free(recency->live);
	free(recency->tree);
	*recency = (struct recency){ 0 };
}

static uint64_t live_below_in_word(const struct recency *recency, size_t stamp)
{
	uint64_t below = (1ULL << stamp % WORD_BITS) - 1;

	return __builtin_popcountll(recency->live[stamp / WORD_BITS] & below);
}

static uint64_t position_of(const struct recency *recency, size_t stamp)
{
	uint64_t position = live_below_in_word(recency, stamp);

	for (size_t node = stamp / WORD_BITS; node; node &= node - 1)
		position += recency->tree[node - 1];
	return position;
}

static void add_to_word(struct recency *recency, size_t word, int change)
{
	for (; word < recency->words; word |= word + 1)
		recency->tree[word] += change;
}

/* The word being filled enters the tree only once it is full. */
static size_t take_stamp(struct recency *recency)
{
	size_t stamp = recency->next_stamp++, word = stamp / WORD_BITS;

	recency->live[word] |= 1ULL << stamp % WORD_BITS;
	if (recency->next_stamp % WORD_BITS == 0)
		add_to_word(recency, word, __builtin_popcountll(recency->live[word]));
	return stamp;
}

static void give_up_stamp(struct recency *recency, size_t stamp)
{
	size_t word = stamp / WORD_BITS;

	recency->live[word] &= ~(1ULL << stamp % WORD_BITS);
	if (word < recency->next_stamp / WORD_BITS)
		add_to_word(recency, word, -1);
}

static void renumber(struct recency *recency)
{
	uint32_t *before = recency->tree, pages = 0;
	struct map_entry *entry;
	size_t cursor = 0;

	for (size_t word = 0; word < recency->words; word++) {
		before[word] = pages;
		pages += __builtin_popcountll(recency->live[word]);
	}
	while ((entry = map_next(&recency->stamps, &cursor))) {
		union history history = { entry->value };

		history.stamp = before[history.stamp / WORD_BITS] +
				live_below_in_word(recency, history.stamp);
		entry->value = history.value;
	}

	free(recency->live);
	free(recency->tree);
	recency->words = (size_t)pages * STAMPS_PER_PAGE / WORD_BITS + 1;
	recency->live = xcalloc(recency->words, sizeof(*recency->live));
	recency->tree = xcalloc(recency->words, sizeof(*recency->tree));
	recency->next_stamp = 0;
	while (pages--)
		take_stamp(recency);
}

double recency_access(struct recency *recency, uint64_t page)
{
	uint64_t pages = recency_pages(recency), *value;
	union history history;
	double result = RECENCY_FIRST;
	bool first;

	if (pages && page == recency->last_page && !recency->count_consecutive)
		return RECENCY_COLLAPSED;
	recency->last_page = page;
	recency->accesses++;

	if (recency->next_stamp == recency->words * WORD_BITS)
		renumber(recency);
	value = map_insert(&recency->stamps, page, &first);
	history.value = *value;
	if (!first) {
		result = pages > 1 ?
				 (double)position_of(recency, history.stamp) / (double)(pages - 1) :
				 0.5;
		recency->sum += result;
		recency->repeats++;
		give_up_stamp(recency, history.stamp);
	}
	history.stamp = take_stamp(recency);
	history.accesses++;
	*value = history.value;
	return result;
}

uint64_t recency_depth(const struct recency *recency, uint64_t page)
{
	const uint64_t *value = map_find(&recency->stamps, page);

	return value ? recency_pages(recency) -
			       position_of(recency, (union history){ *value }.stamp) :
		       0;
}

void recency_tally(const struct recency *recency, struct map *pages_by_accesses)
{
	const struct map_entry *entry;
	size_t cursor = 0;

	while ((entry = map_next(&recency->stamps, &cursor)))
		++*map_insert(pages_by_accesses, (union history){ entry->value }.accesses, NULL);
}

double recency_mean(const struct recency *recency)
{
	return recency->repeats ? recency->sum / (double)recency->repeats : NAN;
}

enum amp_pattern recency_pattern(const struct recency *recency)
{
	if (!recency->accesses)
		return AMP_PATTERN_DEFAULT;
	if (recency->repeats <= recency->accesses / RECENCY_ONESHOT_ONE_IN)
		return AMP_PATTERN_ONESHOT;
	return recency_mean(recency) < RECENCY_LOOP_BELOW ? AMP_PATTERN_LOOP : AMP_PATTERN_DEFAULT;
}
