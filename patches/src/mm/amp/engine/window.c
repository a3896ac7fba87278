// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Readahead pays in two ways. A page next to a miss may be part of the same record,
 * which does not depend on memory. Or it may be wanted some day, which pays while
 * the cache is filling, and otherwise only pushes out a page that is as good.
 *
 * Probes measure the first. For the second, Linux's window stands until its pages
 * are seen to be evicted unused. From then on a miss reads what its context goes on
 * to use: one page for a lookup, or a record, in either direction.
 *
 * A miss at the edge of a recent window needs no probe: the context has begun to
 * scan, and its windows double until Linux can take over.
 *
 * The guard gives a context back to Linux when Linux's window would have saved most
 * of its requests, or when it is filling a part of a file that nothing evicts. Each
 * time, it takes twice the waste to win the context again.
 */
#include "../portable.h"
#include "window.h"

#define SHARE_NEVER		1
#define SHARE_ALWAYS		255
/* A request costs as much as a few pages, so a page is worth reading at these odds. */
#define SHARE_WORTHWHILE	(SHARE_ALWAYS * 3 / 10)
/* Shares follow about this many of the latest probes. */
#define SHARE_MEMORY		4
#define MIN_PROBES		2
#define MAX_PROBE_GAP		64
#define STREAM_REACH		(AMP_PROBE_REACH * 7 / 8)

/* Readahead is wasteful if more than one page in four is. */
#define WASTE_WEIGHT		3
#define MAX_DEBT		(2 * WASTE_WEIGHT)
#define MAX_CREDIT		8
#define MIN_SEQUEL		4

/* Linux's window is better if it would save three requests in four. */
#define REGRET_WEIGHT		3
#define MAX_REGRET		32
#define REGRET_WINDOWS		8
#define REGRET_DISTANCE		16

#define MIN_CALM		64
/* With one page in so many cached, each of Linux's windows would have been used again. */
#define FILLING_SHARE		32
#define MAX_STRIKES		6
/* Windows without a back-off after which the strikes are forgiven. */
#define FORGIVING_RUN		4096

bool amp_habit_streams(const struct amp_habit *habit)
{
	return habit->probes >= MIN_PROBES && habit->reach[AMP_AHEAD] >= STREAM_REACH;
}

/* Whether a context that we narrow has lately begun to scan. */
bool amp_habit_began_stream(const struct amp_habit *habit)
{
	return habit->streamed && habit->chosen - habit->streamed < AMP_RECENT_WINDOWS;
}

/* Whether the context gets less than a stream's window, while memory is short. */
bool amp_habit_narrows(const struct amp_habit *habit)
{
	return habit->wasteful && habit->probes >= MIN_PROBES && !amp_habit_streams(habit);
}

static void probe_soon(struct amp_habit *habit)
{
	habit->probe_gap = 0;
	habit->probe_wait = 0;
}

static void back_off(struct amp_habit *habit)
{
	habit->strikes = min_t(u8, habit->strikes + 1, MAX_STRIKES);
	habit->debt = (s16)-(MAX_CREDIT << habit->strikes);
	habit->wasteful = false;
	habit->regret = 0;
	habit->chosen = 0;
	habit->streamed = 0;
	habit->backoffs++;
}

/* Reports samples of the context's readahead that were used, and evicted unused. */
void amp_habit_account(struct amp_habit *habit, u32 used, u32 wasted)
{
	s64 debt = max_t(s64, habit->debt - (s64)used, -(MAX_CREDIT << habit->strikes));

	if (wasted)
		habit->calm = 0;
	/* How our own windows fare says nothing of Linux's. */
	if (habit->wasteful)
		return;
	habit->debt = (s16)min_t(s64, debt + (s64)wasted * WASTE_WEIGHT, MAX_DEBT);
	habit->wasteful = habit->debt == MAX_DEBT;
	if (habit->wasteful)
		probe_soon(habit);
}

/* Ask at each miss that a probe could start from. */
bool amp_habit_wants_probe(struct amp_habit *habit)
{
	if (habit->probe_wait) {
		habit->probe_wait--;
		return false;
	}
	habit->probe_wait = habit->probe_gap;
	return true;
}

static u8 follow_share(u8 share, bool used)
{
	int goal = used ? SHARE_ALWAYS : SHARE_NEVER;

	return share ? share + (goal - share) / SHARE_MEMORY : goal;
}

/* The reach that gains most, which may bridge pages that the context skips. */
static u16 best_reach(const u8 *share)
{
	int gain = 0, best = 0;
	u16 reach = 0;

	for (unsigned int distance = 0; distance < AMP_PROBE_REACH; distance++) {
		if (share[distance])
			gain += share[distance] - SHARE_WORTHWHILE;
		if (gain > best) {
			best = gain;
			reach = distance + 1;
		}
	}
	return reach;
}

/* Returns whether the probe bears out the reach that this side had. */
static bool learn_side(struct amp_habit *habit, const struct amp_probe *probe, enum amp_side side)
{
	unsigned int reach = habit->reach[side], unused = 0, overrun = 0;
	bool running = true;

	for (unsigned int distance = 0; distance < AMP_PROBE_REACH; distance++) {
		bool used = amp_probe_bit(probe->used[side], distance);

		if (amp_probe_bit(probe->known[side], distance))
			continue;
		habit->share[side][distance] = follow_share(habit->share[side][distance], used);
		if (distance < reach) {
			unused += !used;
		} else {
			running &= used;
			overrun += running;
		}
	}
	habit->reach[side] = best_reach(habit->share[side]);
	return unused <= reach / 2 && overrun <= reach / 2;
}

static bool is_filling(const struct amp_habit *habit, const struct amp_probe *probe)
{
	return habit->calm >= (u32)MIN_CALM << habit->strikes && !probe->evicted &&
	       probe->cached >= AMP_NR_SIDES * AMP_PROBE_REACH / FILLING_SHARE;
}

void amp_habit_learn(struct amp_habit *habit, const struct amp_probe *probe)
{
	bool behind = learn_side(habit, probe, AMP_BEHIND);
	bool ahead = learn_side(habit, probe, AMP_AHEAD);

	if (habit->probes < MIN_PROBES)
		habit->probes++;
	if (behind && ahead && habit->probes == MIN_PROBES)
		habit->probe_gap = min(2 * habit->probe_gap + 1, MAX_PROBE_GAP);
	else
		probe_soon(habit);

	if (amp_habit_narrows(habit) && is_filling(habit, probe))
		back_off(habit);
}

static u16 short_file(u64 file)
{
	return file ^ file >> 16 ^ file >> 32 ^ file >> 48;
}

/* Returns NULL if that window was in another file. The latest has age 1. */
static const struct amp_past_window *past_window(const struct amp_habit *habit,
						 const struct amp_miss *miss, unsigned int age)
{
	const struct amp_past_window *past = &habit->past[(habit->chosen - age) %
							  AMP_RECENT_WINDOWS];

	return age <= habit->chosen && past->file == short_file(miss->file) ? past : NULL;
}

/* Finds the window at whose edge the miss lies, and the @side of it. */
static const struct amp_past_window *overrun_window(const struct amp_habit *habit,
						    const struct amp_miss *miss,
						    enum amp_side *side)
{
	for (unsigned int age = 1; age <= AMP_RECENT_WINDOWS; age++) {
		const struct amp_past_window *past = past_window(habit, miss, age);

		if (!past)
			continue;
		*side = (u32)miss->wanted.end == past->start ? AMP_BEHIND : AMP_AHEAD;
		if (*side == AMP_BEHIND || (u32)miss->wanted.start == past->start + past->nr)
			return past;
	}
	return NULL;
}

static bool stock_would_hit(const struct amp_habit *habit, const struct amp_miss *miss)
{
	s32 radius = (s32)min_t(u32, miss->stock_pages / 2, REGRET_DISTANCE);

	for (unsigned int age = 1; age <= REGRET_WINDOWS; age++) {
		const struct amp_past_window *past = past_window(habit, miss, age);
		s32 distance = past ? (s32)((u32)miss->wanted.start - past->start) : radius;

		if (distance >= -radius && distance < radius)
			return true;
	}
	return false;
}

static void keep_score(struct amp_habit *habit, const struct amp_miss *miss)
{
	habit->calm = miss->refault ? 0 : min_t(u32, habit->calm, U32_MAX - 1) + 1;
	if (habit->chosen == FORGIVING_RUN)
		habit->strikes = 0;

	if (!stock_would_hit(habit, miss))
		habit->regret -= min_t(u16, habit->regret, REGRET_WEIGHT);
	else if (++habit->regret == MAX_REGRET)
		back_off(habit);
}

/* Pages ahead come first, if not all fit into a request. */
static struct amp_window around(const struct amp_miss *miss, enum amp_window_kind kind,
				u64 behind, u64 ahead)
{
	u64 room = miss->most_pages - min_t(u64, miss->most_pages, amp_span_pages(miss->wanted));

	ahead = min(ahead, room);
	return (struct amp_window){
		.kind = kind,
		.pages = amp_span_widen(miss->wanted, min(behind, room - ahead), ahead),
	};
}

/*
 * No more at once than a probe can vouch for. Linux is as quick for large reads, and
 * better if the stream has turned round.
 */
static struct amp_window stream(const struct amp_miss *miss)
{
	u64 pages = min_t(u32, miss->stock_pages, AMP_PROBE_REACH);

	if (amp_span_pages(miss->wanted) > pages / 2 || miss->next_cached)
		return (struct amp_window){ .kind = AMP_WINDOW_STOCK };
	return around(miss, AMP_WINDOW_STREAM, 0, pages - amp_span_pages(miss->wanted));
}

/* Two records may be neighbours by chance, so the first sequel is no larger than one. */
static struct amp_window sequel(const struct amp_habit *habit, const struct amp_miss *miss,
				const struct amp_past_window *past, enum amp_side side)
{
	u64 more = max_t(u64, habit->reach[side], MIN_SEQUEL - 1);

	if (past->sequel) {
		more = max_t(u64, more, 2 * past->nr - 1);
		if (side == AMP_AHEAD && more >= min_t(u32, miss->stock_pages, AMP_PROBE_REACH))
			return stream(miss);
		more = min_t(u64, more, miss->stock_pages);
	}
	return around(miss, AMP_WINDOW_SEQUEL, side == AMP_BEHIND ? more : 0,
		      side == AMP_AHEAD ? more : 0);
}

static void remember(struct amp_habit *habit, const struct amp_miss *miss,
		     const struct amp_window *window)
{
	habit->past[habit->chosen++ % AMP_RECENT_WINDOWS] = (struct amp_past_window){
		.start = window->pages.start,
		.file = short_file(miss->file),
		.nr = min_t(u64, amp_span_pages(window->pages), BIT(15) - 1),
		.sequel = window->kind != AMP_WINDOW_RECORD,
	};
	if (window->kind == AMP_WINDOW_STREAM)
		habit->streamed = habit->chosen;
}

/* Chooses the window for a miss. Not for one that finds memory to spare. */
struct amp_window amp_habit_choose(struct amp_habit *habit, const struct amp_miss *miss)
{
	const struct amp_past_window *past;
	struct amp_window window;
	enum amp_side side;

	if (amp_habit_streams(habit))
		return stream(miss);
	if (amp_habit_narrows(habit))
		keep_score(habit, miss);
	if (!amp_habit_narrows(habit))
		return (struct amp_window){ .kind = AMP_WINDOW_STOCK };

	past = overrun_window(habit, miss, &side);
	if (past)
		window = sequel(habit, miss, past, side);
	else
		window = around(miss, AMP_WINDOW_RECORD, habit->reach[AMP_BEHIND],
				habit->reach[AMP_AHEAD]);
	if (window.kind != AMP_WINDOW_STOCK)
		remember(habit, miss, &window);
	return window;
}
