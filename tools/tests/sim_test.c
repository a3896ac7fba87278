// SPDX-License-Identifier: BSD-3-Clause
/* The simulator's policies and detectors, on seeded synthetic traces. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#include "lib/alloc.h"
#include "lib/bps.h"
#include "lib/recency.h"
#include "sim/dear_detector.h"
#include "sim/pcc_detector.h"
#include "sim/random.h"
#include "sim/simulation.h"
#include "support/naive_caches.h"

#define SEEDS 24
#define LENGTH 9000 /* more than a batch */
#define STREAMS 5

enum shape { LOOP, SEQUENTIAL, CLUSTERED, TO_AND_FRO, RANDOM, SKEWED, SHAPES };

struct stream {
	enum shape shape;
	uint32_t first, pages, step;
	uint64_t random;
	uint32_t stack[NAIVE_PAGES]; /* newest first, as offsets from their own place */
};

static double uniform(uint64_t *random)
{
	return (double)(random_next(random) >> 11) / 0x1p53;
}

/* Returns to recent pages more often than to old ones. */
static uint32_t next_clustered(struct stream *stream)
{
	uint32_t depth =
		(uint32_t)(-log(1 - uniform(&stream->random)) * stream->pages / 3) % stream->pages;
	uint32_t page;

	page = stream->stack[depth] + depth;
	for (uint32_t i = depth; i; i--)
		stream->stack[i] = stream->stack[i - 1] - 1;
	stream->stack[0] = page;
	return page;
}

static uint32_t next_page(struct stream *stream)
{
	switch (stream->shape) {
	case LOOP:
		return stream->first + stream->step++ % stream->pages;
	case SEQUENTIAL:
		return stream->first + stream->step++;
	case CLUSTERED:
		return stream->first + next_clustered(stream);
	case TO_AND_FRO:
		return stream->first +
		       abs((int)(stream->step++ % (2 * stream->pages) - stream->pages));
	case RANDOM:
		return stream->first + random_below(&stream->random, stream->pages);
	default:
		return stream->first + (uint32_t)(pow(uniform(&stream->random), 3) * stream->pages);
	}
}

static void add(struct workload_builder *builder, uint64_t page, uint32_t context, bool write)
{
	struct request request = {
		.page = page, .pages = 1, .context = context + 1, .pid = context / 2, .write = write
	};

	assert_int_equal(workload_add(builder, &request, 1), 0);
}

/* Streams of any shape, which overlap and take turns in bursts. */
static struct workload *mixture(uint64_t seed, size_t length)
{
	struct stream *streams = xcalloc(STREAMS, sizeof(*streams));
	struct workload_builder *builder = workload_begin();
	uint32_t count = 1 + seed % STREAMS, current = 0;
	uint32_t burst = 1 + random_below(&seed, 200);

	for (uint32_t i = 0; i < count; i++) {
		streams[i].shape = random_below(&seed, SHAPES);
		streams[i].first = random_below(&seed, 200);
		streams[i].pages = 1 + random_below(&seed, 300);
		streams[i].random = random_next(&seed);
	}
	for (size_t i = 0; i < length; i++) {
		if (!random_below(&seed, burst))
			current = random_below(&seed, count);
		add(builder, next_page(&streams[current]) % NAIVE_PAGES, current, current == 3);
	}
	free(streams);
	return workload_finish(builder, true);
}

static void note_page(void *pages, const struct sim_access *access)
{
	((uint32_t *)pages)[access->position] = access->page;
}

struct replay {
	const struct sim_policy *policy;
	void *cache;
	bool *hits;
	uint64_t misses;
};

static void replay_one(void *state, const struct sim_access *access)
{
	struct replay *replay = state;
	bool hit = replay->policy->access(replay->cache, access);

	if (replay->hits)
		replay->hits[access->position] = hit;
	replay->misses += !hit;
}

/* Returns the misses. @hits may be NULL. */
static uint64_t replay(const char *name, struct sim_setup setup, uint32_t size, bool *hits)
{
	const struct sim_policy *policy = sim_policy_named(name);
	void *shared = policy->prepare ? policy->prepare(&setup) : NULL;
	struct replay state = { .policy = policy, .hits = hits };

	setup.shared = shared;
	setup.cache_pages = size;
	state.cache = policy->create(&setup);
	assert_int_equal(workload_each(setup.workload, replay_one, &state), 0);
	policy->destroy(state.cache);
	if (shared)
		policy->release(shared);
	return state.misses;
}

/* Patterns at random: wrong ones must not break a property either. */
static void guess_patterns(struct bps *bps, uint64_t seed)
{
	static const enum amp_pattern patterns[] = { AMP_PATTERN_LOOP, AMP_PATTERN_ONESHOT,
						     AMP_PATTERN_DEFAULT };

	for (uint64_t context = 1; context <= STREAMS; context++) {
		bps_add(bps, context)->pattern = patterns[random_below(&seed, 3)];
		bps_add(bps, context)->pages = random_below(&seed, 300);
	}
}

typedef void check_function(const struct sim_setup *setup, const uint32_t *pages, uint32_t size);

static void for_each_case(check_function *check)
{
	static uint32_t pages[LENGTH];

	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		const uint32_t sizes[] = { 1, 2, 3 + seed, 30 + 11 * seed };
		struct workload *workload = mixture(seed, LENGTH);
		struct bps bps = { 0 };
		struct sim_setup setup = { .workload = workload, .patterns = &bps, .seed = seed };

		guess_patterns(&bps, seed);
		workload_each(workload, note_page, pages);
		for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
			check(&setup, pages, sizes[i]);
		bps_free(&bps);
		workload_free(workload);
	}
}

/* Asks the policy nothing: a hit shows that its page was cached ever since its last use. */
static int most_pages_held(const uint32_t *pages, const bool *hits)
{
	size_t last_use[NAIVE_PAGES] = { 0 };
	int change[LENGTH + 1] = { 0 }, held = 0, most = 0;

	for (size_t i = 0; i < LENGTH; i++) {
		assert_true(last_use[pages[i]] || !hits[i]);
		change[hits[i] ? last_use[pages[i]] : i]++;
		change[i + 1]--;
		last_use[pages[i]] = i + 1;
	}
	for (size_t i = 0; i < LENGTH; i++) {
		held += change[i];
		most = max(most, held);
	}
	return most;
}

static void check_bounds(const struct sim_setup *setup, const uint32_t *pages, uint32_t size)
{
	uint64_t fewest = replay("opt", *setup, size, NULL);
	static bool hits[LENGTH];

	for (size_t i = 0; sim_policies[i]; i++) {
		const char *name = sim_policies[i]->name;

		if (replay(name, *setup, size, hits) < fewest)
			fail_msg("%s beats OPT: seed %lu, size %u", name, setup->seed, size);
		if (most_pages_held(pages, hits) > (int)size)
			fail_msg("%s holds too much: seed %lu, size %u", name, setup->seed, size);
		assert_int_equal(replay(name, *setup, setup->workload->pages, NULL),
				 setup->workload->pages);
	}
}

static void nothing_beats_opt_or_exceeds_its_size(void **state)
{
	(void)state;
	for_each_case(check_bounds);
}

static void check_naive(const struct sim_setup *setup, const uint32_t *pages, uint32_t size)
{
	static bool hits[LENGTH], expected[LENGTH];

	for (const struct naive_policy *naive = naive_policies; naive->name; naive++) {
		naive->run(pages, LENGTH, size, expected);
		replay(naive->name, *setup, size, hits);
		if (memcmp(hits, expected, sizeof(hits)) != 0)
			fail_msg("%s differs: seed %lu, size %u", naive->name, setup->seed, size);
	}
}

static void each_matches_its_naive_version(void **state)
{
	(void)state;
	for_each_case(check_naive);
}

static void check_more_room(const struct sim_setup *setup, const uint32_t *pages, uint32_t size)
{
	(void)pages;
	assert_true(replay("lru", *setup, size + 1, NULL) <= replay("lru", *setup, size, NULL));
	assert_true(replay("opt", *setup, size + 1, NULL) <= replay("opt", *setup, size, NULL));
}

static void lru_and_opt_never_get_worse_with_more_room(void **state)
{
	(void)state;
	for_each_case(check_more_room);
}

static void check_one_context(const struct sim_setup *setup, const uint32_t *pages, uint32_t size)
{
	struct bps bps = { 0 };
	struct sim_setup plain = { .workload = setup->workload, .patterns = &bps };

	(void)pages;
	assert_int_equal(replay("ampc", plain, size, NULL), replay("arc", plain, size, NULL));
	bps_add(&bps, 1)->pattern = AMP_PATTERN_LOOP;
	if (setup->workload->contexts == 1)
		assert_int_equal(replay("ampc", plain, size, NULL),
				 replay("mru", plain, size, NULL));
	bps_free(&bps);
}

static void amp_is_arc_without_loops_and_mru_with_only_one(void **state)
{
	(void)state;
	for_each_case(check_one_context);
}

/* Long enough to spill to the temporary file, and for LRU to squeeze its slots often. */
static void threads_sizes_and_contexts_add_up(void **state)
{
	static const uint64_t sizes[] = { 200, 7, 100000, 50, 7 };
	const struct sim_policy *policies[] = { sim_policy_named("lru"), sim_policy_named("amp"),
						sim_policy_named("opt") };
	struct workload *workload = mixture(4, 300000);
	struct simulation simulation = {
		.workload = workload,
		.policies = policies,
		.policy_count = ARRAY_SIZE(policies),
		.sizes = sizes,
		.size_count = ARRAY_SIZE(sizes),
		.seed = 9,
		.threads = 3,
		.by_context = true,
	};
	struct sim_setup setup = { .workload = workload, .seed = 9 };
	uint64_t accesses = 0;

	(void)state;
	assert_int_equal(simulation_run(&simulation), 0);
	for (size_t policy = 0; policy < ARRAY_SIZE(policies); policy++)
		for (size_t size = 0; size < ARRAY_SIZE(sizes); size++)
			assert_int_equal(simulation_misses(&simulation, policy, size),
					 replay(policies[policy]->name, setup,
						min_t(uint64_t, sizes[size], workload->pages),
						NULL));
	for (uint32_t context = 0; context < workload->contexts; context++)
		accesses += simulation.context_accesses[context];
	assert_int_equal(accesses, workload->accesses);
	simulation_free_results(&simulation);
	workload_free(workload);
}

static struct workload *pure(enum shape shape, uint32_t pages, uint64_t seed)
{
	struct stream stream = { .shape = shape, .pages = pages, .random = seed };
	struct workload_builder *builder = workload_begin();

	for (size_t i = 0; i < 40000; i++)
		add(builder, next_page(&stream), 0, false);
	return workload_finish(builder, true);
}

struct detectors {
	struct recency amp;
	struct pcc_detector pcc;
	struct dear_detector *dear;
	unsigned int dear_votes[DEAR_PROBABILISTIC + 1];
};

static void observe(void *state, const struct sim_access *access)
{
	struct detectors *detectors = state;

	recency_access(&detectors->amp, access->page);
	pcc_observe(&detectors->pcc, access);
	dear_observe(detectors->dear, access);
	detectors->dear_votes[dear_pattern(detectors->dear, 0)]++;
}

/* PCC counts any reuse as looping, which is the weakness that AMP's recency mends. */
static void detectors_follow_their_rules(void **state)
{
	static const struct {
		enum shape shape;
		uint32_t pages;
		enum amp_pattern amp;
		enum pcc_pattern pcc;
		enum dear_pattern dear;
		unsigned int dear_percent; /* of the time; chance often spoils five rising means */
	} cases[] = {
		{ LOOP, 300, AMP_PATTERN_LOOP, PCC_LOOP, DEAR_LOOP, 90 },
		{ LOOP, 3000, AMP_PATTERN_LOOP, PCC_LOOP, DEAR_LOOP, 90 },
		{ SEQUENTIAL, 0, AMP_PATTERN_ONESHOT, PCC_SEQUENTIAL, DEAR_SEQUENTIAL, 90 },
		{ CLUSTERED, 200, AMP_PATTERN_DEFAULT, PCC_LOOP, DEAR_CLUSTERED, 30 },
		{ TO_AND_FRO, DEAR_PERIOD, AMP_PATTERN_DEFAULT, PCC_LOOP, DEAR_CLUSTERED, 90 },
		{ RANDOM, 200, AMP_PATTERN_DEFAULT, PCC_LOOP, DEAR_OTHER, 90 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct workload *workload = pure(cases[i].shape, cases[i].pages, i);
		struct detectors detectors = { .dear = dear_detector_new(workload) };

		pcc_detector_init(&detectors.pcc, workload);
		workload_each(workload, observe, &detectors);
		assert_int_equal(recency_pattern(&detectors.amp), cases[i].amp);
		assert_int_equal(pcc_pattern(&detectors.pcc, 0), cases[i].pcc);
		if (detectors.dear_votes[cases[i].dear] <
		    workload->accesses / 100 * cases[i].dear_percent)
			fail_msg("DEAR: case %zu is right for %u accesses", i,
				 detectors.dear_votes[cases[i].dear]);
		if (cases[i].shape == LOOP)
			assert_true(detectors.pcc.contexts[0].period == cases[i].pages);
		recency_free(&detectors.amp);
		pcc_detector_destroy(&detectors.pcc);
		dear_detector_free(detectors.dear);
		workload_free(workload);
	}
}

static void pcc_waits_for_its_threshold(void **state)
{
	struct workload *workload = pure(SEQUENTIAL, 0, 0);
	struct pcc_detector detector;

	(void)state;
	pcc_detector_init(&detector, workload);
	for (uint32_t page = 0; page < PCC_SEQUENTIAL_THRESHOLD; page++) {
		assert_int_equal(pcc_pattern(&detector, 0), PCC_OTHER);
		pcc_observe(&detector, &(struct sim_access){ .position = page, .page = page });
	}
	assert_int_equal(pcc_pattern(&detector, 0), PCC_SEQUENTIAL);
	pcc_detector_destroy(&detector);
	workload_free(workload);
}

/* With frequencies that differ little, recency says little and frequency decides. */
static void dear_finds_probabilistic_streams(void **state)
{
	struct workload_builder *builder = workload_begin();
	struct detectors detectors = { 0 };
	struct workload *workload;
	uint64_t random = 1;

	(void)state;
	for (size_t i = 0; i < 100000; i++)
		add(builder, (uint64_t)(pow(uniform(&random), 4) * 150), 0, false);
	workload = workload_finish(builder, false);
	detectors.dear = dear_detector_new(workload);
	pcc_detector_init(&detectors.pcc, workload);
	workload_each(workload, observe, &detectors);
	assert_true(detectors.dear_votes[DEAR_PROBABILISTIC] > workload->accesses / 10);
	assert_int_equal(detectors.dear_votes[DEAR_LOOP], 0);
	recency_free(&detectors.amp);
	pcc_detector_destroy(&detectors.pcc);
	dear_detector_free(detectors.dear);
	workload_free(workload);
}

/* A loop that does not fit, beside hot pages that do: only partitions serve both. */
static void partitions_come_near_opt_on_a_loop_beside_hot_pages(void **state)
{
	static const char *const names[] = { "amp", "ampc" };
	struct workload_builder *builder = workload_begin();
	struct bps bps = { 0 };
	struct sim_setup setup = { .patterns = &bps, .seed = 1 };
	uint64_t random = 1, fewest;

	(void)state;
	for (uint64_t i = 0; i < 50000; i++) {
		add(builder, 1000 + i % 1000, 0, false);
		add(builder, random_below(&random, 100), 2, false);
	}
	setup.workload = workload_finish(builder, false);
	bps_add(&bps, 1)->pattern = AMP_PATTERN_LOOP;
	fewest = replay("opt", setup, 700, NULL);
	assert_true(replay("lru", setup, 700, NULL) > 2 * fewest);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_in_range(replay(names[i], setup, 700, NULL), fewest, fewest * 11 / 10);
	bps_free(&bps);
	workload_free((struct workload *)setup.workload);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_beats_opt_or_exceeds_its_size),
		cmocka_unit_test(each_matches_its_naive_version),
		cmocka_unit_test(lru_and_opt_never_get_worse_with_more_room),
		cmocka_unit_test(amp_is_arc_without_loops_and_mru_with_only_one),
		cmocka_unit_test(threads_sizes_and_contexts_add_up),
		cmocka_unit_test(detectors_follow_their_rules),
		cmocka_unit_test(pcc_waits_for_its_threshold),
		cmocka_unit_test(dear_finds_probabilistic_streams),
		cmocka_unit_test(partitions_come_near_opt_on_a_loop_beside_hot_pages),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
