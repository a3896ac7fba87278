// SPDX-License-Identifier: GPL-2.0
/* Finds the context behind a miss, and asks the policy or its habit (engine/window.c). */
#include <linux/backing-dev.h>
#include <linux/blk-cgroup.h>

#include "../callers.h"
#include "../mappings.h"
#include "../readahead.h"
#include "islands.h"
#include "savings.h"
#include "trail.h"
#include "visit.h"

/* Memory is spare while this share of each limit is free, or this much. */
#define SPARE_SHARE		4
#define PLENTY_PAGES		(SZ_256M / PAGE_SIZE)
/* Probes start so many of Linux's windows earlier, to be done when they are needed. */
#define PROBING_WINDOWS		16
/* Records after a miss, and the pages that a stream passes with each fault at the least. */
#define FAULT_CREDIT		32
#define PAGES_PER_CREDIT	4
/* Threads that share a scan each see only short runs of it. */
#define MIN_RUN_PAGES		32
/* Of the limit: the largest window in a mapping that does not fit, but for a loop. */
#define TIGHT_WINDOW_SHARE	64

/* POSIX_FADV_SEQUENTIAL leaves no trace but a doubled window. */
bool amp_file_has_advice(struct file *file, struct vm_fault *vmf)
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
	return current->mm && file->f_ra.ra_pages && !amp_file_has_advice(file, vmf) &&
	       !blk_cgroup_congested();
}

static unsigned long slack_of(unsigned long room, unsigned long limit)
{
	return room - min3(room, limit / SPARE_SHARE, PLENTY_PAGES);
}

static void measure_memory(struct amp_visit *visit, struct mem_cgroup *memcg)
{
	visit->limit = totalram_pages();
	visit->slack = slack_of(amp_machine_room(), visit->limit);
	for (; memcg; memcg = parent_mem_cgroup(memcg)) {
		unsigned long limit = amp_memcg_limit(memcg);

		visit->limit = min(visit->limit, limit);
		visit->slack = min(visit->slack, slack_of(amp_memcg_room(memcg), limit));
	}
}

static bool is_short(const struct amp_visit *visit, unsigned long windows)
{
	return visit->slack < windows * visit->miss.stock_pages;
}

static bool may_choose(const struct amp_visit *visit)
{
	return visit->rule.mode == AMP_WINDOW_MODE_AUTO && is_short(visit, 1);
}

static bool may_probe(const struct amp_visit *visit)
{
	return visit->rule.mode == AMP_WINDOW_MODE_AUTO && is_short(visit, PROBING_WINDOWS);
}

static bool find_reader(struct amp_visit *visit, struct mem_cgroup *memcg)
{
	struct amp_state *state = visit->state;
	struct amp_record *record;
	bool left_out;

	record = amp_caller_record(state, memcg, &left_out);
	if (!record)
		return false;

	measure_memory(visit, memcg);
	visit->rule = amp_policy_window(&state->policy, READ_ONCE(record->context));
	visit->cgroup = amp_memcg_id(memcg);
	visit->reader = amp_reader_get(state->readahead, record, visit->cgroup);
	visit->islands = may_choose(visit) &&
			 amp_islands_expected(state->readahead, visit->miss.file, visit->cgroup);
	return true;
}

/* Returns false if the visit has no reader. */
static bool begin_visit(struct amp_visit *visit, pgoff_t index, unsigned long nr)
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

/* A header and its body may be read by different code. The first answers for both. */
static void join_trail(const struct amp_visit *visit, struct amp_trail *trail)
{
	bool learns = visit->rule.mode == AMP_WINDOW_MODE_AUTO;
	const struct amp_miss *miss = &visit->miss;
	u32 credit = FAULT_CREDIT + miss->stock_pages / PAGES_PER_CREDIT;

	if (!learns || !trail->learns || !continues_last_miss(trail, miss))
		trail->reader = visit->reader;
	trail->learns = learns;
	trail->file = miss->file;
	trail->wanted = miss->wanted;
	trail->takes_records = false;
	/* Less fault-around would change what reclaim sees. */
	if (visit->vmf && !visit->state->policy.observe)
		WRITE_ONCE(trail->credit, clamp_t(u32, credit, trail->credit, U16_MAX));
}

static void expect_records(struct amp_trail *trail, const struct amp_habit *habit)
{
	trail->takes_records = true;
	trail->call = amp_current_call();
	memcpy(trail->reach, habit->reach, sizeof(trail->reach));
	WRITE_ONCE(trail->credit, FAULT_CREDIT);
}

/* Where pages refault, what is read ahead pushes out pages that are as soon due. */
static unsigned long tight_window(const struct amp_visit *visit)
{
	unsigned long share = max_t(unsigned long, visit->limit / TIGHT_WINDOW_SHARE,
				    AMP_PROBE_REACH);

	return min_t(unsigned long, visit->miss.stock_pages, share);
}

static void limit_readaround(struct amp_visit *visit)
{
	unsigned long nr = tight_window(visit);

	if (nr < visit->miss.stock_pages)
		visit->window = (struct amp_window){
			.kind = AMP_WINDOW_AROUND,
			.pages = amp_span_widen(visit->miss.wanted, nr / 2, nr / 2 - 1),
		};
}

/* Code that also runs backwards is best served by recency, and so by staying mapped. */
static bool may_loop(const struct amp_habit *habit, unsigned long run)
{
	return max_t(unsigned long, run, habit->reach[AMP_AHEAD]) >= MIN_RUN_PAGES &&
	       habit->reach[AMP_BEHIND] < MIN_RUN_PAGES;
}

static void choose_by_habit(struct amp_visit *visit, struct amp_trail *trail,
			    struct amp_habit *habit)
{
	const struct amp_window *window = &visit->window;

	visit->window = amp_habit_choose(habit, &visit->miss);
	if (window->kind == AMP_WINDOW_RECORD)
		amp_islands_expect(visit->state->readahead, visit->miss.file, visit->cgroup);
	if (!visit->vmf)
		return;
	if (window->kind == AMP_WINDOW_RECORD)
		expect_records(trail, habit);
	if (window->kind == AMP_WINDOW_STOCK && visit->miss.refault)
		limit_readaround(visit);
}

static void hear_of_waste(const struct amp_visit *visit, struct amp_reader *reader)
{
	const struct amp_state *state = visit->state;
	unsigned long wasted = amp_reader_account(reader);

	if (wasted && state->policy.observe &&
	    amp_policy_stated_window(&state->policy, reader->context).mode == AMP_WINDOW_MODE_AUTO)
		amp_savings_predict(reader, wasted << state->engine->shift);
}

static void count_window(const struct amp_visit *visit, struct amp_trail *trail, bool first)
{
	struct amp_reader *reader = trail->reader.reader;
	struct amp_span wanted = visit->miss.wanted;
	u32 reach = visit->miss.stock_pages;

	if (visit->window.kind != AMP_WINDOW_STOCK || !may_probe(visit))
		trail->stock_reach = (struct amp_span){};
	else if (first)
		trail->stock_reach = amp_span_widen(wanted, reach, reach);

	if (visit->window.kind != AMP_WINDOW_RECORD) {
		if (amp_span_has(trail->stock_reach, wanted.start))
			amp_savings_stock_missed(reader, wanted, first);
	} else if (visit->vmf && amp_savings_stock_gave_up(trail, visit->file)) {
		amp_savings_gathered(reader, visit->window.pages);
	} else {
		amp_savings_narrowed(reader, visit->window.pages, first);
	}
}

/* Returns true if a probe is due. Only the @first miss of a record can start one. */
static bool ask_reader(struct amp_visit *visit, struct amp_trail *trail, bool first)
{
	struct amp_reader *reader = trail->reader.reader;
	bool probe = false;

	spin_lock(&reader->lock);
	if (reader->key == trail->reader.key) {
		hear_of_waste(visit, reader);
		if (may_choose(visit))
			choose_by_habit(visit, trail, &reader->habit);
		count_window(visit, trail, first);
		probe = first && may_probe(visit) && !trail->probing &&
			visit->window.kind != AMP_WINDOW_SEQUEL &&
			amp_habit_wants_probe(&reader->habit);
	}
	spin_unlock(&reader->lock);
	return probe;
}

static void pin_window(struct amp_visit *visit)
{
	struct amp_span pages = visit->miss.wanted;

	pages.end = max(pages.end, pages.start + DIV_ROUND_UP(visit->rule.kib, PAGE_SIZE / SZ_1K));
	visit->window = (struct amp_window){ .kind = AMP_WINDOW_RECORD, .pages = pages };
}

static bool was_evicted(const struct amp_visit *visit, pgoff_t index)
{
	return xa_is_value(xa_load(&visit->file->f_mapping->i_pages, index));
}

static void look_around(struct amp_visit *visit)
{
	struct amp_miss *miss = &visit->miss;
	void *next = xa_load(&visit->file->f_mapping->i_pages, miss->wanted.end);

	miss->next_cached = next && !xa_is_value(next);
	miss->refault = was_evicted(visit, miss->wanted.start);
}

static void choose_window(struct amp_visit *visit, struct amp_trail *trail)
{
	const struct amp_miss *miss = &visit->miss;
	const struct amp_mapped_record *record;
	bool first;

	spin_lock(&trail->lock);
	amp_trail_enter(trail);
	record = amp_trail_record(trail, miss->file, miss->wanted.start);
	first = !record && !continues_last_miss(trail, miss);
	join_trail(visit, trail);

	if (visit->rule.mode == AMP_WINDOW_MODE_PINNED)
		pin_window(visit);
	else if (ask_reader(visit, trail, first))
		amp_trail_start_probe(trail, visit->file->f_mapping);

	/* The record began with pages that were cached. */
	if (record && trail->takes_records)
		visit->window.pages = (struct amp_span){ miss->wanted.start, record->pages.end };
	spin_unlock(&trail->lock);
}

/* @nr pages from @index on are wanted, and the first is not in the cache. */
void amp_visit_missing(struct amp_visit *visit, pgoff_t index, unsigned long nr)
{
	if (index >= DIV_ROUND_UP(i_size_read(visit->file->f_mapping->host), PAGE_SIZE))
		return;

	guard(rcu)();
	if (!begin_visit(visit, index, nr))
		return;
	if (may_choose(visit))
		look_around(visit);
	choose_window(visit, amp_trail_slot(visit->state->readahead));
}

/* A lookup may come upon a mark by chance. A scan comes to that of the latest window. */
static bool mark_is_stray(const struct amp_visit *visit, const struct amp_habit *habit)
{
	return amp_habit_narrows(habit) &&
	       !(amp_habit_began_stream(habit) &&
		 ra_has_index(&visit->file->f_ra, visit->miss.wanted.end - 1));
}

static void follow_mapped_mark(struct amp_visit *visit)
{
	unsigned long stock_pages = visit->miss.stock_pages, nr = tight_window(visit);
	pgoff_t next = page_cache_next_miss(visit->file->f_mapping, visit->vmf->pgoff,
					    2 * stock_pages);

	if (nr < stock_pages && was_evicted(visit, next))
		visit->window = (struct amp_window){
			.kind = AMP_WINDOW_STREAM,
			.pages = { next, next + nr },
		};
}

/* The pages that the task's faults have passed in order, up to this one. */
static unsigned long run_pages(const struct amp_trail *trail, struct vm_fault *vmf)
{
	if (!vmf || !amp_trail_goes_on(trail, vmf))
		return 0;
	return vmf->pgoff - min_t(u64, vmf->pgoff, trail->run_start);
}

static void judge_mark(struct amp_visit *visit, struct amp_trail *trail)
{
	struct amp_reader *reader = visit->reader.reader;
	unsigned long run = run_pages(trail, visit->vmf);
	bool loops = false;

	spin_lock(&reader->lock);
	if (reader->key == visit->reader.key) {
		amp_reader_account(reader);
		if (run < AMP_PROBE_REACH && mark_is_stray(visit, &reader->habit))
			visit->window.kind = AMP_WINDOW_NONE;
		loops = may_loop(&reader->habit, run);
	}
	spin_unlock(&reader->lock);
	if (visit->vmf && visit->window.kind == AMP_WINDOW_STOCK && !loops)
		follow_mapped_mark(visit);
}

/* @folio has PG_readahead, so Linux would read its next window. */
void amp_visit_marked(struct amp_visit *visit, struct folio *folio)
{
	struct amp_trail *trail;

	guard(rcu)();
	/* Under writeback the same bit is PG_reclaim. */
	if (folio_test_writeback(folio) || !begin_visit(visit, folio->index, folio_nr_pages(folio)))
		return;

	trail = amp_trail_slot(visit->state->readahead);
	spin_lock(&trail->lock);
	amp_trail_enter(trail);
	join_trail(visit, trail);
	trail->stock_reach = (struct amp_span){};
	if (visit->rule.mode == AMP_WINDOW_MODE_PINNED)
		visit->window.kind = AMP_WINDOW_NONE;
	else if (may_choose(visit))
		judge_mark(visit, trail);
	spin_unlock(&trail->lock);
}
