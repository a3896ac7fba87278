// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Whether demoting pages without a pattern is worth its work. Uniform reads come back late
 * too, and no order helps them. Two periods show which it is, however many contexts take
 * part, so a cache has one trial for all. Savings extend it, and new code starts it again.
 */
#include "../portable.h"
#include "trial.h"

/* So many demotions are paid for by one read that they save. */
#define DEMOTIONS_PER_HIT	32

bool amp_trial_goes_on(const struct amp_fetch *fetch, const struct amp_evidence *evidence)
{
	u32 period = max(amp_evidence_period(evidence), amp_cache_capacity(fetch->cache));

	return !fetch->partition->tried || fetch->cache->trial_debt <= 2LL * period;
}

void amp_trial_demoted(struct amp_fetch *fetch)
{
	struct amp_cache *cache = fetch->cache;

	if (!fetch->partition->tried)
		cache->trial_debt = min_t(s64, cache->trial_debt, 0);
	fetch->partition->tried = true;
	cache->last_demoter = AMP_NO_PARTITION;
	cache->trial_debt++;
}

void amp_trial_saved(struct amp_cache *cache, const struct amp_partition *partition, s64 reads)
{
	if (partition->tried)
		cache->trial_debt -= reads * DEMOTIONS_PER_HIT;
}
