// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: ycsb fill|fill-shuffled DATABASE KEYS
 *        ycsb b|c|get-scan DATABASE KEYS WARM_UP OPERATIONS
 *
 * YCSB's mixes on LevelDB, over keys whose popularity is Zipf's with an exponent of 0.99, and
 * unrelated to their order. Each run makes the same operations. For each that follows the warm-up,
 * and is no scan, it prints how long it took and when it ended, in microseconds.
 */
#include <leveldb/c.h>
#include <math.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/clock.h"
#include "lib/units.h"
#include "sim/random.h"
#include "tests/programs/run_threads.h"

#define KEY_BYTES 16
#define VALUE_BYTES 200
#define SKEW 0.99
#define SCAN_KEYS 10000
#define TABLE_BYTES (2 << 20)
/*
 * The defaults would hold every table's index, and the hottest blocks, as they do not for a
 * database of 100 GiB. LevelDB takes no fewer files than this.
 */
#define OPEN_FILES 74
#define BLOCK_CACHE_BYTES (256 << 10)

/* LevelDB maps its tables unless this forbids it. Only the static library has it. */
void limit_mapped_tables(int count) __asm__(
	"_ZN7leveldb18EnvPosixTestHelper20SetReadOnlyMMapLimitEi");

static const struct mix {
	const char *name;
	long threads, update_percent, gets_per_scan;
} mixes[] = {
	{ "b", .threads = 8, .update_percent = 5 },
	{ "c", .threads = 8 },
	{ "get-scan", .threads = 3, .gets_per_scan = 2000 },
	{ 0 },
};

struct timing {
	uint64_t start_ns, end_ns;
};

static const struct mix *mix;
static leveldb_t *database;
static leveldb_readoptions_t *reading;
static leveldb_writeoptions_t *writing;
static long keys, warm_up, total, begun;
static struct timing *timings;
static sem_t scans_due;

static void check(const char *error)
{
	if (error)
		errx(1, "%s", error);
}

static long number(const char *text)
{
	uint64_t value;

	if (!parse_count(text, &value) || !value || value > INT32_MAX)
		errx(2, "'%s' is no number from 1 to %d", text, INT32_MAX);
	return (long)value;
}

static double weight_up_to(double rank)
{
	return pow(rank, 1 - SKEW) / (1 - SKEW);
}

/* By rejection-inversion (Hörmann and Derflinger, 1996), which needs no table. */
static uint64_t popular_key(uint64_t *random)
{
	double low = weight_up_to(1.5) - 1, high = weight_up_to((double)keys + 0.5), point, rank;

	do {
		point = low + (high - low) * (double)(random_next(random) >> 11) / 0x1p53;
		rank = round(pow(point * (1 - SKEW), 1 / (1 - SKEW)));
	} while (point < weight_up_to(rank + 0.5) - pow(rank, -SKEW));
	return random_mix((uint64_t)rank) % (uint64_t)keys;
}

static const char *spell(uint64_t key)
{
	static __thread char text[32];

	snprintf(text, sizeof(text), "%0*llu", KEY_BYTES, (unsigned long long)key);
	return text;
}

/* A value starts with its key, so that a get can tell a wrong one. */
static void put(uint64_t key, uint64_t *random)
{
	uint64_t value[VALUE_BYTES / sizeof(uint64_t)] = { key };
	char *error = NULL;

	for (size_t i = 1; i < VALUE_BYTES / sizeof(uint64_t); i++)
		value[i] = random_next(random);
	leveldb_put(database, writing, spell(key), KEY_BYTES, (char *)value, VALUE_BYTES, &error);
	check(error);
}

static void get(uint64_t key)
{
	char *error = NULL;
	size_t size;
	char *value = leveldb_get(database, reading, spell(key), KEY_BYTES, &size, &error);

	check(error);
	if (!value || size != VALUE_BYTES || memcmp(value, &key, sizeof(key)) != 0)
		errx(1, "the key %s has %s value", spell(key), value ? "a wrong" : "no");
	leveldb_free(value);
}

static void scan(uint64_t first)
{
	leveldb_iterator_t *cursor = leveldb_create_iterator(database, reading);
	char *error = NULL;

	leveldb_iter_seek(cursor, spell(first), KEY_BYTES);
	for (long left = SCAN_KEYS; left && leveldb_iter_valid(cursor); left--)
		leveldb_iter_next(cursor);
	leveldb_iter_get_error(cursor, &error);
	check(error);
	leveldb_iter_destroy(cursor);
}

static void *make_scans(void *unused)
{
	uint64_t random = UINT64_MAX;

	for (long left = mix->gets_per_scan ? total / mix->gets_per_scan : 0; left; left--) {
		sem_wait(&scans_due);
		scan(popular_key(&random));
	}
	return unused;
}

static void *make_requests(void *unused)
{
	long turn;

	while ((turn = __atomic_fetch_add(&begun, 1, __ATOMIC_RELAXED)) < total) {
		/* From the turn, so that it does not matter which thread takes it. */
		uint64_t random = random_mix(turn);
		uint64_t key = popular_key(&random), start_ns = monotonic_ns();

		if (mix->gets_per_scan && turn % mix->gets_per_scan == 0)
			sem_post(&scans_due);
		if (random_below(&random, 100) < mix->update_percent)
			put(key, &random);
		else
			get(key);
		if (turn >= warm_up)
			timings[turn - warm_up] = (struct timing){ start_ns, monotonic_ns() };
	}
	return unused;
}

static void run_mix(long operations)
{
	pthread_t scanner;

	total = warm_up + operations;
	timings = xcalloc(operations, sizeof(*timings));
	sem_init(&scans_due, 0, 0);
	if (pthread_create(&scanner, NULL, make_scans, NULL))
		errx(1, "cannot start a thread");
	run_threads(mix->threads, make_requests);
	pthread_join(scanner, NULL);
	for (const struct timing *timing = timings; timing < timings + operations; timing++)
		printf("%llu %llu\n", (timing->end_ns - timing->start_ns) / 1000ULL,
		       timing->end_ns / 1000ULL);
}

/*
 * In order, one table covers each key. Shuffled, levels overlap: a get looks in each, and enough
 * gets start a compaction.
 */
static void fill(bool shuffled)
{
	uint32_t *order = xcalloc(keys, sizeof(*order));
	uint64_t random = 1;

	for (long key = 0; key < keys; key++) {
		uint64_t place = shuffled ? random_below(&random, key + 1) : (uint64_t)key;

		order[key] = order[place];
		order[place] = key;
	}
	for (long i = 0; i < keys; i++)
		put(order[i], &random);
	free(order);
	/* No table is in this range, so it only turns the log into one. */
	leveldb_compact_range(database, "~", 1, "~", 1);
}

static void open_database(const char *folder, bool create)
{
	leveldb_options_t *options;
	char *error = NULL;

	limit_mapped_tables(0);
	options = leveldb_options_create();
	leveldb_options_set_create_if_missing(options, create);
	leveldb_options_set_error_if_exists(options, create);
	leveldb_options_set_compression(options, leveldb_no_compression);
	leveldb_options_set_max_open_files(options, OPEN_FILES);
	leveldb_options_set_cache(options, leveldb_cache_create_lru(BLOCK_CACHE_BYTES));
	if (create)
		leveldb_options_set_write_buffer_size(options, TABLE_BYTES);
	database = leveldb_open(options, folder, &error);
	check(error);
	leveldb_options_destroy(options);
	reading = leveldb_readoptions_create();
	writing = leveldb_writeoptions_create();
}

int main(int argc, char **argv)
{
	bool shuffled = argc == 4 && !strcmp(argv[1], "fill-shuffled");
	bool filling = shuffled || (argc == 4 && !strcmp(argv[1], "fill"));

	for (mix = mixes; argc == 6 && mix->name && strcmp(argv[1], mix->name) != 0;)
		mix++;
	if (!filling && (argc != 6 || !mix->name))
		errx(2, "usage: ycsb fill|fill-shuffled DATABASE KEYS\n"
			"       ycsb b|c|get-scan DATABASE KEYS WARM_UP OPERATIONS");
	keys = number(argv[3]);
	open_database(argv[2], filling);
	if (filling) {
		fill(shuffled);
	} else {
		warm_up = number(argv[4]);
		run_mix(number(argv[5]));
	}
	leveldb_close(database);
	if (fclose(stdout))
		err(1, "cannot print the times");
	return 0;
}
