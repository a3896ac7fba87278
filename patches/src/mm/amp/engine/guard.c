// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The guard.
 *
 * A win is I/O that only stock reclaim would have made, a loss the opposite, and
 * each counts by its cost. Wins are banked only up to half the cache, so that a good
 * past cannot pay for a bad present. Each back-off lasts twice as long as the one
 * before, which makes the cost of trying again vanish against the length of a run.
 */
#include "../portable.h"
#include "guard.h"
#include "samples.h"

/* The first back-off, in times that the cache is read through. */
#define BACKOFF_TURNOVERS	8
#define MAX_STRIKES		6

void amp_guard_acted(struct amp_guard *guard, u64 now, u32 period, u32 capacity)
{
	u64 ends = now + 2 * (u64)max(period, capacity);

	guard->influence_ends = max(guard->influence_ends, ends);
}

void amp_guard_won(struct amp_guard *guard, u32 cost, u32 capacity)
{
	if (guard->balance < (s64)cost * (capacity / 2))
		guard->balance += cost;
	else
		guard->strikes = 0;
}

/* Returns true if this loss starts a back-off. */
bool amp_guard_lost(struct amp_guard *guard, u32 cost, u64 now, u32 capacity)
{
	s64 tolerated = (s64)cost * max_t(u32, capacity / 8, AMP_ENOUGH_SAMPLES);

	if (amp_guard_backing_off(guard, now))
		return false;
	guard->balance -= cost;
	if (guard->balance > -tolerated)
		return false;

	guard->resume_at = now + ((u64)capacity * BACKOFF_TURNOVERS << guard->strikes);
	guard->balance = 0;
	guard->backoffs++;
	if (guard->strikes < MAX_STRIKES)
		guard->strikes++;
	return true;
}
