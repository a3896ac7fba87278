/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A domain: the sampled picture of one memory cgroup's page cache. */
#ifndef _MM_AMP_DOMAIN_H
#define _MM_AMP_DOMAIN_H

#include "guard.h"
#include "samples.h"

/* What a cgroup holds, in samples. */
struct amp_load {
	u32 unmapped_file;
	u32 swappable;
	u32 free;		/* what it can still take without reclaim */
};

struct amp_domain {
	u64 cgroup;		/* 0 in an unused slot */
	u64 clock;		/* ticks at each access that plain LRU would miss */
	struct amp_queue reach;	/* what plain LRU would hold, by last access */
	struct amp_queue kept;	/* resident, though LRU would have let it go */
	u32 resident;
	u32 proven;		/* of those, used more than once */
	u32 spare;		/* or discarded and clean */

	u32 unseen;		/* cached, but never used under our eyes */
	u32 unseen_credit;	/* how much of it loops may still displace */
	u64 unseen_granted;

	u32 free;
	u32 swappable;
	u32 swappable_mark;
	u32 swap_wait;		/* evictions since swapping last made room */

	u64 last_eviction;
	u64 last_blunder;	/* of reclaim: a proven page went, and much older ones stayed */
	u64 last_demotion;
	u64 lag_ends;		/* until when reclaim counts as worse than plain LRU */
	u32 lag;		/* its recent losses against that LRU, less its wins */
	u32 demand;		/* for the pages that plain LRU is about to evict */
	s32 regret;		/* written-off pages that were soon needed, less the others */
	u32 loop_period;	/* of the loop that fetched last */
	u32 unflushed;		/* written pages that wait to be demoted */

	struct amp_guard guard;
	s64 saved;
};

void amp_domain_tick(struct amp_domain *domain);
u32 amp_domain_capacity(const struct amp_domain *domain);
void amp_domain_set_load(struct amp_domain *domain, const struct amp_load *load);
void amp_domain_note_eviction(struct amp_domain *domain, const struct amp_samples *samples,
			      const struct amp_sample *victim);

void amp_domain_link(struct amp_domain *domain, struct amp_samples *samples,
		     struct amp_sample *sample);
void amp_domain_unlink(struct amp_domain *domain, struct amp_samples *samples,
		       struct amp_sample *sample);
void amp_domain_reflag(struct amp_domain *domain, struct amp_sample *sample, u8 flags);
void amp_domain_empty(struct amp_domain *domain, struct amp_samples *samples);

void amp_domain_score_reclaim(struct amp_domain *domain, bool won);
bool amp_domain_reclaim_lags(const struct amp_domain *domain);

bool amp_domain_lately(const struct amp_domain *domain, u64 time);
bool amp_domain_is_cold(const struct amp_domain *domain, const struct amp_samples *samples,
			const struct amp_sample *sample);
void amp_domain_note_demand(struct amp_domain *domain);
bool amp_domain_in_demand(const struct amp_domain *domain);
bool amp_domain_worth_protecting(const struct amp_domain *domain, u32 run);
bool amp_domain_take_unseen_room(struct amp_domain *domain, u32 stale_age);
bool amp_domain_is_stale(const struct amp_domain *domain, const struct amp_sample *sample,
			 u32 stale_age);
void amp_domain_write_off(struct amp_domain *domain, struct amp_sample *sample);
void amp_domain_note_comeback(struct amp_domain *domain, const struct amp_sample *sample);
struct amp_sample *amp_domain_idlest(struct amp_domain *domain, struct amp_samples *samples);
void amp_domain_start_over(struct amp_domain *domain, struct amp_samples *samples,
			   struct amp_sample *idlest);

#endif /* _MM_AMP_DOMAIN_H */
