// SPDX-License-Identifier: GPL-2.0
/*
 * The hooks of readahead. None of them reads or sleeps, so a module can have them too.
 *
 * At a miss we make a plan (engine/window.c). Linux goes on to choose a window of its own,
 * and just before that is read, we put ours in its place. Where Linux would read no more than
 * is wanted, the file's hints are first set so that it does choose one.
 */
#include <linux/amp_readahead.h>
#include <linux/backing-dev.h>

#include "callers.h"
#include "compat.h"
#include "engine/ghosts.h"
#include "engine/window.h"
#include "mappings.h"
#include "memory.h"
#include "readahead.h"

#define NR_READERS	256
/* MMAP_LOTSAMISS, which is private to mm/filemap.c. */
#define LOTS_OF_MISSES	100

/**
 * struct amp_reader - a task that has missed; those that share a slot blur each other's hints
 * @lock: Covers the rest.
 * @miss: Its latest, or the fault that came to a mark.
 * @asked: What will seem to be used because of that miss alone.
 * @plan: For that miss, until it is carried out.
 * @plans: That were carried out.
 * @record: The ID of the code that missed; 0 if the program gave advice, or is left out.
 * @is_pending: Linux has yet to choose a window for @miss.
 * @is_forced: It would have chosen none.
 * @in_use: The visit that its latest fault was in.
 * @credit: Visits for which it still gets less fault-around, if it does not miss again.
 * @trail: Its visits.
 */
struct amp_reader {
	spinlock_t lock;
	struct amp_miss miss;
	struct amp_span asked;
	struct amp_window plan;
	u32 plans;
	u32 record;
	bool is_pending;
	bool is_forced;
	struct amp_span in_use;
	u32 credit;
	struct amp_trail trail;
};

int amp_readahead_init(struct amp_state *state)
{
	state->readers = amp_alloc(AMP_MEMORY_SAMPLES, NR_READERS * sizeof(*state->readers),
				   GFP_KERNEL);
	for (unsigned int i = 0; state->readers && i < NR_READERS; i++)
		spin_lock_init(&state->readers[i].lock);
	return state->readers ? 0 : -ENOMEM;
}

void amp_readahead_destroy(struct amp_state *state)
{
	amp_free(AMP_MEMORY_SAMPLES, state->readers, NR_READERS * sizeof(*state->readers));
}

static struct amp_reader *current_reader(struct amp_state *state)
{
	return &state->readers[current->pid % NR_READERS];
}

bool amp_is_read_ahead(struct amp_state *state, struct amp_page page)
{
	const struct amp_reader *reader = current_reader(state);

	/* A race miscounts one sample. */
	return data_race(reader->record && reader->miss.file == page.file &&
			 !amp_span_has(reader->asked, page.index));
}

bool amp_is_in_record(struct amp_state *state, struct amp_page page)
{
	const struct amp_reader *reader = current_reader(state);

	/* A race costs one hint. */
	return data_race(reader->credit && reader->miss.file == page.file &&
			 amp_span_has(reader->in_use, page.index) &&
			 reader->in_use.end > reader->in_use.start + 2);
}

static bool is_folio(const void *entry)
{
	return entry && !xa_is_value(entry);
}

static bool is_cached(struct address_space *mapping, pgoff_t index)
{
	return is_folio(xa_load(&mapping->i_pages, index));
}

static unsigned long absent_pages(struct address_space *mapping, struct amp_span span)
{
	pgoff_t end = min_t(u64, span.end, DIV_ROUND_UP(i_size_read(mapping->host), PAGE_SIZE));
	XA_STATE(xas, &mapping->i_pages, span.start);
	unsigned long absent = 0;

	for (pgoff_t index = span.start; index < end; index++)
		absent += !is_folio(xas_next(&xas));
	return absent;
}

static struct amp_miss describe(struct amp_state *state, struct file *file, pgoff_t index,
				unsigned long nr)
{
	struct inode *inode = file->f_mapping->host;
	unsigned int stock_pages = READ_ONCE(file->f_ra.ra_pages);
	unsigned long io_pages = inode_to_bdi(inode)->io_pages;
	unsigned long most = max_t(unsigned long, stock_pages, io_pages);

	return (struct amp_miss){
		.file = amp_file_key(state, inode),
		.wanted = { index, index + clamp(nr, 1UL, most ?: 1) },
		.linux_pages = stock_pages,
		.stock_pages = stock_pages,
		.io_pages = io_pages,
		.most_pages = most,
	};
}

/* NULL if the window is not ours to judge. POSIX_FADV_SEQUENTIAL only doubles @ra_pages. */
static struct amp_record *record_for(struct amp_state *state, struct file *file)
{
	unsigned int stock_pages = READ_ONCE(file->f_ra.ra_pages);
	struct mem_cgroup *memcg = amp_current_memcg();
	bool left_out;

	if (!current->mm || !stock_pages ||
	    stock_pages == 2 * inode_to_bdi(file->f_mapping->host)->ra_pages)
		return NULL;
	return amp_caller_record(state, file->f_mapping, memcg, &left_out);
}

static u64 cache_pages(struct amp_state *state, const struct amp_record *record)
{
	return (u64)READ_ONCE(READ_ONCE(record->cache)->clock.capacity) << state->engine->shift;
}

static enum amp_window_mode mode_of(struct amp_state *state, const struct amp_record *record)
{
	return record ? amp_policy_window(&state->policy, READ_ONCE(record->context)).mode :
			AMP_WINDOW_MODE_STOCK;
}

/* It is often a large window that drives reclaim to swap, so a stream keeps Linux's then. */
static bool is_reclaims_turn(const struct amp_record *record)
{
	const struct amp_cache *cache = READ_ONCE(record->cache);

	return READ_ONCE(cache->owed) || READ_ONCE(cache->stands_back);
}

/*
 * A loop keeps about four windows less than it could: two are on their way, and as much is ready
 * to leave. Smaller ones take more requests. The root makes the sum least. But what it reads again
 * must not take more requests than stock would need for that and for what has been saved.
 */
static u64 loop_window(struct amp_state *state, const struct amp_record *record, u64 request)
{
	/* They grow slowly, so stale counts will do. */
	s64 saved = data_race(record->saved.reads), again = data_race(record->refetched) + 1;
	u64 least = div64_u64(request * again, again + max(saved, 0LL));
	u64 kept = cache_pages(state, record);
	u64 best = max_t(u64, int_sqrt(kept * AMP_REQUEST_PAGES / 4), 2 * AMP_REQUEST_PAGES);

	best = rounddown_pow_of_two(best);
	return least > best ? roundup_pow_of_two(least) : best;
}

/* Two windows are on their way at once, and must not push each other out. */
static u64 fitting_window(struct amp_state *state, const struct amp_record *record)
{
	u64 share = cache_pages(state, record) / AMP_MAX_MARGIN_SHARE;

	return roundup_pow_of_two(max_t(u64, share, 2 * AMP_REQUEST_PAGES));
}

/* Large windows would flush a small cache before a loop is known. Whole requests are no dearer. */
u32 amp_stream_window(struct amp_state *state, const struct amp_record *record, u32 stock_pages,
		      u32 io_pages)
{
	u64 most;

	if (mode_of(state, record) != AMP_WINDOW_MODE_AUTO || is_reclaims_turn(record) ||
	    !READ_ONCE(READ_ONCE(record->cache)->evictions))
		return stock_pages;
	/* It changes seldom, and either answer will do then. */
	if (data_race(record->verdict == AMP_PATTERN_LOOP && record->recycles))
		most = loop_window(state, record, min(stock_pages, io_pages));
	else
		most = max(min_t(u64, io_pages, cache_pages(state, record) / 2),
			   fitting_window(state, record));
	return min_t(u64, stock_pages, most);
}

static void fit_to_cache(struct amp_state *state, const struct amp_record *record,
			 struct amp_miss *miss)
{
	u64 most = amp_stream_window(state, record, miss->most_pages, miss->io_pages);

	if (!is_reclaims_turn(record))
		most = min(most, fitting_window(state, record));
	miss->stock_pages = min_t(u64, miss->stock_pages, most);
	miss->most_pages = most;
}

static struct amp_window make_plan(struct amp_state *state, struct amp_reader *reader,
				   struct amp_record *record)
{
	struct amp_window_rule rule = amp_policy_window(&state->policy, READ_ONCE(record->context));
	struct amp_miss *miss = &reader->miss;
	struct amp_span pages = miss->wanted;

	if (rule.mode == AMP_WINDOW_MODE_PINNED) {
		pages.end = max(pages.end, pages.start + min_t(u64, miss->most_pages,
			DIV_ROUND_UP(rule.kib, PAGE_SIZE / SZ_1K)));
		return (struct amp_window){ pages };
	}
	if (rule.mode == AMP_WINDOW_MODE_STOCK)
		return (struct amp_window){};
	fit_to_cache(state, record, miss);
	return amp_window_choose(state->engine, record, &reader->trail, miss);
}

/* Returns true if Linux has to be made to choose a window. */
static bool note_miss(struct amp_state *state, struct amp_record *record, struct amp_miss *miss,
		      struct amp_span asked, bool is_absent)
{
	struct amp_reader *reader = current_reader(state);
	struct amp_window plan = {};
	bool is_wider;

	spin_lock(&reader->lock);
	miss->begun = reader->credit && reader->miss.file == miss->file ? reader->in_use :
									  (struct amp_span){};
	reader->miss = *miss;
	reader->record = record ? READ_ONCE(record->id) : 0;
	reader->is_pending = is_absent;
	if (record && is_absent)
		plan = make_plan(state, reader, record);
	reader->plan = plan;
	reader->asked = plan.pages.end ? miss->wanted : asked;
	is_wider = plan.pages.end - plan.pages.start > miss->wanted.end - miss->wanted.start;
	reader->is_forced = is_wider && (!miss->mapped || miss->is_given_up);
	if (is_absent)
		reader->in_use = plan.pages;
	WRITE_ONCE(reader->credit,
		   plan.pages.end && !plan.is_stream && miss->mapped ? AMP_REQUEST_PAGES : 0);
	spin_unlock(&reader->lock);
	return is_wider && !state->policy.observe;
}

static bool is_own_data(const struct readahead_control *ractl)
{
	return ractl->file && ractl->ra == &ractl->file->f_ra &&
	       ractl->file->f_mapping == ractl->mapping && S_ISREG(ractl->mapping->host->i_mode);
}

void __amp_read_missed(struct readahead_control *ractl, unsigned long nr)
{
	pgoff_t index = readahead_index(ractl);
	struct file *file = ractl->file;
	struct amp_reader *reader;
	struct amp_record *record;
	struct amp_state *state;
	struct amp_miss miss;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (!state || !is_own_data(ractl))
		return;
	reader = current_reader(state);
	/* Advice stands, and only advice brings a fault this way. A race costs one hint. */
	if (data_race(((file->f_mode & FMODE_RANDOM) && !reader->record) ||
		      (reader->miss.mapped && reader->is_pending &&
		       reader->miss.wanted.start == index)))
		return;
	miss = describe(state, file, index, nr);
	record = file->f_mode & FMODE_RANDOM ? NULL : record_for(state, file);
	if (note_miss(state, record, &miss, miss.wanted, true))
		file->f_ra.prev_pos = (loff_t)index << PAGE_SHIFT;
}

void __amp_fault_starts(struct vm_fault *vmf)
{
	struct file *file = vmf->vma->vm_file;
	pgoff_t offset = (vmf->address >> PAGE_SHIFT) % AMP_FAULT_AROUND_PAGES;
	struct amp_span block = { vmf->pgoff - min(vmf->pgoff, offset),
				  vmf->pgoff + AMP_FAULT_AROUND_PAGES - offset };
	struct amp_record *record = NULL;
	struct amp_state *state;
	struct amp_miss miss;
	struct folio *folio;
	bool is_absent;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	folio = xa_load(&file->f_mapping->i_pages, vmf->pgoff);
	is_absent = !is_folio(folio);
	/* Without a reference, its flags may be another's. That costs one hint. */
	if (!state || (!is_absent && !test_bit(PG_readahead, amp_folio_flags(folio))))
		return;
	miss = describe(state, file, vmf->pgoff, 1);
	miss.mapped = true;
	miss.goes_back = is_cached(file->f_mapping, vmf->pgoff + 1) &&
			 !is_cached(file->f_mapping, vmf->pgoff - 1);
	miss.is_given_up = READ_ONCE(file->f_ra.mmap_miss) >= LOTS_OF_MISSES;
	miss.in_program = amp_note_mapping(state, vmf->vma);
	if (!amp_is_populating(vmf) &&
	    !(vmf->vma->vm_flags & (VM_RAND_READ | VM_SEQ_READ | VM_HUGEPAGE)))
		record = record_for(state, file);
	if (note_miss(state, record, &miss, block, is_absent) && miss.is_given_up)
		WRITE_ONCE(file->f_ra.mmap_miss, LOTS_OF_MISSES - 1);
}

/*
 * Fault-around would make a visit's neighbours seem to be in use, to reclaim and to us. So a
 * task that keeps missing maps no more than it would read.
 */
void __amp_fault_around(struct vm_fault *vmf, pgoff_t *first, pgoff_t *last)
{
	struct amp_reader *reader;
	struct amp_record *record;
	struct amp_state *state;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	reader = state ? current_reader(state) : NULL;
	if (!reader || !READ_ONCE(reader->credit) || state->policy.observe ||
	    amp_is_populating(vmf))
		return;
	spin_lock(&reader->lock);
	record = amp_record_by_id(state->engine, reader->record);
	if (record && reader->credit &&
	    reader->miss.file == amp_file_key(state, vmf->vma->vm_file->f_mapping->host)) {
		if (!amp_span_has(reader->in_use, vmf->pgoff)) {
			reader->in_use = amp_visit_around(&record->habit, vmf->pgoff);
			WRITE_ONCE(reader->credit, reader->credit - 1);
		}
		*first = max_t(u64, *first, reader->in_use.start);
		*last = min_t(u64, *last, reader->in_use.end - 1);
	}
	spin_unlock(&reader->lock);
}

/* On one miss in a group's worth, which then stands for them all. */
static void book_saving(struct amp_state *state, struct amp_reader *reader,
			struct address_space *mapping, struct amp_span stock)
{
	const struct amp_window *plan = &reader->plan;
	struct amp_saving saving = {};

	if (!amp_is_sample(state, (struct amp_page){ state->secret, reader->plans++ }))
		return;
	if (plan->is_sequel && !plan->is_stream) {
		saving.reads = -(s64)absent_pages(mapping, plan->pages);
		saving.request_parts = -AMP_REQUEST_PARTS;
	} else if (reader->is_forced) {
		saving.request_parts = plan->is_stream ? 0 : AMP_REQUEST_PARTS;
	} else if (!plan->is_stream) {
		saving.reads = absent_pages(mapping, stock);
		saving.reads -= min_t(s64, saving.reads, absent_pages(mapping, plan->pages));
	}
	amp_engine_book(state->engine, reader->record, saving);
}

static bool is_island(struct folio *folio)
{
	return folio_test_lru(folio) && !folio_test_active(folio) && !folio_test_dirty(folio) &&
	       !folio_test_writeback(folio) && folio_memcg(folio) == amp_current_memcg();
}

/*
 * Narrow windows leave islands: a few cached pages among absent ones. Each would split a
 * request of a later stream. So they leave just ahead of the stream, and come back with it.
 * That saves a request for certain, and can cost at most one, later.
 */
static void clear_islands(struct amp_state *state, const struct amp_record *record,
			  struct address_space *mapping, const struct amp_miss *ahead)
{
	unsigned long size = BIT(AMP_MAX_SHIFT), lead = ahead->stock_pages + AMP_PASSED_LAG;

	for (pgoff_t first = round_up(ahead->wanted.start + lead, size);
	     first < ahead->wanted.end + lead; first += size) {
		struct amp_page group = amp_whole_group(ahead->file, first);

		if (amp_ghost_age(state->engine, READ_ONCE(record->cache), group) < AMP_HORIZON &&
		    absent_pages(mapping, (struct amp_span){ first, first + size }) >= size / 2)
			amp_pass_range(state, mapping, first, first + size - 1, AMP_PASSED_EVICT,
				       is_island);
	}
}

/* The task has come to a mark, and Linux is about to read @ahead. */
static struct amp_window follow_mark(struct amp_state *state, struct amp_reader *reader,
				     struct file *file, struct amp_miss *ahead)
{
	struct amp_record *record = record_for(state, file);
	struct amp_span *pages = &ahead->wanted;
	enum amp_window_mode mode = mode_of(state, record);
	struct amp_window window = {};

	reader->miss = (struct amp_miss){ .file = ahead->file };
	reader->asked = (struct amp_span){};
	reader->record = record ? READ_ONCE(record->id) : 0;
	if (mode == AMP_WINDOW_MODE_STOCK || !pages->start)
		return window;

	if (mode == AMP_WINDOW_MODE_PINNED ||
	    amp_window_is_ours(state->engine, record, ahead->file)) {
		fit_to_cache(state, record, ahead);
		pages->end = min(pages->end, pages->start + ahead->stock_pages);
		window = (struct amp_window){ *pages, .is_stream = true };
	}
	/* To read nothing, we ask again for the page before. */
	if (!amp_window_follow(record, &reader->trail, ahead, window.is_stream) && window.is_stream)
		return (struct amp_window){ { pages->start - 1, pages->start } };
	if (!state->policy.observe)
		clear_islands(state, record, file->f_mapping, ahead);
	return window;
}

/* Returns the window that is to be read in place of @stock, or an empty one. */
static struct amp_window review(struct amp_state *state, struct amp_reader *reader,
				struct file *file, struct amp_span stock)
{
	struct amp_miss ahead = describe(state, file, stock.start, stock.end - stock.start);
	bool is_known = reader->miss.file == ahead.file, is_pending = reader->is_pending;

	reader->is_pending = false;
	if (is_known && !reader->record)
		return (struct amp_window){};
	if (!is_known || !is_pending || !amp_span_has(stock, reader->miss.wanted.start))
		return follow_mark(state, reader, file, &ahead);
	if (reader->plan.pages.end)
		book_saving(state, reader, file->f_mapping, stock);
	return reader->plan;
}

/* Advice asks for readahead, and still gets it. */
static struct amp_window shorten_stream(struct amp_state *state, struct file *file,
					struct amp_span stock)
{
	u32 pages = stock.end - stock.start, most = pages;
	bool left_out;

	if (current->mm && pages > 2 * AMP_REQUEST_PAGES)
		most = amp_stream_window(state, amp_caller_record(state, file->f_mapping,
								  amp_current_memcg(), &left_out),
					 pages, inode_to_bdi(file->f_mapping->host)->io_pages);
	if (most == pages)
		return (struct amp_window){};
	return (struct amp_window){ { stock.start, stock.start + most }, .is_stream = true };
}

void __amp_window_chosen(struct readahead_control *ractl)
{
	struct file_ra_state *ra = ractl->ra;
	struct amp_span stock = { readahead_index(ractl), readahead_index(ractl) + ra->size };
	struct amp_reader *reader;
	struct amp_window window;
	struct amp_state *state;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (!state || !is_own_data(ractl))
		return;
	reader = current_reader(state);
	spin_lock(&reader->lock);
	window = review(state, reader, ractl->file, stock);
	spin_unlock(&reader->lock);
	if (!window.pages.end && ra->async_size == ra->size)
		window = shorten_stream(state, ractl->file, stock);
	if (!window.pages.end || state->policy.observe)
		return;

	ractl->_index = window.pages.start;
	ra->start = window.pages.start;
	ra->size = window.pages.end - window.pages.start;
	if (!window.is_stream)
		ra->async_size = 0;
	else if (ra->async_size == stock.end - stock.start)
		ra->async_size = ra->size;
	else
		ra->async_size = ra->size / 2;
	/* Linux starts with small folios at each miss, and a request holds only so many. */
	if (ra->size >= SZ_1M / PAGE_SIZE)
		amp_set_ra_order(ra, ilog2(ra->size / AMP_REQUEST_PAGES));
}
