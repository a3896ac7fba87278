// SPDX-License-Identifier: BSD-3-Clause
/* The analysis behind amp spill. */
#include "tests/support/recording.h"

#include "analysis/dirty_bytes.h"
#include "analysis/spill.h"
#include "lib/kernel_compat.h"

#define PAGE ((uint64_t)TRACE_PAGE_SIZE)
#define MS 1000000ULL
#define MODEL_FILES 3
#define MODEL_PAGES 12

static uint64_t random_below(uint64_t bound)
{
	static uint64_t state;

	return hash_u64(++state) % bound;
}

static void write_bytes(uint32_t file, uint64_t offset, uint64_t bytes)
{
	recording_add((struct trace_event){ .kind = TRACE_WRITE,
					    .context = file + 1,
					    .file = file,
					    .offset = offset,
					    .bytes = bytes });
}

static void add_pages(enum trace_kind kind, uint32_t file, uint64_t page, uint64_t pages,
		      uint32_t cause)
{
	recording_add((struct trace_event){ .kind = kind,
					    .file = file,
					    .offset = page * PAGE,
					    .bytes = pages * PAGE,
					    .cause = cause });
}

static struct spill *analyse(void)
{
	struct trace *trace = recording_finish();
	struct spill *spill = spill_analyse(trace);

	assert_non_null(spill);
	trace_close(trace);
	return spill;
}

static void overwrites_are_absorbed_and_appends_are_not(void **state)
{
	const struct spill_account *rewritten, *log;
	struct spill *spill;

	(void)state;
	recording_start();
	for (int i = 0; i < 5; i++)
		write_bytes(0, 0, 10 * PAGE);
	for (uint64_t i = 0; i < 100; i++)
		write_bytes(1, i * 100, 100);
	recording_wait(30 * MS);
	add_pages(TRACE_WRITEBACK, 0, 0, 4, AMP_WRITEBACK_FSYNC);
	add_pages(TRACE_WRITEBACK, 0, 4, 6, AMP_WRITEBACK_FSYNC);
	add_pages(TRACE_WRITEBACK, 1, 0, 2, AMP_WRITEBACK_PERIODIC);
	spill = analyse();

	rewritten = &spill->files.accounts[0];
	assert_string_equal(rewritten->path, "/f0");
	assert_int_equal(rewritten->written_bytes, 50 * PAGE);
	assert_int_equal(rewritten->overwritten_bytes, 40 * PAGE);
	assert_int_equal(rewritten->absorbed_ops, 4);
	assert_int_equal(rewritten->disk_bytes_by_cause[AMP_WRITEBACK_FSYNC], 10 * PAGE);
	assert_int_equal(rewritten->disk_ops, 1);
	assert_int_equal(rewritten->longest_delay_ns, 30 * MS);
	log = &spill->contexts.accounts[1];
	assert_int_equal(log->context, 2);
	assert_int_equal(log->written_ops, 100);
	assert_int_equal(spill_absorbed(log), 0);
	assert_int_equal(log->disk_bytes, 2 * PAGE);
	assert_int_equal(log->pending_bytes, 10000 - 2 * PAGE);
	assert_int_equal(spill->peak_dirty_bytes, 13 * PAGE);
	assert_false(spill->overflowed);
	assert_int_equal(replay_enough(spill->replay), 10);
	spill_free(spill);
}

static void deletion_absorbs_what_is_still_dirty(void **state)
{
	struct spill *spill;

	(void)state;
	recording_start();
	for (uint64_t page = 0; page < 100; page++) {
		write_bytes(0, page * PAGE, PAGE);
		recording_wait(10 * MS);
	}
	add_pages(TRACE_WRITEBACK, 0, 0, 30, AMP_WRITEBACK_BACKGROUND);
	add_pages(TRACE_DISCARD, 0, 0, AMP_MAX_EVENT_BYTES / PAGE, 0);
	write_bytes(7, 0, 5);
	add_pages(TRACE_DISCARD, 7, 0, 1, 0);
	spill = analyse();

	assert_int_equal(spill->files.count, 1);
	assert_int_equal(spill->total.deleted_bytes, 70 * PAGE + 5);
	assert_int_equal(spill->total.absorbed_ops, 71);
	assert_int_equal(spill->total.pending_bytes, 0);
	assert_true(spill->overflowed);
	assert_int_equal(spill->overflow.dirty_bytes, 100 * PAGE);
	assert_int_equal(spill->overflow_ns, 1000 * MS);
	assert_int_equal(spill->moments[spill->moment_count - 1].disk_bytes, 30 * PAGE);
	assert_int_equal(spill->moments[500 * MS / spill->moment_ns].dirty_bytes, 51 * PAGE);
	assert_int_equal(replay_at(spill->replay, 70).disk, 30);
	assert_int_equal(replay_enough(spill->replay), 100);
	spill_free(spill);
}

static void stores_and_earlier_writes_are_told_apart(void **state)
{
	const struct spill_account *mapped;
	struct spill *spill;

	(void)state;
	recording_start();
	recording_add(
		(struct trace_event){ .kind = TRACE_FAULT, .context = 9, .file = 3, .bytes = 1 });
	recording_add((struct trace_event){ .kind = TRACE_FAULT, .context = 5, .bytes = 1 });
	add_pages(TRACE_DIRTY, 0, 0, 1, 0);
	add_pages(TRACE_DIRTY, 0, 1 << 20, 1, 0);
	write_bytes(1, 0, 10);
	add_pages(TRACE_DIRTY, 1, 0, 1, 0);
	add_pages(TRACE_WRITEBACK, 2, 0, 3, 99);
	spill = analyse();

	assert_int_equal(spill->files.count, 3);
	assert_int_equal(spill->total.written_bytes, 2 * PAGE + 10);
	assert_int_equal(spill->earlier_bytes, 3 * PAGE);
	assert_int_equal(spill->total.disk_bytes_by_cause[AMP_WRITEBACK_OTHER], 3 * PAGE);
	mapped = &spill->contexts.accounts[0];
	assert_int_equal(mapped->context, 5);
	assert_int_equal(mapped->regions[0].written_bytes, PAGE);
	assert_int_equal(mapped->regions[(PAGE << 20) >> mapped->region_shift].written_bytes, PAGE);
	spill_free(spill);
}

static void the_rest_of_a_large_folio_stays_off_the_disk(void **state)
{
	struct spill *spill;

	(void)state;
	recording_start();
	for (uint64_t page = 0; page < 3; page++) {
		write_bytes(0, page * PAGE, PAGE);
		add_pages(TRACE_DIRTY, 0, 0, 16, 0);
		add_pages(TRACE_WRITEBACK, 0, 0, 16, AMP_WRITEBACK_FSYNC);
		recording_wait(MS);
	}
	spill = analyse();

	assert_int_equal(spill->peak_dirty_bytes, 16 * PAGE);
	assert_int_equal(spill->total.disk_bytes, 3 * PAGE);
	assert_int_equal(spill->total.disk_ops, 3);
	spill_free(spill);
}

static void scattered_bytes_are_counted_exactly(void **state)
{
	(void)state;
	for (int round = 0; round < 200; round++) {
		struct dirty_bytes dirty = { 0 };
		bool marked[TRACE_PAGE_SIZE] = { 0 };

		for (int i = 0; i < 30; i++) {
			unsigned int start = random_below(PAGE), again = 0;
			unsigned int end = min(start + 1 + random_below(20 * round + 1), PAGE);

			for (unsigned int byte = start; byte < end; byte++) {
				again += marked[byte];
				marked[byte] = true;
			}
			assert_int_equal(dirty_bytes_add(&dirty, start, end), again);
		}
		dirty_bytes_clear(&dirty);
	}
}

/* A write cache of one size, the slow way. */
struct model {
	uint64_t written_at[MODEL_FILES * MODEL_PAGES];
	uint64_t count;
	struct replay_outcome outcome;
};

static void model_remove(struct model *model, size_t first, size_t count, bool to_disk)
{
	for (size_t page = first; page < first + count; page++) {
		model->count -= !!model->written_at[page];
		model->outcome.disk += model->written_at[page] && to_disk;
		model->written_at[page] = 0;
	}
}

static void model_write(struct model *model, size_t size, size_t page, uint64_t time)
{
	model->count += !model->written_at[page];
	model->written_at[page] = time;
	if (model->count <= size)
		return;
	for (size_t other = 0; other < ARRAY_SIZE(model->written_at); other++)
		if (model->written_at[other] && model->written_at[other] < model->written_at[page])
			page = other;
	model_remove(model, page, 1, true);
	model->outcome.overflow++;
}

static void one_replay_equals_a_cache_of_each_size(void **state)
{
	static struct model models[MODEL_FILES * MODEL_PAGES + 2];
	struct replay *replay = replay_new();

	(void)state;
	for (uint64_t time = 1; time < 20000; time++) {
		uint64_t file = random_below(MODEL_FILES), page = random_below(MODEL_PAGES);
		uint64_t pages = 1 + random_below(MODEL_PAGES - page), action = random_below(100);
		size_t first = file * MODEL_PAGES;

		if (action == 0)
			replay_sync(replay, file);
		else if (action < 8)
			replay_delete(replay, file, page, pages);
		else
			replay_write(replay, file, page);
		for (size_t size = 0; size < ARRAY_SIZE(models); size++) {
			if (action == 0)
				model_remove(&models[size], first, MODEL_PAGES, true);
			else if (action < 8)
				model_remove(&models[size], first + page, pages, false);
			else
				model_write(&models[size], size, first + page, time);
		}
	}
	replay_finish(replay);
	for (size_t size = 0; size < ARRAY_SIZE(models); size++) {
		model_remove(&models[size], 0, ARRAY_SIZE(models->written_at), true);
		assert_int_equal(replay_at(replay, size).disk, models[size].outcome.disk);
		assert_int_equal(replay_at(replay, size).overflow, models[size].outcome.overflow);
		assert_int_equal(size >= replay_peak(replay), !models[size].outcome.overflow);
	}
	replay_free(replay);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(overwrites_are_absorbed_and_appends_are_not),
		cmocka_unit_test(deletion_absorbs_what_is_still_dirty),
		cmocka_unit_test(stores_and_earlier_writes_are_told_apart),
		cmocka_unit_test(the_rest_of_a_large_folio_stays_off_the_disk),
		cmocka_unit_test(scattered_bytes_are_counted_exactly),
		cmocka_unit_test(one_replay_equals_a_cache_of_each_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
