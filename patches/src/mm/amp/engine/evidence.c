// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The detector.
 *
 * Only one question is ever put to it: should a page that this code has just
 * brought in leave early? So it follows fetched pages to their first reuse, by
 * anyone, and ignores later hits.
 *
 * A reuse is near if plain LRU would still have held the page. Evicting early
 * can only lose near reuses, and wins far ones if the pages that stay are due
 * sooner than the page just used. That holds when pages come back in the order
 * in which they came (a loop), or after much the same time (shuffled passes).
 * Independent accesses have neither property: their reuse times are
 * exponential or worse, with a mean deviation of 2/e of the mean or more,
 * against 1/3 for shuffled passes.
 */
#include "../portable.h"
#include "evidence.h"

#define SHARE_ONE		(1 << 15)
#define TIME_SHIFT		4
#define MAX_TIME		(U32_MAX >> (TIME_SHIFT + 1))
/* Means follow about this many of the latest samples. */
#define MEMORY			32

/* Returns that make a loop; reuses that make a deviation, or an order, meaningful. */
#define MIN_RETURNS		4
#define MIN_REUSES_FOR_SPREAD	48
#define MIN_REUSES_FOR_ORDER	12

/* Deviations, in percent of the period. */
#define EVEN_SPREAD		12
#define NARROW_SPREAD		30
#define MAX_SPREAD		45

/* Code repeats itself while under one fetch in nine is of a new page. */
#define NEW_PAGE_WEIGHT		8
#define MIN_REPEATS		12
#define MAX_REPEATS		(2 * MIN_REPEATS)

#define FEW			(SHARE_ONE / 8)
#define SOME			(SHARE_ONE / 4)

/* One-shot code may have one reuse in this many fetches. */
#define REUSE_WEIGHT		16
#define MIN_ONESHOT_RUN		8

static u32 follow(u32 mean, u32 value, u32 weight)
{
	if (value > mean)
		return mean + (value - mean + weight - 1) / weight;
	return mean - (mean - value + weight - 1) / weight;
}

u32 amp_evidence_period(const struct amp_evidence *evidence)
{
	return evidence->period >> TIME_SHIFT;
}

/* Hardly any page comes back later than its period by more than this. */
u32 amp_evidence_spread(const struct amp_evidence *evidence)
{
	return evidence->deviation * 4ULL >> TIME_SHIFT;
}

bool amp_evidence_fits_lru(const struct amp_evidence *evidence)
{
	return evidence->near_share > SHARE_ONE - FEW;
}

/* Whether the facts allow acting on a pattern that a policy, or we, expect. */
bool amp_evidence_bears_out(const struct amp_evidence *evidence, enum amp_pattern claim)
{
	if (claim == AMP_PATTERN_ONESHOT)
		return evidence->near_share < FEW;

	/* Back and forth, the newest pages are due first: LRU is optimal. */
	return claim == AMP_PATTERN_LOOP && evidence->returns &&
	       !amp_evidence_fits_lru(evidence) && evidence->back_share < SHARE_ONE - SOME;
}

bool amp_evidence_in_order(const struct amp_evidence *evidence)
{
	return evidence->returns >= MIN_RETURNS && evidence->back_share < SOME;
}

static bool spread_is_under(const struct amp_evidence *evidence, u32 percent)
{
	return (u64)evidence->deviation * 100 < (u64)evidence->period * percent;
}

/* Chance often puts a few reuses in order. So the fewer they are, the more they must show. */
static bool returns_in_order(const struct amp_evidence *evidence)
{
	if (evidence->near_share >= FEW || evidence->back_share >= FEW)
		return false;
	return evidence->reuses >= MIN_REUSES_FOR_ORDER ||
	       (evidence->repeats >= MIN_RETURNS && spread_is_under(evidence, EVEN_SPREAD));
}

/*
 * Until independent reads have been over most of their data, their long reuse times
 * are yet to come, and the rest deviate by only half of their mean.
 */
static bool returns_on_time(const struct amp_evidence *evidence)
{
	return evidence->reuses >= MIN_REUSES_FOR_SPREAD &&
	       spread_is_under(evidence,
			       evidence->repeats >= MIN_REPEATS ? MAX_SPREAD : NARROW_SPREAD);
}

static bool is_loop(const struct amp_evidence *evidence)
{
	return evidence->returns >= MIN_RETURNS &&
	       amp_evidence_bears_out(evidence, AMP_PATTERN_LOOP) &&
	       (returns_in_order(evidence) || returns_on_time(evidence));
}

/* In no order and at no set time, perhaps, but seldom while plain LRU would hold them. */
bool amp_evidence_returns_late(const struct amp_evidence *evidence)
{
	return evidence->returns >= MIN_RETURNS && evidence->near_share < SOME;
}

/*
 * Waiting for pages to fall off plain LRU would be proof, but by then a scan has
 * emptied the cache. A third of it leaves a hot set of more than half intact.
 */
static u32 oneshot_run(u32 capacity)
{
	return max_t(u32, capacity / 3, MIN_ONESHOT_RUN);
}

void amp_evidence_fetched(struct amp_evidence *evidence, bool seen_before, u32 capacity)
{
	if (!seen_before)
		evidence->repeats -= min_t(u8, evidence->repeats, NEW_PAGE_WEIGHT);
	else if (evidence->repeats < MAX_REPEATS)
		evidence->repeats++;
	if (evidence->fetches < U32_MAX)
		evidence->fetches++;
	if (evidence->unanswered < U32_MAX)
		evidence->unanswered++;
	if (evidence->dry_run < U32_MAX)
		evidence->dry_run++;
	if (evidence->returns >= MIN_RETURNS &&
	    evidence->unanswered > oneshot_run(capacity) + 2 * amp_evidence_period(evidence)) {
		evidence->returns = 0;
		evidence->reuses = 0;
	}
}

static void note_timing(struct amp_evidence *evidence, u32 stamp, u32 now)
{
	u32 time = min_t(u32, now - stamp, MAX_TIME) << TIME_SHIFT;
	u32 weight = min_t(u32, evidence->reuses, MEMORY);
	bool back = (s32)(stamp - evidence->last_stamp) < 0;
	u32 distance;

	evidence->period = follow(evidence->period, time, weight);
	distance = max(time, evidence->period) - min(time, evidence->period);
	evidence->deviation = follow(evidence->deviation, distance, weight);
	/* Pages that were fetched within one tick have no order. */
	if (weight > 1 && stamp != evidence->last_stamp)
		evidence->back_share = follow(evidence->back_share, back ? SHARE_ONE : 0,
					      weight - 1);
	evidence->last_stamp = stamp;
}

void amp_evidence_reused(struct amp_evidence *evidence, u32 stamp, u32 now, bool near,
			 u32 capacity)
{
	u32 unanswered = min(evidence->unanswered, capacity + MIN_RETURNS * REUSE_WEIGHT);

	evidence->unanswered = unanswered - min_t(u32, unanswered, REUSE_WEIGHT);
	evidence->dry_run = 0;
	if (evidence->reuses < MIN_REUSES_FOR_SPREAD)
		evidence->reuses++;
	note_timing(evidence, stamp, now);

	if (near) {
		evidence->outlived = 0;
		evidence->near_share = follow(evidence->near_share, SHARE_ONE, MEMORY);
		if (amp_evidence_fits_lru(evidence))
			evidence->returns = 0;
	} else if (evidence->returns < MIN_RETURNS) {
		evidence->returns++;
	}
}

void amp_evidence_aged_out(struct amp_evidence *evidence)
{
	evidence->near_share = follow(evidence->near_share, 0, MEMORY);
	if (evidence->outlived < MIN_RETURNS)
		evidence->outlived++;
}

void amp_evidence_deleted(struct amp_evidence *evidence)
{
	evidence->outlived = 0;
}

/* Whether its pages are still unread and undeleted when reclaim gets to them. */
bool amp_evidence_outlives_cache(const struct amp_evidence *evidence)
{
	return evidence->outlived >= MIN_RETURNS;
}

bool amp_evidence_may_be_scan(const struct amp_evidence *evidence)
{
	return evidence->unanswered && evidence->near_share < FEW && !evidence->returns;
}

enum amp_pattern amp_evidence_verdict(const struct amp_evidence *evidence, u32 capacity)
{
	if (is_loop(evidence))
		return AMP_PATTERN_LOOP;
	if (evidence->unanswered >= oneshot_run(capacity) &&
	    amp_evidence_bears_out(evidence, AMP_PATTERN_ONESHOT))
		return AMP_PATTERN_ONESHOT;
	return AMP_PATTERN_DEFAULT;
}
