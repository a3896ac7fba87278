// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * That a page has long been idle proves little if it is read at random: it is as likely
 * to be needed as any of its kind. So idle pages are also judged together, by the I/O
 * that the hits on all of them save.
 */
#include "../portable.h"
#include "worth.h"

/* Hits come in bursts, so their rate is taken over more than one period. */
#define PERIODS		2

/* A fetched page came in a request of @pages. */
void amp_worth_requested(struct amp_worth *worth, u32 pages)
{
	int parts = AMP_REQUEST_PARTS / pages;

	if (worth->requests < U8_MAX)
		worth->requests++;
	worth->request_parts += DIV_ROUND_CLOSEST(parts - worth->request_parts, worth->requests);
}

void amp_worth_idle_hit(struct amp_worth *worth, u32 now, u32 period)
{
	u64 window = (u64)PERIODS * period;
	u32 span = now - worth->since;

	if (span > 2 * window) {
		worth->hits = 0;
		worth->since = now - period;
	} else if (span > window) {
		worth->hits /= 2;
		worth->since += span / 2;
	}
	worth->hits++;
}

/*
 * Whether an idle page, whose miss would have @cost, saves more than a rival that is
 * hit once in each @rival_period.
 */
bool amp_worth_exceeds(const struct amp_worth *worth, u32 cost, u32 now, u32 rival_cost,
		       u32 rival_period)
{
	u32 span = now - worth->since ?: 1;
	u64 hits = div_u64((u64)worth->hits * rival_period, span);

	if (span > 2ULL * PERIODS * rival_period)
		return false;
	return min_t(u64, hits, U32_MAX) * cost > (u64)worth->idle * rival_cost;
}
