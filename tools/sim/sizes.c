// SPDX-License-Identifier: BSD-3-Clause
#include "sim/sizes.h"

#include <inttypes.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/text.h"
#include "lib/trace.h"
#include "lib/units.h"

/* A share of the footprint is counted in millionths. */
#define WHOLE 1000000
#define PERCENT (WHOLE / 100)
#define MAX_SHARE (1000ULL * WHOLE)

enum unit { UNIT_PAGES, UNIT_BYTES, UNIT_SHARE };

struct size {
	uint64_t amount;
	enum unit unit;
	char word[32]; /* as typed, for messages */
};

struct size_range {
	struct size from, to;
};

struct size_list {
	uint64_t *pages;
	size_t count, capacity;
};

void size_choice_free(struct size_choice *choice)
{
	free(choice->ranges);
}

static bool read_size(const char *word, struct size *size)
{
	size_t number = strspn(word, "0123456789.");
	bool valid;

	*size = (struct size){ .unit = word[number] ? UNIT_BYTES : UNIT_PAGES };
	snprintf(size->word, sizeof(size->word), "%s", word);
	if (!strcmp(word + number, "%")) {
		char *digits = xstrndup(word, number);

		valid = parse_size(digits, PERCENT, &size->amount) && size->amount <= MAX_SHARE;
		free(digits);
		size->unit = UNIT_SHARE;
		return valid;
	}
	if (size->unit == UNIT_PAGES)
		return parse_count(word, &size->amount) &&
		       size->amount <= UINT64_MAX / TRACE_PAGE_SIZE;
	return parse_size(word, 1, &size->amount);
}

bool size_is_well_formed(const char *word)
{
	struct size size;

	return read_size(word, &size);
}

static int check_size(const char *word, struct size *size)
{
	if (!read_size(word, size))
		return usage_error("'%s' is not a cache size such as 500 (pages), 64M or 70%%",
				   word);
	return EXIT_OK;
}

int size_choice_add_doubling(struct size_choice *choice, const char *from, const char *to)
{
	struct size_range range;

	if (check_size(from, &range.from) || check_size(to, &range.to))
		return EXIT_USAGE;
	if (choice->count == SIZES_MAX)
		return usage_error("more than %d cache sizes", SIZES_MAX);
	*ARRAY_APPEND(choice->ranges, choice->count, choice->capacity) = range;
	return EXIT_OK;
}

int size_choice_add_list(void *choice, const char *list)
{
	char *copy = xstrdup(list);
	int status = EXIT_OK;

	for (char *rest = copy; rest && !status;) {
		const char *word = text_trim(strsep(&rest, ","));

		status = size_choice_add_doubling(choice, word, word);
	}
	free(copy);
	return status;
}

static int settle(struct size *size, uint32_t page_size)
{
	if (size->unit == UNIT_BYTES) {
		size->amount /= page_size;
		size->unit = UNIT_PAGES;
	}
	if (!size->amount)
		return usage_error("a cache size of '%s' is less than one page", size->word);
	return EXIT_OK;
}

int size_choice_settle(struct size_choice *choice, uint32_t page_size)
{
	for (size_t i = 0; i < choice->count; i++) {
		struct size *from = &choice->ranges[i].from, *to = &choice->ranges[i].to;

		if (settle(from, page_size) || settle(to, page_size))
			return EXIT_USAGE;
		if (from->unit == to->unit && from->amount > to->amount)
			return usage_error("-size %s %s: the smaller size comes first", from->word,
					   to->word);
	}
	return EXIT_OK;
}

static uint64_t in_pages(struct size size, uint64_t footprint)
{
	return size.unit == UNIT_SHARE ? max_t(uint64_t, footprint * size.amount / WHOLE, 1) :
					 size.amount;
}

static void append(struct size_list *list, uint64_t pages)
{
	*ARRAY_APPEND(list->pages, list->count, list->capacity) = pages;
}

static void add_spread(struct size_list *list, uint64_t footprint)
{
	static const uint64_t percents[] = { 2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100 };

	for (size_t i = 0; i < ARRAY_SIZE(percents); i++) {
		uint64_t pages =
			in_pages((struct size){ percents[i] * PERCENT, UNIT_SHARE, "" }, footprint);

		if (!list->count || list->pages[list->count - 1] != pages)
			append(list, pages);
	}
}

/* Shares are doubled before they are rounded, so that 25% leads to 100%. */
static int add_range(struct size_list *list, const struct size_range *range, uint64_t footprint)
{
	uint64_t last = in_pages(range->to, footprint);
	bool alike = range->from.unit == range->to.unit;

	if (in_pages(range->from, footprint) > last)
		return failure("-size: in this trace the first size is %" PRIu64
			       " pages, which is more than the last, %" PRIu64,
			       in_pages(range->from, footprint), last);
	for (struct size size = range->from;
	     alike ? size.amount <= range->to.amount :
		     in_pages(size, footprint) <= last &&
			     !(size.unit == UNIT_SHARE && size.amount > MAX_SHARE);
	     size.amount *= 2)
		append(list, in_pages(size, footprint));
	return list->count > SIZES_MAX ? failure("more than %d cache sizes", SIZES_MAX) : 0;
}

uint64_t *size_choice_resolve(const struct size_choice *choice, uint64_t footprint, size_t *count)
{
	struct size_list list = { 0 };

	if (!choice->count)
		add_spread(&list, footprint);
	for (size_t i = 0; i < choice->count; i++) {
		if (add_range(&list, &choice->ranges[i], footprint)) {
			free(list.pages);
			return NULL;
		}
	}
	*count = list.count;
	return list.pages;
}
