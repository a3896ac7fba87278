// SPDX-License-Identifier: BSD-3-Clause
/* Follows each dirty page from its first write until it is written back or deleted. */
#include "analysis/spill.h"

#include "analysis/dirty_bytes.h"
#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/sort.h"

#define FIRST_REGION_SHIFT 16
#define FIRST_MOMENT_NS 1000000
/* The block layer's default limit, 1280 KiB. */
#define REQUEST_PAGES 320
/* The series of sizes starts at about this share of the largest. */
#define SMALLEST_SIZE_SHARE 256

/* The total, the path's and the context's. */
#define FOR_EACH_ACCOUNT(account, analysis, file, context)                                       \
	for (struct spill_account * list[] = { &(analysis)->spill->total,                        \
					       &(analysis)->spill->files.accounts[(file)->path], \
					       &(analysis)->spill->contexts.accounts[context],   \
					       NULL },                                           \
				    **next = list, *(account);                                   \
	     ((account) = *next++);)

struct dirty_page {
	struct dirty_bytes bytes;
	uint64_t dirtied_ns;
	uint32_t context; /* its account */
	uint32_t calls; /* that began here and added data; while free, the next free page plus 1 */
};

struct request {
	uint64_t first_page, pages, time_ns;
};

struct file {
	struct map pages; /* to places in the pool */
	bool known;
	uint32_t path; /* its account */
	uint64_t last_fault_context;
	struct request request; /* the latest */
};

struct analysis {
	struct spill *spill;
	const struct trace *trace;
	struct map context_numbers;
	struct file *files;
	size_t file_capacity;
	struct dirty_page *pool;
	size_t pool_count, pool_capacity;
	uint32_t first_free; /* plus 1 */
	uint64_t dirty_bytes;
	struct file *file; /* of the event at hand */
};

static uint32_t context_account(struct analysis *analysis, uint64_t context)
{
	struct spill_accounts *contexts = &analysis->spill->contexts;
	size_t number = map_number(&analysis->context_numbers, context);

	if (number == contexts->count)
		ARRAY_APPEND(contexts->accounts, contexts->count, contexts->capacity)->context =
			context;
	return number;
}

static struct file *find_file(struct analysis *analysis, uint32_t number)
{
	struct spill *spill = analysis->spill;
	struct file *file;

	analysis->files =
		xgrow(analysis->files, &analysis->file_capacity, (size_t)number + 1, sizeof(*file));
	file = &analysis->files[number];
	if (!file->known) {
		file->known = true;
		file->path = path_number(&spill->paths, analysis->trace, number);
		if (file->path == spill->files.count)
			ARRAY_APPEND(spill->files.accounts, spill->files.count,
				     spill->files.capacity)
				->path = spill->paths.pool.strings[file->path];
	}
	return file;
}

static void merge_regions(struct spill_account *account)
{
	for (unsigned int i = 1; i < account->region_count; i++) {
		struct spill_region region = account->regions[i];

		account->regions[i] = (struct spill_region){ 0 };
		account->regions[i / 2].written_bytes += region.written_bytes;
		account->regions[i / 2].disk_bytes += region.disk_bytes;
	}
	account->region_count = (account->region_count + 1) / 2;
	account->region_shift++;
}

static struct spill_region *region_of(struct spill_account *account, uint64_t page)
{
	uint64_t offset = page * TRACE_PAGE_SIZE, index;

	if (!account->region_shift)
		account->region_shift = FIRST_REGION_SHIFT;
	while ((index = offset >> account->region_shift) >= SPILL_REGIONS)
		merge_regions(account);
	if (index >= account->region_count) {
		account->regions =
			xreallocarray(account->regions, index + 1, sizeof(*account->regions));
		while (account->region_count <= index)
			account->regions[account->region_count++] = (struct spill_region){ 0 };
	}
	return &account->regions[index];
}

static struct dirty_page *make_dirty(struct analysis *analysis, uint64_t page, uint32_t context,
				     uint64_t time_ns)
{
	bool added;
	uint64_t *place = map_insert(&analysis->file->pages, page, &added);

	if (!added)
		return &analysis->pool[*place];
	if (analysis->first_free) {
		*place = analysis->first_free - 1;
		analysis->first_free = analysis->pool[*place].calls;
	} else {
		*place = analysis->pool_count;
		(void)ARRAY_APPEND(analysis->pool, analysis->pool_count, analysis->pool_capacity);
	}
	analysis->dirty_bytes += TRACE_PAGE_SIZE;
	analysis->pool[*place] = (struct dirty_page){ .dirtied_ns = time_ns, .context = context };
	return &analysis->pool[*place];
}

static void make_clean(struct analysis *analysis, uint64_t place)
{
	dirty_bytes_clear(&analysis->pool[place].bytes);
	analysis->pool[place].calls = analysis->first_free;
	analysis->first_free = place + 1;
	analysis->dirty_bytes -= TRACE_PAGE_SIZE;
}

/* Returns how many of the bytes were new. */
static unsigned int write_page(struct analysis *analysis, const struct trace_event *event,
			       uint64_t page, uint32_t context)
{
	uint64_t base = page * TRACE_PAGE_SIZE;
	unsigned int start = max(event->offset, base) - base;
	unsigned int end = min_t(uint64_t, event->offset + event->bytes - base, TRACE_PAGE_SIZE);
	struct dirty_page *dirty = make_dirty(analysis, page, context, event->time_ns);
	unsigned int overwritten;

	if (!dirty->bytes.count)
		dirty->dirtied_ns = event->time_ns;
	overwritten = dirty_bytes_add(&dirty->bytes, start, end);
	FOR_EACH_ACCOUNT(account, analysis, analysis->file, dirty->context)
		account->overwritten_bytes += overwritten;
	FOR_EACH_ACCOUNT(account, analysis, analysis->file, context) {
		account->written_bytes += end - start;
		region_of(account, page)->written_bytes += end - start;
	}
	dirty->context = context;
	replay_write(analysis->spill->replay, event->file, page);
	return end - start - overwritten;
}

/* A call that only overwrites dirty bytes has absorbed an earlier one. */
static void note_write(struct analysis *analysis, const struct trace_event *event, uint64_t id)
{
	uint32_t context = context_account(analysis, id);
	struct dirty_page *first = make_dirty(analysis, event->page, context, event->time_ns);
	size_t first_place = first - analysis->pool;
	uint32_t earlier = first->context;
	uint64_t fresh = 0;

	for (uint64_t i = 0; i < event->pages; i++)
		fresh += write_page(analysis, event, event->page + i, context);
	if (event->continued)
		return;
	FOR_EACH_ACCOUNT(account, analysis, analysis->file, context)
		account->written_ops++;
	FOR_EACH_ACCOUNT(account, analysis, analysis->file, earlier)
		account->absorbed_ops += !fresh;
	analysis->pool[first_place].calls += !!fresh;
}

/*
 * Alone, it is a store to a mapping, of unknown extent. After a write it may add
 * the rest of a large folio, which counts as dirty memory but is not written back.
 */
static void note_dirty(struct analysis *analysis, const struct trace_event *event)
{
	const uint64_t *written = NULL;
	uint32_t context;

	for (uint64_t i = 0; i < event->pages && !written; i++)
		written = map_find(&analysis->file->pages, event->page + i);
	if (!written) {
		note_write(analysis, event, analysis->file->last_fault_context);
		return;
	}
	context = analysis->pool[*written].context;
	for (uint64_t i = 0; i < event->pages; i++)
		make_dirty(analysis, event->page + i, context, event->time_ns);
}

static void note_delay(struct analysis *analysis, const struct dirty_page *dirty, uint64_t time_ns)
{
	uint64_t delay = time_ns - dirty->dirtied_ns;

	durations_add(&analysis->spill->delays, delay);
	FOR_EACH_ACCOUNT(account, analysis, analysis->file, dirty->context) {
		account->delayed_pages++;
		account->delay_sum_ns += (double)delay;
		account->longest_delay_ns = max(account->longest_delay_ns, delay);
	}
}

/* Whether the page needs a request of its own, or can join the one before. */
static bool starts_request(struct request *last, uint64_t page, uint64_t dirtied_ns,
			   uint64_t time_ns)
{
	bool joins = last->pages && last->pages < REQUEST_PAGES &&
		     page == last->first_page + last->pages && dirtied_ns <= last->time_ns;

	if (!joins)
		*last = (struct request){ .first_page = page, .time_ns = time_ns };
	last->pages++;
	return !joins;
}

static void write_back_page(struct analysis *analysis, uint64_t page, uint32_t cause,
			    uint64_t time_ns)
{
	struct file *file = analysis->file;
	const uint64_t *place = map_find(&file->pages, page);
	struct dirty_page dirty = { 0 };
	bool starts;

	if (place) {
		dirty = analysis->pool[*place];
		make_clean(analysis, *place);
		map_remove(&file->pages, page);
		if (!dirty.bytes.count)
			return;
		note_delay(analysis, &dirty, time_ns);
	} else {
		dirty.context = context_account(analysis, TRACE_CONTEXT_UNKNOWN);
		analysis->spill->earlier_bytes += TRACE_PAGE_SIZE;
	}
	starts = starts_request(&file->request, page, dirty.dirtied_ns, time_ns);
	FOR_EACH_ACCOUNT(account, analysis, file, dirty.context) {
		account->disk_bytes += TRACE_PAGE_SIZE;
		account->disk_bytes_by_cause[cause] += TRACE_PAGE_SIZE;
		account->disk_ops += starts;
		account->disk_ops_by_cause[cause] += starts;
		region_of(account, page)->disk_bytes += TRACE_PAGE_SIZE;
	}
}

static struct spill_moment present(const struct analysis *analysis)
{
	const struct spill_account *total = &analysis->spill->total;

	return (struct spill_moment){ analysis->dirty_bytes, total->written_bytes,
				      total->disk_bytes };
}

static void note_writeback(struct analysis *analysis, const struct trace_event *event)
{
	uint32_t cause = event->cause < SPILL_CAUSES ? event->cause : AMP_WRITEBACK_OTHER;
	struct spill *spill = analysis->spill;

	if (!spill->overflowed &&
	    (cause == AMP_WRITEBACK_BACKGROUND || cause == AMP_WRITEBACK_RECLAIM)) {
		spill->overflowed = true;
		spill->overflow_ns = event->time_ns;
		spill->overflow = present(analysis);
	}
	for (uint64_t i = 0; i < event->pages; i++)
		write_back_page(analysis, event->page + i, cause, event->time_ns);
	if (!analysis->file->pages.count)
		map_free(&analysis->file->pages);

	/* A larger cache would have had to honour these, for all that it still held. */
	if (cause == AMP_WRITEBACK_FSYNC)
		replay_sync(spill->replay, event->file);
	if (cause == AMP_WRITEBACK_SYNC)
		replay_sync_all(spill->replay);
}

static void delete_page(void *argument, uint64_t place)
{
	struct analysis *analysis = argument;
	const struct dirty_page *dirty = &analysis->pool[place];

	FOR_EACH_ACCOUNT(account, analysis, analysis->file, dirty->context) {
		account->deleted_bytes += dirty->bytes.count;
		account->absorbed_ops += dirty->calls;
	}
	make_clean(analysis, place);
}

static void leave_page(void *argument, uint64_t place)
{
	struct analysis *analysis = argument;
	const struct dirty_page *dirty = &analysis->pool[place];

	FOR_EACH_ACCOUNT(account, analysis, analysis->file, dirty->context)
		account->pending_bytes += dirty->bytes.count;
	make_clean(analysis, place);
}

static void merge_moments(struct spill *spill)
{
	for (size_t i = 0; i < spill->moment_count; i++) {
		struct spill_moment moment = spill->moments[i];

		if (i % 2)
			moment.dirty_bytes =
				max(moment.dirty_bytes, spill->moments[i / 2].dirty_bytes);
		spill->moments[i / 2] = moment;
	}
	spill->moment_count = (spill->moment_count + 1) / 2;
	spill->moment_ns *= 2;
}

/* Brings the last moment up to date, first adding those up to @time_ns. */
static void advance(struct analysis *analysis, uint64_t time_ns)
{
	struct spill *spill = analysis->spill;
	struct spill_moment now = present(analysis), *last;

	while (time_ns / spill->moment_ns >= SPILL_MOMENTS)
		merge_moments(spill);
	while (spill->moment_count <= time_ns / spill->moment_ns)
		spill->moments[spill->moment_count++] = now;
	last = &spill->moments[spill->moment_count - 1];
	now.dirty_bytes = max(now.dirty_bytes, last->dirty_bytes);
	*last = now;
	if (analysis->dirty_bytes > spill->peak_dirty_bytes) {
		spill->peak_dirty_bytes = analysis->dirty_bytes;
		spill->peak_ns = time_ns;
	}
}

static void take_event(struct analysis *analysis, const struct trace_event *event)
{
	if (event->kind != TRACE_WRITE &&
	    (event->kind < TRACE_DIRTY || event->kind > TRACE_DISCARD))
		return;

	analysis->file = find_file(analysis, event->file);
	advance(analysis, event->time_ns);
	if (event->kind == TRACE_WRITE) {
		note_write(analysis, event, event->context);
	} else if (event->kind == TRACE_DIRTY) {
		note_dirty(analysis, event);
	} else if (event->kind == TRACE_WRITEBACK) {
		note_writeback(analysis, event);
	} else {
		map_take_range(&analysis->file->pages, event->page, event->pages, delete_page,
			       analysis);
		replay_delete(analysis->spill->replay, event->file, event->page, event->pages);
	}
	advance(analysis, event->time_ns);
}

static int most_written_first(const void *one, const void *other)
{
	const struct spill_account *a = one, *b = other;

	return COMPARE(b->written_bytes, a->written_bytes)   ?:
		       COMPARE(b->disk_bytes, a->disk_bytes) ?:
		       a->path				     ? strcmp(a->path, b->path) :
							       COMPARE(a->context, b->context);
}

/* Drops the accounts of files that were only read. */
static void rank(struct spill_accounts *list)
{
	SORT(list->accounts, list->count, most_written_first);
	while (list->count && !list->accounts[list->count - 1].regions)
		list->count--;
}

static void finish(struct analysis *analysis)
{
	advance(analysis, trace_duration_ns(analysis->trace));
	for (size_t i = 0; i < analysis->file_capacity; i++) {
		analysis->file = &analysis->files[i];
		map_take_range(&analysis->file->pages, 0, UINT64_MAX, leave_page, analysis);
	}
	replay_finish(analysis->spill->replay);
	rank(&analysis->spill->files);
	rank(&analysis->spill->contexts);
	map_free(&analysis->context_numbers);
	free(analysis->files);
	free(analysis->pool);
}

static int take_events(struct analysis *analysis, struct trace *trace)
{
	struct trace_event event, next;
	int result = trace_next(trace, &next);

	while (result > 0) {
		event = next;
		result = trace_next(trace, &next);
		/* The fault of a store is recorded once it is over, after the page became dirty. */
		if (result > 0 && next.kind == TRACE_FAULT)
			find_file(analysis, next.file)->last_fault_context = next.context;
		take_event(analysis, &event);
	}
	return result;
}

struct spill *spill_analyse(struct trace *trace)
{
	struct analysis analysis = { .spill = xcalloc(1, sizeof(struct spill)), .trace = trace };
	int result;

	analysis.spill->replay = replay_new();
	analysis.spill->moment_ns = FIRST_MOMENT_NS;
	result = take_events(&analysis, trace);
	finish(&analysis);
	if (!result)
		return analysis.spill;
	spill_free(analysis.spill);
	return NULL;
}

static void free_accounts(struct spill_accounts *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->accounts[i].regions);
	free(list->accounts);
}

void spill_free(struct spill *spill)
{
	if (!spill)
		return;
	free(spill->total.regions);
	free_accounts(&spill->files);
	free_accounts(&spill->contexts);
	replay_free(spill->replay);
	path_numbers_free(&spill->paths);
	free(spill);
}

uint64_t spill_next_size(const struct spill *spill, uint64_t pages)
{
	uint64_t peak = replay_peak(spill->replay), enough = replay_enough(spill->replay), next = 1;

	if (pages >= peak)
		return 0;
	while (next <= pages || next < peak / SMALLEST_SIZE_SHARE)
		next *= 2;
	return min(next, enough > pages ? enough : peak);
}
