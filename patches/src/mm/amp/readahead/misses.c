// SPDX-License-Identifier: GPL-2.0
/*
 * Asks a context's habit (engine/window.c) for a window at each miss, and reads it.
 *
 * Whoever chose a window, the samples in it are tagged with the context that missed,
 * so that their first use or their eviction can be told to that context.
 */
#include <linux/amp_readahead.h>
#include <linux/backing-dev.h>
#include <linux/blk-cgroup.h>
#include <linux/pagevec.h>

#include "../../internal.h"
#include "../demote.h"
#include "../readahead.h"
#include "../sampler.h"
#include "trail.h"

/* Memory is spare while this share of each limit is free, or this much. */
#define SPARE_SHARE		4
#define PLENTY_PAGES		(SZ_256M / PAGE_SIZE)
/* Unwind tables may be larger than what a context will ever read. */
#define UNNAMED_MISSES_PER_LOAD	16
/* Records after a miss, and the pages that a stream passes with each fault at the least. */
#define FAULT_CREDIT		32
#define PAGES_PER_CREDIT	4

/* A task that has come to the disk. */
struct visit {
	struct amp_state *state;
	struct file *file;
	struct vm_fault *vmf;	/* NULL for a read */
	struct amp_miss miss;
	struct amp_window_rule rule;
	struct amp_reader_ref reader;
	bool spare;
	bool sweep;
};

/* POSIX_FADV_SEQUENTIAL leaves no trace but a doubled window. */
static bool has_advice(struct file *file, struct vm_fault *vmf)
{
	if (file->f_ra.ra_pages == 2 * inode_to_bdi(file->f_mapping->host)->ra_pages)
		return true;
	if (!vmf)
		return file->f_mode & FMODE_RANDOM;
	return vmf->vma->vm_flags & (VM_RAND_READ | VM_SEQ_READ | VM_HUGEPAGE);
}

static bool is_ours_to_judge(struct file *file, struct vm_fault *vmf)
{
	/* We would not see a write use its page, and whoever populates a range wants it all. */
	if (vmf && ((vmf->flags & (FAULT_FLAG_USER | FAULT_FLAG_WRITE)) != FAULT_FLAG_USER ||
		    !amp_maps_plain_data(vmf->vma)))
		return false;
	return current->mm && file->f_ra.ra_pages && !has_advice(file, vmf);
}

static bool is_plenty(unsigned long room, unsigned long limit, unsigned long window)
{
	return room > min(limit / SPARE_SHARE, PLENTY_PAGES) + window;
}

static bool memory_is_spare(struct mem_cgroup *memcg, unsigned long window)
{
	for (; memcg; memcg = parent_mem_cgroup(memcg))
		if (!is_plenty(amp_memcg_room(memcg), amp_memcg_limit(memcg), window))
			return false;
	return is_plenty(amp_machine_room(), totalram_pages(), window);
}

static u64 name_visitor(const struct visit *visit)
{
	enum amp_entry entry = visit->vmf ? AMP_ENTRY_FAULT : AMP_ENTRY_CALL;
	u64 context = amp_context_without_io(entry);

	if (context || visit->spare ||
	    atomic_inc_return(&visit->state->readahead->unnamed) % UNNAMED_MISSES_PER_LOAD)
		return context;
	return amp_context_current(entry);
}

static bool find_reader(struct visit *visit, struct mem_cgroup *memcg)
{
	struct amp_state *state = visit->state;
	u64 context;

	if (state->scope.nr_rules && !amp_scope_covers(&state->scope, memcg))
		return false;
	visit->spare = memory_is_spare(memcg, visit->miss.stock_pages);
	context = name_visitor(visit);
	if (!context)
		return false;

	visit->rule = amp_policy_window(&state->policy, context);
	visit->reader = amp_reader_get(state->readahead, context, amp_memcg_id(memcg));
	return true;
}

/* Returns false if the visit has no reader. */
static bool begin_visit(struct visit *visit, pgoff_t index, unsigned long nr)
{
	struct inode *inode = visit->file->f_mapping->host;
	unsigned int stock_pages = visit->file->f_ra.ra_pages;
	struct mem_cgroup *memcg;
	bool found;

	visit->state = rcu_dereference(amp_state);
	if (!visit->state || !is_ours_to_judge(visit->file, visit->vmf))
		return false;

	visit->miss = (struct amp_miss){
		.file = amp_file_key(visit->state, inode),
		.wanted = { index, index + nr },
		.stock_pages = stock_pages,
		.most_pages = max_t(unsigned long, stock_pages, inode_to_bdi(inode)->io_pages),
	};
	memcg = get_mem_cgroup_from_mm(current->mm);
	found = find_reader(visit, memcg);
	mem_cgroup_put(memcg);
	return found;
}

static bool continues_last_miss(const struct amp_trail *trail, const struct amp_miss *miss)
{
	return trail->reader.reader && trail->file == miss->file &&
	       trail->wanted.end == miss->wanted.start;
}

static bool learns(const struct visit *visit)
{
	return visit->rule.mode == AMP_WINDOW_MODE_AUTO && !visit->spare;
}

/* A header and its body may be read by different code. The first answers for both. */
static void join_trail(const struct visit *visit, struct amp_trail *trail)
{
	const struct amp_miss *miss = &visit->miss;

	amp_trail_enter(trail);
	if (visit->rule.mode != AMP_WINDOW_MODE_AUTO || !trail->learns ||
	    !continues_last_miss(trail, miss))
		trail->reader = visit->reader;
	trail->learns = visit->rule.mode == AMP_WINDOW_MODE_AUTO;
	trail->file = miss->file;
	trail->wanted = miss->wanted;
	trail->gait = AMP_GAIT_UNKNOWN;
	if (visit->vmf)
		WRITE_ONCE(trail->credit, clamp(FAULT_CREDIT + miss->stock_pages / PAGES_PER_CREDIT,
						trail->credit, U16_MAX));
}

static void expect_records(struct amp_trail *trail, const struct amp_habit *habit)
{
	trail->gait = AMP_GAIT_RECORDS;
	trail->call = amp_current_call();
	memcpy(trail->reach, habit->reach, sizeof(trail->reach));
	WRITE_ONCE(trail->credit, FAULT_CREDIT);
}

static void expect_stream(struct visit *visit, struct amp_trail *trail)
{
	trail->gait = AMP_GAIT_STREAM;
	trail->call = amp_current_call();
	WRITE_ONCE(trail->credit, min(trail->credit + visit->miss.stock_pages, U16_MAX));
	visit->sweep = true;
}

/* Sets *@probe if one is due. */
static struct amp_window ask_habit(struct visit *visit, struct amp_trail *trail, bool *probe)
{
	struct amp_window window = { .kind = AMP_WINDOW_STOCK };
	struct amp_reader *reader = trail->reader.reader;

	guard(spinlock)(&reader->lock);
	if (reader->key != trail->reader.key)
		return window;
	amp_reader_account(reader);
	if (!learns(visit))
		return window;

	window = amp_habit_choose(&reader->habit, &visit->miss);
	*probe = *probe && window.kind != AMP_WINDOW_SEQUEL &&
		 amp_habit_wants_probe(&reader->habit);
	if (visit->vmf && window.kind == AMP_WINDOW_RECORD)
		expect_records(trail, &reader->habit);
	else if (visit->vmf && visit->miss.refault && amp_habit_streams(&reader->habit))
		expect_stream(visit, trail);
	return window;
}

static struct amp_window pinned_window(const struct visit *visit)
{
	struct amp_span pages = visit->miss.wanted;

	pages.end = max(pages.end, pages.start + DIV_ROUND_UP(visit->rule.kib, PAGE_SIZE / SZ_1K));
	return (struct amp_window){ .kind = AMP_WINDOW_RECORD, .pages = pages };
}

static struct amp_window choose_window(struct visit *visit)
{
	struct amp_trail *trail = amp_trail_slot(visit->state->readahead);
	struct address_space *mapping = visit->file->f_mapping;
	const struct amp_mapped_record *record;
	struct amp_window window;
	bool probe;

	visit->miss.refault = learns(visit) &&
			      xa_is_value(xa_load(&mapping->i_pages, visit->miss.wanted.start));

	guard(spinlock)(&trail->lock);
	probe = learns(visit) && !continues_last_miss(trail, &visit->miss);
	join_trail(visit, trail);
	if (visit->rule.mode == AMP_WINDOW_MODE_PINNED)
		return pinned_window(visit);

	record = amp_trail_record(trail, trail->file, trail->wanted.start);
	probe &= !trail->probing && !record;
	window = ask_habit(visit, trail, &probe);
	if (probe)
		amp_trail_start_probe(trail, mapping);
	/* The record began with pages that were cached. */
	if (record && trail->gait == AMP_GAIT_RECORDS)
		window.pages = (struct amp_span){ trail->wanted.start, record->pages.end };
	return window;
}

static struct amp_window window_for(struct file *file, struct vm_fault *vmf, pgoff_t index,
				    unsigned long nr)
{
	struct visit visit = { .file = file, .vmf = vmf };
	struct amp_window window = { .kind = AMP_WINDOW_STOCK };

	scoped_guard(rcu)
		if (begin_visit(&visit, index, nr))
			window = choose_window(&visit);
	if (visit.sweep)
		amp_sweep_mapping(vmf->vma, index, visit.miss.stock_pages);
	return window;
}

static void demote_if_unused(struct folio *folio)
{
	struct amp_state *state;
	const u16 *tags;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	tags = state ? amp_folio_tags(&state->tags, folio) : NULL;
	if (tags && amp_tag_is_fresh(READ_ONCE(*tags)) && folio_test_uptodate(folio) &&
	    !folio_mapped(folio))
		amp_demote(folio);
}

static void demote_unused(struct address_space *mapping, struct amp_span span)
{
	pgoff_t next = span.start;
	struct folio_batch batch;

	/* A window of one page held only what was wanted. */
	if (span.end <= span.start + 1)
		return;
	folio_batch_init(&batch);
	while (next < span.end && filemap_get_folios(mapping, &next, span.end - 1, &batch)) {
		for (unsigned int i = 0; i < folio_batch_count(&batch); i++)
			demote_if_unused(batch.folios[i]);
		folios_put(&batch);
	}
}

static void read_window(struct file *file, const struct amp_window *window)
{
	struct file_ra_state *ra = &file->f_ra;
	DEFINE_READAHEAD(ractl, file, ra, file->f_mapping, window->pages.start);
	unsigned long nr = window->pages.end - window->pages.start;

	demote_unused(file->f_mapping, window->spent);
	if (window->kind != AMP_WINDOW_STREAM) {
		force_page_cache_ra(&ractl, nr);
		return;
	}
	ra->start = window->pages.start;
	ra->size = nr;
	ra->async_size = nr / 2;
	page_cache_ra_order(&ractl, ra, 0);
}

static bool is_ours_to_read(const struct amp_window *window)
{
	return window->kind != AMP_WINDOW_STOCK && !blk_cgroup_congested();
}

bool __amp_read_missed(struct file *file, pgoff_t index, unsigned long nr)
{
	struct amp_window window;

	/* As Linux would, find nothing to read. A miss is also how read() finds the end. */
	if (index >= DIV_ROUND_UP(i_size_read(file->f_mapping->host), PAGE_SIZE))
		return false;
	window = window_for(file, NULL, index, nr);
	if (!is_ours_to_read(&window))
		return false;
	read_window(file, &window);
	return true;
}

bool __amp_fault_missed(struct vm_fault *vmf, struct file **fpin)
{
	struct file *file = vmf->vma->vm_file;
	struct amp_window window = window_for(file, vmf, vmf->pgoff, 1);

	if (!is_ours_to_read(&window))
		return false;
	*fpin = maybe_unlock_mmap_for_io(vmf, *fpin);
	read_window(file, &window);
	return true;
}

/* A lookup may come upon the mark of an old window. A stream comes to that of the latest. */
static bool mark_is_stray(const struct visit *visit, struct amp_reader_ref ref)
{
	if (visit->rule.mode == AMP_WINDOW_MODE_PINNED)
		return true;
	if (!learns(visit) || ra_has_index(&visit->file->f_ra, visit->miss.wanted.end - 1))
		return false;

	guard(spinlock)(&ref.reader->lock);
	amp_reader_account(ref.reader);
	return ref.reader->key == ref.key && amp_habit_narrows(&ref.reader->habit);
}

/* Linux is about to read the window after its latest. */
static void follow_stream(struct visit *visit)
{
	struct amp_trail *trail = amp_trail_slot(visit->state->readahead);
	struct address_space *mapping = visit->file->f_mapping;
	struct amp_reader *reader = visit->reader.reader;
	pgoff_t next;

	guard(spinlock)(&trail->lock);
	join_trail(visit, trail);
	if (!visit->vmf || !learns(visit))
		return;
	next = page_cache_next_miss(mapping, visit->vmf->pgoff, 2 * visit->miss.stock_pages);
	if (!xa_is_value(xa_load(&mapping->i_pages, next)))
		return;

	guard(spinlock)(&reader->lock);
	if (reader->key == visit->reader.key && amp_habit_streams(&reader->habit))
		expect_stream(visit, trail);
}

bool __amp_ignores_mark(struct file *file, struct folio *folio, struct vm_fault *vmf)
{
	struct visit visit = { .file = file, .vmf = vmf };

	/* Under writeback the same bit is PG_reclaim. */
	if (folio_test_writeback(folio))
		return false;

	scoped_guard(rcu) {
		if (!begin_visit(&visit, folio->index, folio_nr_pages(folio)))
			return false;
		if (mark_is_stray(&visit, visit.reader)) {
			folio_clear_readahead(folio);
			return true;
		}
		follow_stream(&visit);
	}
	if (visit.sweep)
		amp_sweep_mapping(vmf->vma, vmf->pgoff, visit.miss.stock_pages);
	return false;
}

static void tag_sample(struct amp_state *state, struct address_space *mapping, pgoff_t index,
		       u16 value)
{
	struct folio *folio = xa_load(&mapping->i_pages, index);
	u16 *tags = folio && !xa_is_value(folio) ? amp_folio_tags(&state->tags, folio) : NULL;

	if (tags)
		cmpxchg(tags + (index - folio->index), (u16)AMP_TAG_FRESH, value);
}

void __amp_readahead_starts(struct readahead_control *ractl)
{
	struct amp_span pages = { readahead_index(ractl), readahead_index(ractl) };
	const struct inode *inode = ractl->mapping->host;
	struct amp_state *state;
	struct amp_trail *trail;
	struct amp_span wanted;
	unsigned long group;
	u16 tag;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (!state || !ractl->file || has_advice(ractl->file, NULL))
		return;

	trail = amp_trail_slot(state->readahead);
	scoped_guard(spinlock, &trail->lock) {
		if (trail->pid != current->pid || !trail->reader.reader ||
		    trail->file != amp_file_key(state, inode))
			return;
		tag = AMP_TAG_AHEAD + (trail->reader.reader - state->readahead->readers);
		wanted = trail->wanted;
	}

	pages.end += readahead_count(ractl);
	group = BIT(state->engine->shift);
	for (pgoff_t first = round_down(pages.start, group); first < pages.end; first += group) {
		pgoff_t index = amp_sample_near(state, inode, first);

		if (amp_span_has(pages, index) && !amp_span_has(wanted, index))
			tag_sample(state, ractl->mapping, index, tag);
	}
}
