// SPDX-License-Identifier: BSD-3-Clause
/*
 * Access patterns for which the readahead window matters, most through a mapping. Runs repeat
 * exactly. ADVICE=random or ADVICE=sequential in the environment is passed on to the kernel.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "access.h"
#include "run_pattern.h"
#include "run_threads.h"

#define MODEL_THREADS 4

struct map {
	const char *bytes;
	long size, pages;
};

static bool advised(const char *advice)
{
	return !strcmp(getenv("ADVICE") ?: "", advice);
}

static struct file open_advised(const char *path)
{
	if (advised("random"))
		return open_file(path, POSIX_FADV_RANDOM);
	return open_file(path, advised("sequential") ? POSIX_FADV_SEQUENTIAL : POSIX_FADV_NORMAL);
}

static struct map map_file(const char *path, int flags)
{
	struct file file = open_file(path, POSIX_FADV_NORMAL);
	void *bytes = mmap(NULL, file.size, PROT_READ, MAP_SHARED | flags, file.fd, 0);

	if (bytes == MAP_FAILED)
		err(1, "mmap");
	if (advised("random") || advised("sequential"))
		madvise(bytes, file.size, advised("random") ? MADV_RANDOM : MADV_SEQUENTIAL);
	close(file.fd);
	return (struct map){ bytes, file.size, file.size / PAGE };
}

INLINE void touch(struct map map, long offset)
{
	(void)*(const volatile char *)(map.bytes + offset);
}

INLINE void touch_range(struct map map, long start, long size)
{
	for (long offset = start; offset < start + size; offset += PAGE - offset % PAGE)
		touch(map, offset);
}

/* The cube of a uniform number: an eighth of the pages get half of the lookups. */
static long skewed_page(long pages)
{
	const long scatter = 7919;
	double uniform = (double)random_below(1L << 30) / (double)(1L << 30);

	return (long)(uniform * uniform * uniform * (double)pages) * scatter % pages;
}

STREAM void look_up(struct map map, long count)
{
	while (count--)
		touch(map, skewed_page(map.pages) * PAGE);
}

STREAM void scan(struct map map)
{
	/* Without the unwinder, only the depth of its stack tells this from a lookup. */
	volatile char frame[256] = { 0 };

	touch_range(map, frame[0], map.size);
}

STREAM void lookups(char **arguments)
{
	look_up(map_file(arguments[1], 0), number(arguments[0]));
}

/* Faults are told apart by the depth of their stacks. */
STREAM void look_up_at_depth(struct map map, long depth)
{
	volatile char *frame = __builtin_alloca(16 * (depth + 1));

	*frame = 1;
	look_up(map, *frame);
}

STREAM void many_places(char **arguments)
{
	struct map map = map_file(arguments[2], 0);

	for (long left = number(arguments[0]); left; left--)
		look_up_at_depth(map, random_below(number(arguments[1])));
}

STREAM void uniform(char **arguments)
{
	for (char **path = arguments + 1; *path; path++) {
		struct map map = map_file(*path, 0);

		for (long left = number(arguments[0]); left; left--)
			touch(map, random_below(map.pages) * PAGE);
	}
}

STREAM void mixed(char **arguments)
{
	struct map map = map_file(arguments[2], 0);

	for (long left = number(arguments[0]); left; left--) {
		look_up(map, number(arguments[1]));
		scan(map);
	}
}

/* One place in the code, whose pages come from a list. */
STREAM void visit_pages(struct map map, const long *pages, long count)
{
	for (long i = 0; i < count; i++)
		touch(map, pages[i] * PAGE);
}

STREAM void turncoat(char **arguments)
{
	struct map map = map_file(arguments[3], 0);
	long count = number(arguments[0]), streams = number(arguments[1]);
	long stride = number(arguments[2]), each = map.pages / streams;
	long *pages = allocate(count + map.pages, sizeof(*pages));

	for (long i = 0; i < count; i++)
		pages[i] = skewed_page(map.pages);
	for (long page = 0; page < each; page += stride)
		for (long stream = 0; stream < streams; stream++)
			pages[count++] = stream * each + page;
	visit_pages(map, pages, count);
	free(pages);
}

STREAM void read_header(struct file file, long page)
{
	if (pread(file.fd, buffer, PAGE, page * PAGE) != PAGE)
		err(1, "cannot read a header");
}

STREAM void read_body(struct file file, long page)
{
	if (pread(file.fd, buffer, 2 * PAGE, page * PAGE) != 2 * PAGE)
		err(1, "cannot read a body");
}

STREAM void records(char **arguments)
{
	struct file file = open_advised(arguments[1]);

	for (long left = number(arguments[0]); left; left--) {
		long page = random_below(file.size / PAGE / 3) * 3;

		read_header(file, page);
		read_body(file, page + 1);
	}
}

INLINE void shuffled_rows(char **arguments, bool backwards)
{
	struct map map = map_file(arguments[2], 0);
	long size = number(arguments[1]) * KIB, count = map.size / size;
	long *order = allocate(count, sizeof(*order));

	for (long left = number(arguments[0]); left; left--) {
		shuffle(order, count);
		for (long i = 0; i < count; i++) {
			for (long rest = size; backwards && rest > 0; rest -= PAGE)
				touch(map, order[i] * size + rest - 1);
			touch_range(map, order[i] * size, size);
		}
	}
	free(order);
}

STREAM void rows(char **arguments)
{
	shuffled_rows(arguments, false);
}

STREAM void rows_backwards(char **arguments)
{
	shuffled_rows(arguments, true);
}

STREAM void service(char **arguments)
{
	long hot = number(arguments[1]), heap_size = number(arguments[2]) * KIB;
	struct file file = open_file(arguments[3], POSIX_FADV_NORMAL);
	long *pages = allocate(file.size / PAGE, sizeof(*pages));
	volatile char *heap = allocate(heap_size, 1);
	struct map code = { .bytes = map_as_code(file) };

	if (advised("random"))
		madvise((void *)code.bytes, file.size, MADV_RANDOM);
	for (long offset = 0; offset < heap_size; offset += PAGE)
		heap[offset] = 1;
	shuffle(pages, file.size / PAGE);
	for (long left = number(arguments[0]); left; left--)
		touch(code, pages[random_below(hot)] * PAGE);
	free((void *)heap);
	free(pages);
}

/* It is the kernel that faults, as it copies. */
STREAM void send_pieces(char **arguments)
{
	struct map map = map_file(arguments[2], 0);
	long size = number(arguments[1]) * KIB;
	int sink = memfd_create("sink", 0);

	for (long left = number(arguments[0]); left; left--)
		if (pwrite(sink, map.bytes + random_below(map.size / size) * size, size, 0) != size)
			err(1, "cannot send");
}

/* Each layer has a shared part, and experts of which a token takes a few. */
STREAM void experts(char **arguments)
{
	const long layers = 12, per_layer = 32, shared = 4, taken = 4;
	struct map map = map_file(arguments[1], 0);
	long size = map.size / layers / (per_layer + shared);
	struct popularity popularity = rank_blocks(per_layer);

	for (long step = 0; step < number(arguments[0]) * layers; step++) {
		long layer = step % layers * (per_layer + shared) * size;

		for (long part = 0; part < shared + taken; part++) {
			long place = part < shared ? part : shared + popular_block(&popularity);

			if (advised("willneed"))
				madvise((void *)(map.bytes + layer + place * size), size,
					MADV_WILLNEED);
			touch_range(map, layer + place * size, size);
		}
	}
	free_ranks(&popularity);
}

static struct {
	struct map map;
	long passes, tensor_size, threads;
	pthread_barrier_t tensor_done;
} inference;

static void *multiply(void *unused)
{
	long share = inference.tensor_size / MODEL_THREADS;
	long first = __atomic_fetch_add(&inference.threads, 1, __ATOMIC_RELAXED) * share;

	for (long pass = 0; pass < inference.passes; pass++) {
		for (long tensor = 0; tensor < inference.map.size / inference.tensor_size;
		     tensor++) {
			touch_range(inference.map, tensor * inference.tensor_size + first, share);
			pthread_barrier_wait(&inference.tensor_done);
		}
	}
	return unused;
}

static void run_model(char **arguments, int flags)
{
	inference.passes = number(arguments[0]);
	inference.tensor_size = number(arguments[1]) * KIB;
	inference.map = map_file(arguments[2], flags);
	if (flags & MAP_POPULATE)
		madvise((void *)inference.map.bytes, inference.map.size, MADV_WILLNEED);
	pthread_barrier_init(&inference.tensor_done, NULL, MODEL_THREADS);
	run_threads(MODEL_THREADS, multiply);
}

/* As llama.cpp loads and runs one. */
static void model(char **arguments)
{
	run_model(arguments, MAP_POPULATE);
}

static void lazy_model(char **arguments)
{
	run_model(arguments, 0);
}

static const struct pattern patterns[] = {
	{ "lookups", lookups, 2, "COUNT FILE: single pages, some of them popular" },
	{ "many-places", many_places, 3, "COUNT PLACES FILE: lookups from many stack depths" },
	{ "uniform", uniform, 2, "COUNT FILE...: so many random pages of each file in turn" },
	{ "mixed", mixed, 3, "ROUNDS COUNT FILE: lookups, then a scan by other code" },
	{ "turncoat", turncoat, 4,
	  "COUNT STREAMS STRIDE FILE: lookups, then the same code scans in several places" },
	{ "records", records, 2, "COUNT FILE: preads of a header, and of the body after it" },
	{ "rows", rows, 3, "EPOCHS KIB FILE: each epoch in a new order" },
	{ "rows-backwards", rows_backwards, 3, "EPOCHS KIB FILE: each row from its end" },
	{ "service", service, 4, "CALLS HOT_PAGES HEAP_KIB FILE: the file is its code" },
	{ "send", send_pieces, 3, "COUNT KIB FILE: write()s random pieces of a mapping" },
	{ "experts", experts, 2, "TOKENS FILE: a mixture of experts; also takes ADVICE=willneed" },
	{ "model", model, 3, "PASSES KIB FILE: populated; 4 threads share each tensor of KIB" },
	{ "lazy-model", lazy_model, 3, "PASSES KIB FILE: the same, not populated" },
	{ 0 },
};

int main(int argc, char **argv)
{
	return run_pattern(patterns, argc, argv);
}
