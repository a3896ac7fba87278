// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Readahead windows
 *
 * A page beside a miss may be wanted some day. Reading it pays while the cache has room to
 * give, and so Linux's window stands. But once a context's own pages leave as fast as they
 * come, unread or only to be read again, such a page merely pushes out one that is as good.
 * What still pays then is the rest of what the task is using right now: call that a visit.
 *
 * Fault-around hides which pages are used, so the length of a visit is learned from misses
 * alone. One at the edge of a recent window has cost a request, and the context's reach grows.
 * Every other miss takes a little off it, since each page too many costs a transfer. So the
 * reach settles where the two costs meet: at nothing for lookups, and near the size of a
 * record. A visit that goes on and on gets ever larger windows, until Linux's can take over.
 *
 * Only for faults does that make the context a stream. A read() says how much it wants, and
 * one call site often serves scans and lookups alike.
 */
#include "../portable.h"
#include "ghosts.h"
#include "window.h"

/* Half of Linux's smallest readaround. */
#define NEAR_PAGES	(AMP_REQUEST_PAGES / 2 ?: 1)

static u32 epochs_since_loss(struct amp_engine *engine, const struct amp_record *record, u64 file)
{
	return amp_ghost_age(engine, READ_ONCE(record->cache), amp_whole_file(file));
}

/* A file that has lost no page may well fit, whatever became of the context's others. */
bool amp_window_is_ours(struct amp_engine *engine, const struct amp_record *record, u64 file)
{
	return amp_habit_is_short_of_room(record) &&
	       epochs_since_loss(engine, record, file) < AMP_HORIZON;
}

/* A linker puts related code side by side, so a program's reach shrinks from half of Linux's. */
static void start_afresh(struct amp_habit *habit, const struct amp_miss *miss)
{
	if (!miss->in_program)
		return;
	for (enum amp_side side = 0; side < AMP_NR_SIDES; side++)
		WRITE_ONCE(habit->reach[side], NEAR_PAGES / 2 * AMP_REACH_MEMORY);
	WRITE_ONCE(habit->calm, 0);
}

/*
 * The cache would hold as many of Linux's windows as an epoch fetches pages. If most misses come
 * to a group that has had one of so many latest, those windows would save more than they cost.
 */
static void watch_filling(struct amp_engine *engine, struct amp_record *record,
			  const struct amp_miss *miss)
{
	struct amp_page group = amp_whole_group(miss->file, miss->wanted.start);
	struct amp_habit *habit = &record->habit;
	u32 filling = READ_ONCE(habit->filling);
	/* Where those were mostly used, it takes less to bring them back. */
	bool has_wasted = amp_has_wasted(record);
	u32 reach = amp_reach_pages(habit, AMP_BEHIND) + amp_reach_pages(habit, AMP_AHEAD);

	if (amp_ghost_age(engine, READ_ONCE(record->cache), group) <=
	    min_t(u32, 1 + reach / 2, 2 * AMP_LATELY_EPOCHS) >> has_wasted)
		filling++;
	else if (filling)
		filling--;
	amp_ghost_mark(engine, record, group);
	if (filling >= AMP_FEW_SAMPLES * (has_wasted ? AMP_WASTE_SHARE : 1)) {
		WRITE_ONCE(habit->backoffs, READ_ONCE(habit->backoffs) + 1);
		WRITE_ONCE(habit->crowding, amp_least_crowding(record));
		start_afresh(habit, miss);
		filling = 0;
	}
	WRITE_ONCE(habit->filling, filling);
}

/* The pages between @visit and a miss on that @side of it; negative if it is on the other. */
static s64 gap_to(const struct amp_visit *visit, const struct amp_miss *miss, enum amp_side side)
{
	if (side == AMP_AHEAD)
		return (s64)(miss->wanted.start - visit->pages.end);
	return (s64)(visit->pages.start - miss->wanted.start - 1);
}

/* The latest visit that is near @miss. */
static struct amp_visit *visit_beside(struct amp_trail *trail, const struct amp_miss *miss,
				      enum amp_side *side)
{
	for (unsigned int age = 1; age <= ARRAY_SIZE(trail->visits); age++) {
		struct amp_visit *visit =
			&trail->visits[(trail->next - age) % ARRAY_SIZE(trail->visits)];

		*side = gap_to(visit, miss, AMP_AHEAD) >= 0 ? AMP_AHEAD : AMP_BEHIND;
		if (visit->file == miss->file &&
		    (u64)gap_to(visit, miss, *side) <= NEAR_PAGES)
			return visit;
	}
	return NULL;
}

static void widen_reach(struct amp_habit *habit, enum amp_side side, u64 parts,
			const struct amp_miss *miss)
{
	WRITE_ONCE(habit->reach[side],
		   min_t(u64, READ_ONCE(habit->reach[side]) + parts,
			 2ULL * miss->most_pages * AMP_REACH_MEMORY));
}

/* What no request could hold is a stream. Linux can only follow one that goes forwards. */
static struct amp_window around(const struct amp_miss *miss, u64 behind, u64 ahead)
{
	struct amp_window window = { miss->wanted, ahead >= miss->most_pages, false };
	u64 most = max(behind, ahead) >= miss->most_pages ? miss->stock_pages : miss->most_pages;
	u64 room = most - min(most, miss->wanted.end - miss->wanted.start);

	if (behind + ahead > room) {
		behind = div64_u64(behind * room, behind + ahead);
		ahead = room - behind;
	}
	window.pages.start -= min(window.pages.start, behind);
	window.pages.end += ahead;
	return window;
}

/* The longer no visit has outgrown its window, the likelier it is that the code has changed. */
static void narrow_reach(struct amp_habit *habit, const struct amp_miss *miss)
{
	u64 stream = (u64)miss->most_pages * AMP_REACH_MEMORY;
	u32 calm = min_t(u32, READ_ONCE(habit->calm) + 1, AMP_REACH_MEMORY * AMP_REACH_STEP);

	WRITE_ONCE(habit->calm, calm);
	for (enum amp_side side = 0; side < AMP_NR_SIDES; side++) {
		u64 reach = READ_ONCE(habit->reach[side]);
		u64 less = reach * calm / AMP_REACH_MEMORY / AMP_REACH_STEP +
			   AMP_REACH_MEMORY / AMP_REQUEST_PAGES;
		u64 narrower = reach - min(reach, less);

		/* A stream had Linux's window, and must not get a wider one for being none. */
		if (reach >= stream && narrower < stream)
			narrower = min_t(u64, narrower, miss->stock_pages * AMP_REACH_MEMORY);
		WRITE_ONCE(habit->reach[side], narrower);
	}
}

static struct amp_window usual_window(const struct amp_habit *habit, const struct amp_miss *miss)
{
	u32 behind = amp_reach_pages(habit, AMP_BEHIND), ahead = amp_reach_pages(habit, AMP_AHEAD);
	struct amp_window window = around(miss, behind, ahead);

	/* Code that streams may turn round. It comes from the side that is cached. */
	if (max(behind, ahead) >= miss->most_pages)
		return around(miss, miss->goes_back ? miss->most_pages : 0,
			      miss->goes_back ? 0 : miss->most_pages);
	if (amp_span_has(miss->begun, miss->wanted.start)) {
		window.pages.start = max(window.pages.start, miss->begun.start);
		window.pages.end = min(window.pages.end, miss->begun.end);
	}
	return window;
}

/*
 * Two visits may be neighbours by chance. So only a task that has run straight over the edge
 * of its last window is believed at once, and even then the first sequel is a small one.
 */
static struct amp_window prolong_visit(struct amp_habit *habit, struct amp_visit *visit,
				       const struct amp_miss *miss, enum amp_side side,
				       bool is_latest)
{
	u64 gap = gap_to(visit, miss, side), step = amp_reach_pages(habit, side) / AMP_REACH_STEP;
	u64 more = 2 * max_t(u64, step, visit->beyond);
	bool is_overrun = is_latest && gap <= step;
	struct amp_window window;

	if (is_overrun) {
		u64 growth = min_t(u64, step, AMP_REQUEST_PAGES / AMP_REACH_STEP) ?: 1;

		if (visit->sequels)
			growth = miss->mapped ? visit->beyond / 2 / visit->calm / visit->calm : 0;
		WRITE_ONCE(habit->calm, 0);
		widen_reach(habit, side,
			    growth * AMP_REACH_MEMORY / (visit->calm / NEAR_PAGES + 1), miss);
	} else {
		/* One more page would have saved one in so many of such misses. */
		widen_reach(habit, side, AMP_REACH_MEMORY / NEAR_PAGES, miss);
	}
	if (++visit->sequels > AMP_CHANCE_MISSES || is_overrun) {
		window = around(miss, side == AMP_BEHIND ? more : 0, side == AMP_AHEAD ? more : 0);
		window.is_sequel = true;
		visit->beyond = min_t(u64, miss->most_pages,
				      visit->beyond + gap + window.pages.end - window.pages.start);
	} else {
		window = usual_window(habit, miss);
	}
	visit->is_stream = window.is_stream;
	visit->pages.start = min(visit->pages.start, window.pages.start);
	visit->pages.end = max(visit->pages.end, window.pages.end);
	return window;
}

/* A fault in a file that is losing pages, by code that has yet to make good use of a window. */
static bool is_in_doubt(struct amp_engine *engine, const struct amp_record *record,
			const struct amp_miss *miss)
{
	return miss->mapped && (amp_has_wasted(record) || !READ_ONCE(record->counts.ahead.used)) &&
	       epochs_since_loss(engine, record, miss->file) < AMP_EPOCHS;
}

static bool is_ours_at(struct amp_engine *engine, const struct amp_record *record,
		       const struct amp_miss *miss)
{
	if (amp_window_is_ours(engine, record, miss->file))
		return true;
	/* Wide windows have proved better. */
	if (READ_ONCE(record->habit.backoffs))
		return false;
	/*
	 * Where Linux reads single pages, ours are no narrower. And a large program faults on its
	 * data from hundreds of places, most too seldom to see their own pages leave.
	 */
	return miss->is_given_up || (!miss->in_program && !amp_fetches_often(record) &&
				     is_in_doubt(engine, record, miss));
}

/* Linux's window would push out all that a small cache holds, and so the evidence against it. */
static struct amp_window wide_window(struct amp_engine *engine, const struct amp_record *record,
				     const struct amp_miss *miss)
{
	const struct amp_cache *cache = READ_ONCE(record->cache);
	u64 room = (u64)READ_ONCE(cache->clock.capacity) << engine->shift;
	struct amp_window window = {};
	u64 pages = 0;

	if (miss->is_given_up)
		return around(miss, NEAR_PAGES, NEAR_PAGES);
	if (!miss->mapped || miss->stock_pages >= miss->linux_pages)
		return window;
	if (is_in_doubt(engine, record, miss))
		pages = miss->stock_pages;
	else if (READ_ONCE(cache->evictions) && miss->linux_pages > room / 2)
		pages = max_t(u64, miss->stock_pages, room / 4);
	if (pages) {
		window.pages.start = miss->wanted.start - min(miss->wanted.start, pages / 2);
		window.pages.end = window.pages.start + pages;
	}
	return window;
}

/* A header and its body may be read by different code, but a long visit is its latest user's. */
struct amp_window amp_window_choose(struct amp_engine *engine, struct amp_record *record,
				    struct amp_trail *trail, const struct amp_miss *miss)
{
	struct amp_visit *latest = &trail->visits[(trail->next - 1) % ARRAY_SIZE(trail->visits)];
	bool is_ours = is_ours_at(engine, record, miss);
	struct amp_record *owner = NULL;
	struct amp_visit *visit = NULL;
	struct amp_window window;
	enum amp_side side;

	if (READ_ONCE(record->habit.faults) != miss->mapped) {
		WRITE_ONCE(record->habit.faults, miss->mapped);
		start_afresh(&record->habit, miss);
	}
	if (miss->mapped)
		amp_ghost_mark(engine, record, amp_faulted_file(miss->file));
	if (is_ours || (latest->record && latest->file == miss->file))
		visit = visit_beside(trail, miss, &side);
	if (visit)
		owner = visit->sequels ? record : amp_record_by_id(engine, visit->record);
	if (owner && is_ours_at(engine, owner, miss)) {
		window = prolong_visit(&owner->habit, visit, miss, side, visit == latest);
		if (!window.is_sequel)
			watch_filling(engine, owner, miss);
		return window;
	}
	if (!is_ours) {
		latest->is_stream = false;
		return wide_window(engine, record, miss);
	}

	watch_filling(engine, record, miss);
	window = usual_window(&record->habit, miss);
	narrow_reach(&record->habit, miss);
	trail->visits[trail->next++ % ARRAY_SIZE(trail->visits)] = (struct amp_visit){
		.file = miss->file,
		.pages = window.pages,
		.record = READ_ONCE(record->id),
		.calm = READ_ONCE(record->habit.calm) ?: 1,
		.is_stream = window.is_stream,
	};
	return window;
}

/*
 * Linux is about to read @ahead, since the task has come to a mark. Returns false if that is
 * no sequel to a visit of its own: a lookup may come upon a mark by chance.
 */
bool amp_window_follow(struct amp_record *record, struct amp_trail *trail,
		       const struct amp_miss *ahead, bool is_ours)
{
	enum amp_side side;
	struct amp_visit *visit = visit_beside(trail, ahead, &side);

	if (!visit || side != AMP_AHEAD || !visit->is_stream) {
		/* Two marks with no miss between them show a stream, before we need to know. */
		if (!is_ours)
			trail->visits[(trail->next - 1) % ARRAY_SIZE(trail->visits)] =
				(struct amp_visit){ .file = ahead->file, .pages = ahead->wanted,
						    .is_stream = true };
		return false;
	}
	/* The task has used what lies before the last window, and no more for certain. */
	if (visit->beyond >= ahead->most_pages && READ_ONCE(record->habit.faults)) {
		WRITE_ONCE(record->habit.calm, 0);
		widen_reach(&record->habit, side, (u64)ahead->most_pages * AMP_REACH_MEMORY, ahead);
	}
	visit->beyond = min_t(u64, visit->beyond + visit->pages.end - visit->pages.start,
			      ahead->most_pages);
	visit->pages = ahead->wanted;
	return true;
}
