/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* How much to read at a miss, for one context in one cgroup. The caller does the locking. */
#ifndef _MM_AMP_WINDOW_H
#define _MM_AMP_WINDOW_H

#include "probe.h"

#define AMP_RECENT_WINDOWS	32

/* A window that we chose. Its fields are cut short, so a match may be chance. */
struct amp_past_window {
	u32 start;
	u16 file;
	u16 nr:15;
	u16 sequel:1;	/* it continued an earlier one */
};

/**
 * struct amp_habit - what a context does around its misses; starts zeroed
 * @share: How often the page at each distance was used; 0 until a probe has seen it.
 * @reach: The pages on each side that are worth reading.
 * @probes: That it has learned from; saturates.
 * @probe_gap: Misses between two probes. It grows while they bring no news.
 * @probe_wait: Misses until the next.
 * @wasteful: Linux's windows were evicted unused, so we choose them.
 * @strikes: Recent back-offs.
 * @debt: Evicted samples of readahead, weighted, less those that were used.
 * @regret: Misses that Linux's window would have saved, less the others, weighted.
 * @calm: Misses since the last sign that memory is short.
 * @chosen: Windows since we took over.
 * @streamed: @chosen after the latest that began a stream, or 0.
 * @backoffs: All so far.
 * @past: The latest windows; a ring, in which @chosen is the place.
 */
struct amp_habit {
	u8 share[AMP_NR_SIDES][AMP_PROBE_REACH];
	u16 reach[AMP_NR_SIDES];
	u8 probes;
	u8 probe_gap;
	u8 probe_wait;
	bool wasteful;
	u8 strikes;
	s16 debt;
	u16 regret;
	u32 calm;
	u32 chosen;
	u32 streamed;
	u32 backoffs;
	struct amp_past_window past[AMP_RECENT_WINDOWS];
};

struct amp_miss {
	u64 file;
	struct amp_span wanted;
	u32 stock_pages;	/* Linux's largest window */
	u32 most_pages;		/* the largest request; no less than that */
	bool refault;
	bool next_cached;	/* the page after @wanted is */
};

enum amp_window_kind {
	AMP_WINDOW_STOCK,	/* Linux chooses */
	AMP_WINDOW_NONE,	/* nothing follows a readahead mark */
	AMP_WINDOW_RECORD,	/* what the context uses at a time, which may be one page */
	AMP_WINDOW_SEQUEL,	/* it has run over its last window */
	AMP_WINDOW_AROUND,	/* like Linux's for a fault, but smaller */
	AMP_WINDOW_STREAM,	/* Linux goes on from this one, ahead of the reader */
};

struct amp_window {
	enum amp_window_kind kind;
	struct amp_span pages;
};

void amp_habit_account(struct amp_habit *habit, u32 used, u32 wasted);
bool amp_habit_wants_probe(struct amp_habit *habit);
void amp_habit_learn(struct amp_habit *habit, const struct amp_probe *probe);
struct amp_window amp_habit_choose(struct amp_habit *habit, const struct amp_miss *miss);

bool amp_habit_streams(const struct amp_habit *habit);
bool amp_habit_began_stream(const struct amp_habit *habit);
bool amp_habit_narrows(const struct amp_habit *habit);

#endif /* _MM_AMP_WINDOW_H */
