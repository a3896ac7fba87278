// SPDX-License-Identifier: BSD-3-Clause
#include "naive_caches.h"

#include "lib/kernel_compat.h"

/* Oldest first. */
struct queue {
	uint32_t pages[NAIVE_PAGES];
	size_t size;
};

static size_t place(const struct queue *queue, uint32_t page)
{
	size_t i = 0;

	while (i < queue->size && queue->pages[i] != page)
		i++;
	return i;
}

static bool has(const struct queue *queue, uint32_t page)
{
	return place(queue, page) < queue->size;
}

static uint32_t take(struct queue *queue, size_t at)
{
	uint32_t page = queue->pages[at];

	memmove(&queue->pages[at], &queue->pages[at + 1], (--queue->size - at) * sizeof(page));
	return page;
}

static bool drop(struct queue *queue, uint32_t page)
{
	bool found = has(queue, page);

	if (found)
		take(queue, place(queue, page));
	return found;
}

static void push(struct queue *queue, uint32_t page)
{
	queue->pages[queue->size++] = page;
}

static void by_recency(const uint32_t *pages, size_t count, size_t size, bool *hits, size_t victim)
{
	struct queue cache = { 0 };

	for (size_t i = 0; i < count; i++) {
		hits[i] = drop(&cache, pages[i]);
		if (cache.size == size)
			take(&cache, victim);
		push(&cache, pages[i]);
	}
}

static void lru(const uint32_t *pages, size_t count, size_t size, bool *hits)
{
	by_recency(pages, count, size, hits, 0);
}

static void mru(const uint32_t *pages, size_t count, size_t size, bool *hits)
{
	by_recency(pages, count, size, hits, size - 1);
}

static void opt(const uint32_t *pages, size_t count, size_t size, bool *hits)
{
	size_t next[NAIVE_PAGES] = { 0 };
	struct queue cache = { 0 };

	for (size_t i = 0; i < count; i++) {
		size_t furthest = 0, use = i + 1;

		hits[i] = drop(&cache, pages[i]);
		for (size_t j = 0; j < cache.size; j++)
			if (next[cache.pages[j]] > next[cache.pages[furthest]])
				furthest = j;
		if (cache.size == size)
			take(&cache, furthest);
		while (use < count && pages[use] != pages[i])
			use++;
		next[pages[i]] = use;
		push(&cache, pages[i]);
	}
}

struct arc_lists {
	struct queue t1, t2, b1, b2;
	double p;
};

static void arc_replace(struct arc_lists *arc, bool in_b2)
{
	double t1 = (double)arc->t1.size;

	if (t1 && (t1 > arc->p || (in_b2 && t1 == arc->p)))
		push(&arc->b1, take(&arc->t1, 0));
	else
		push(&arc->b2, take(&arc->t2, 0));
}

static void arc_admit(struct arc_lists *arc, uint32_t page, size_t size)
{
	size_t total = arc->t1.size + arc->t2.size + arc->b1.size + arc->b2.size;

	if (arc->t1.size == size) {
		take(&arc->t1, 0);
	} else if (arc->t1.size + arc->b1.size == size) {
		take(&arc->b1, 0);
		arc_replace(arc, false);
	} else if (total >= size) {
		if (total == 2 * size)
			take(&arc->b2, 0);
		arc_replace(arc, false);
	}
	push(&arc->t1, page);
}

static void arc(const uint32_t *pages, size_t count, size_t size, bool *hits)
{
	struct arc_lists lists = { 0 };

	for (size_t i = 0; i < count; i++) {
		double b1 = (double)lists.b1.size, b2 = (double)lists.b2.size;

		hits[i] = drop(&lists.t1, pages[i]) || drop(&lists.t2, pages[i]);
		if (drop(&lists.b1, pages[i])) {
			lists.p = min(lists.p + max(b2 / b1, 1.0), (double)size);
			arc_replace(&lists, false);
		} else if (drop(&lists.b2, pages[i])) {
			lists.p = max(lists.p - max(b1 / b2, 1.0), 0.0);
			arc_replace(&lists, true);
		} else if (!hits[i]) {
			arc_admit(&lists, pages[i], size);
			continue;
		}
		push(&lists.t2, pages[i]);
	}
}

static void sieve(const uint32_t *pages, size_t count, size_t size, bool *hits)
{
	bool visited[NAIVE_PAGES] = { 0 };
	struct queue cache = { 0 };
	size_t hand = 0;

	for (size_t i = 0; i < count; i++) {
		hits[i] = visited[pages[i]] = has(&cache, pages[i]);
		if (hits[i])
			continue;
		if (cache.size == size) {
			for (; visited[cache.pages[hand]]; hand = hand + 1 < size ? hand + 1 : 0)
				visited[cache.pages[hand]] = false;
			take(&cache, hand);
			hand = hand == cache.size ? 0 : hand;
		}
		push(&cache, pages[i]);
	}
}

struct s3fifo_queues {
	struct queue small, main, ghost;
	unsigned int uses[NAIVE_PAGES];
};

static void s3fifo_evict(struct s3fifo_queues *fifo, size_t size)
{
	uint32_t page;

	if (fifo->main.size <= size - size / 10) {
		while (fifo->small.size) {
			page = take(&fifo->small, 0);
			if (fifo->uses[page] < 2) {
				push(&fifo->ghost, page);
				if (fifo->ghost.size > size * 9 / 10)
					take(&fifo->ghost, 0);
				return;
			}
			fifo->uses[page] = 0;
			push(&fifo->main, page);
		}
	}
	for (page = take(&fifo->main, 0); fifo->uses[page]; page = take(&fifo->main, 0)) {
		fifo->uses[page] = min(fifo->uses[page], 3U) - 1;
		push(&fifo->main, page);
	}
}

static void s3fifo(const uint32_t *pages, size_t count, size_t size, bool *hits)
{
	struct s3fifo_queues fifo = { 0 };

	for (size_t i = 0; i < count; i++) {
		bool returns = drop(&fifo.ghost, pages[i]);

		hits[i] = has(&fifo.small, pages[i]) || has(&fifo.main, pages[i]);
		fifo.uses[pages[i]] = hits[i] ? fifo.uses[pages[i]] + 1 : 0;
		if (hits[i])
			continue;
		if (fifo.small.size + fifo.main.size == size)
			s3fifo_evict(&fifo, size);
		push(returns ? &fifo.main : &fifo.small, pages[i]);
	}
}

static void lirs(const uint32_t *pages, size_t count, size_t size, bool *hits)
{
	size_t lir_size = size - max_t(size_t, size / 100, 1);
	struct queue stack = { 0 }, lir = { 0 }, hir = { 0 };

	for (size_t i = 0; i < count; i++) {
		bool stacked = drop(&stack, pages[i]);

		hits[i] = drop(&lir, pages[i]) || drop(&hir, pages[i]);
		if (lir.size + hir.size == size)
			take(&hir, 0);
		push(&stack, pages[i]);
		push(stacked || lir.size < lir_size ? &lir : &hir, pages[i]);
		if (lir.size > lir_size)
			push(&hir, take(&lir, 0));
		while (stack.size && !has(&lir, stack.pages[0]))
			take(&stack, 0);
		for (size_t j = 0; stack.size > 2 * size; j++)
			if (!has(&lir, stack.pages[j]) && !has(&hir, stack.pages[j]))
				take(&stack, j);
	}
}

const struct naive_policy naive_policies[] = {
	{ "lru", lru },	    { "mru", mru },	  { "opt", opt },   { "arc", arc },
	{ "sieve", sieve }, { "s3fifo", s3fifo }, { "lirs", lirs }, { 0 },
};
