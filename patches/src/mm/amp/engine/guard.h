/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Keeps score against stock reclaim in one cache, and calls a halt when AMP loses. */
#ifndef _MM_AMP_GUARD_H
#define _MM_AMP_GUARD_H

#include "../portable.h"

/* Counts are in samples, times in ticks of the cache's clock. */
struct amp_guard {
	u64 influence_ends;	/* until when the cache shows our doing */
	u64 resume_at;
	s64 balance;		/* the cost of recent wins less that of losses */
	u32 backoffs;
	u8 strikes;		/* back-offs since the last clear win */
};

void amp_guard_acted(struct amp_guard *guard, u64 now, u32 period, u32 capacity);
void amp_guard_won(struct amp_guard *guard, u32 cost, u32 capacity);
bool amp_guard_lost(struct amp_guard *guard, u32 cost, u64 now, u32 capacity);

static inline bool amp_guard_answerable(const struct amp_guard *guard, u64 now)
{
	return now < guard->influence_ends;
}

static inline bool amp_guard_backing_off(const struct amp_guard *guard, u64 now)
{
	return now < guard->resume_at;
}

#endif /* _MM_AMP_GUARD_H */
