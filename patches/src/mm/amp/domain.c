// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * How large the cache is, and what in it is idle.
 *
 * The cache is as large as the number of sampled pages that are resident,
 * whether a cgroup, its parent or the machine sets the bound.
 */
#include "portable.h"
#include "domain.h"

/* Times that the cache is read through before we stop expecting swap to help. */
#define SWAP_PATIENCE		8
/* Sampling error, readahead and metadata: unseen pages that are not idle. */
#define UNSEEN_MARGIN		8
#define MIN_PROVEN_SHARE	16
#define RECENT_SHARE		4

/* Demand rises with each use of a cold page, and falls by one with each tick. */
#define DEMAND_STEP		16
#define HIGH_DEMAND		DEMAND_STEP
#define MAX_DEMAND		(3 * DEMAND_STEP)
#define COLD_SHARE		4

/* At full regret, a share of the cache, a page may idle this many times longer. */
#define REGRET_SHARE		8
#define MAX_EXTRA_IDLING	3

/* Reclaim lags once it has lost this share of the cache, and is then led for some turnovers. */
#define LAG_SHARE		32
#define MIN_LAG			16
#define LAG_TURNOVERS		4
/* Where the two are equally good, the score is to stay near 0. */
#define WIN_WEIGHT		4
/* Releasing has its own errors, so one loss in this many misses is forgiven. */
#define FORGIVEN_SHARE		8

void amp_domain_tick(struct amp_domain *domain)
{
	domain->clock++;
	if (domain->demand)
		domain->demand--;
	if (domain->lag && domain->clock % FORGIVEN_SHARE == 0)
		domain->lag--;
}

/* What stock reclaim could give to the files that are in use. */
u32 amp_domain_capacity(const struct amp_domain *domain)
{
	bool swap_helps = domain->swap_wait / SWAP_PATIENCE <= domain->resident;

	return domain->resident + domain->unseen + (swap_helps ? domain->swappable : 0);
}

void amp_domain_set_load(struct amp_domain *domain, const struct amp_load *load)
{
	u32 explained = domain->resident + load->unmapped_file / UNSEEN_MARGIN;
	u32 mark = domain->swappable_mark;

	domain->unseen = load->unmapped_file - min(explained, load->unmapped_file);

	domain->free = load->free;
	domain->swappable = load->swappable;
	if (load->swappable < mark - mark / 8 || load->swappable / 2 > mark) {
		domain->swappable_mark = load->swappable;
		domain->swap_wait = 0;
	}
}

void amp_domain_note_eviction(struct amp_domain *domain, const struct amp_samples *samples,
			      const struct amp_sample *victim)
{
	if ((victim->flags & AMP_SAMPLE_PROVEN) && (victim->flags & AMP_SAMPLE_IN_REACH) &&
	    victim->stamp - amp_queue_oldest(samples, &domain->reach)->stamp >
	    domain->resident / RECENT_SHARE)
		domain->last_blunder = domain->clock;
	domain->last_eviction = domain->clock;
	if (domain->swap_wait < U32_MAX)
		domain->swap_wait++;
}

static struct amp_queue *queue_of(struct amp_domain *domain, struct amp_samples *samples,
				  const struct amp_sample *sample)
{
	if (sample->flags & AMP_SAMPLE_IN_REACH)
		return &domain->reach;
	return sample->flags & AMP_SAMPLE_RESIDENT ? &domain->kept : &samples->ghosts;
}

static void count(struct amp_domain *domain, u8 flags, int sign)
{
	if (!(flags & AMP_SAMPLE_RESIDENT))
		return;
	domain->resident += sign;
	if (flags & AMP_SAMPLE_PROVEN)
		domain->proven += sign;
	if ((flags & AMP_SAMPLE_DISCARDED) && !(flags & AMP_SAMPLE_DIRTY))
		domain->spare += sign;
}

/* A sample's flags choose its queue, and what it counts for. */
void amp_domain_link(struct amp_domain *domain, struct amp_samples *samples,
		     struct amp_sample *sample)
{
	amp_queue_push(samples, queue_of(domain, samples, sample), sample);
	count(domain, sample->flags, 1);
}

void amp_domain_unlink(struct amp_domain *domain, struct amp_samples *samples,
		       struct amp_sample *sample)
{
	amp_queue_unlink(samples, queue_of(domain, samples, sample), sample);
	count(domain, sample->flags, -1);
}

/* For a change of flags that leaves @sample on its queue. */
void amp_domain_reflag(struct amp_domain *domain, struct amp_sample *sample, u8 flags)
{
	count(domain, sample->flags, -1);
	sample->flags = flags;
	count(domain, flags, 1);
}

void amp_domain_empty(struct amp_domain *domain, struct amp_samples *samples)
{
	struct amp_sample *sample;

	while ((sample = amp_queue_oldest(samples, &domain->reach)) ||
	       (sample = amp_queue_oldest(samples, &domain->kept))) {
		amp_domain_unlink(domain, samples, sample);
		amp_samples_remove(samples, sample);
	}
}

/* For an access on which stock reclaim, left to itself, and plain LRU differ. */
void amp_domain_score_reclaim(struct amp_domain *domain, bool won)
{
	u32 capacity = amp_domain_capacity(domain);

	if (won) {
		domain->lag -= min_t(u32, domain->lag, WIN_WEIGHT);
	} else if (++domain->lag >= max_t(u32, capacity / LAG_SHARE, MIN_LAG)) {
		domain->lag /= 2;
		domain->lag_ends = domain->clock + (u64)capacity * LAG_TURNOVERS;
	}
}

bool amp_domain_reclaim_lags(const struct amp_domain *domain)
{
	return domain->clock < domain->lag_ends;
}

/* Whether little of the cache has turned over since @time; 0 is never. */
bool amp_domain_lately(const struct amp_domain *domain, u64 time)
{
	return time && domain->clock - time <= domain->resident / RECENT_SHARE;
}

/* Whether @sample, which is in reach, is among the next that plain LRU would let go. */
bool amp_domain_is_cold(const struct amp_domain *domain, const struct amp_samples *samples,
			const struct amp_sample *sample)
{
	u32 oldest = amp_queue_oldest(samples, &domain->reach)->stamp;

	return sample->stamp - oldest <= ((u32)domain->clock - oldest) / COLD_SHARE;
}

void amp_domain_note_demand(struct amp_domain *domain)
{
	domain->demand = min_t(u32, domain->demand + DEMAND_STEP, MAX_DEMAND);
}

bool amp_domain_in_demand(const struct amp_domain *domain)
{
	return domain->demand > HIGH_DEMAND;
}

/*
 * A guess of "one-shot" costs the next pass of a new loop as much as it protects.
 * So a scan of @run samples may first have all but the proven pages and a margin.
 */
bool amp_domain_worth_protecting(const struct amp_domain *domain, u32 run)
{
	/* Somebody is giving up pages to keep others, which are yet to prove themselves. */
	if (amp_domain_lately(domain, domain->last_demotion))
		return true;
	return domain->proven > domain->resident / MIN_PROVEN_SHARE &&
	       (u64)run + domain->proven + domain->proven / 3 >=
	       (u64)amp_domain_capacity(domain) + domain->free;
}

/* Pages that were never used under our eyes are idle, but nobody knows since when. */
bool amp_domain_take_unseen_room(struct amp_domain *domain, u32 stale_age)
{
	if (domain->clock - domain->unseen_granted > stale_age) {
		domain->unseen_granted = domain->clock;
		domain->unseen_credit = domain->unseen;
	}
	domain->unseen_credit = min(domain->unseen_credit, domain->unseen);
	if (!domain->unseen_credit)
		return false;
	domain->unseen_credit--;
	return true;
}

static s32 full_regret(const struct amp_domain *domain)
{
	return domain->resident / REGRET_SHARE + 1;
}

/*
 * Among pages that are read at random, an idle one is as likely to be needed as
 * any other. So while written-off pages keep coming back, idleness counts for less.
 */
bool amp_domain_is_stale(const struct amp_domain *domain, const struct amp_sample *sample,
			 u32 stale_age)
{
	u32 regret = min(max(domain->regret, 0), full_regret(domain));
	u32 sixteenths = 16 + 16 * MAX_EXTRA_IDLING * regret / full_regret(domain);

	return (u32)domain->clock - sample->stamp > (u64)stale_age * sixteenths / 16;
}

void amp_domain_write_off(struct amp_domain *domain, struct amp_sample *sample)
{
	sample->flags |= AMP_SAMPLE_WRITTEN_OFF;
	domain->regret = max(domain->regret - 1, -full_regret(domain));
}

/* For a written-off sample, whose stamp amp_domain_start_over() has set a cache's turn back. */
void amp_domain_note_comeback(struct amp_domain *domain, const struct amp_sample *sample)
{
	if ((u32)domain->clock - sample->stamp <= domain->loop_period + domain->resident)
		domain->regret = min(domain->regret + 2, full_regret(domain));
}

/* Returns NULL unless the cache holds something that plain LRU would have let go. */
struct amp_sample *amp_domain_idlest(struct amp_domain *domain, struct amp_samples *samples)
{
	return domain->reach.length ? amp_queue_oldest(samples, &domain->kept) : NULL;
}

/*
 * For the idlest sample, once its room has been given away. Reclaim may well drop
 * some other page, and this one must not be counted again within a period.
 */
void amp_domain_start_over(struct amp_domain *domain, struct amp_samples *samples,
			   struct amp_sample *idlest)
{
	amp_queue_unlink(samples, &domain->kept, idlest);
	amp_queue_push(samples, &domain->kept, idlest);
	idlest->stamp = amp_queue_oldest(samples, &domain->reach)->stamp;
	idlest->flags &= ~AMP_SAMPLE_PENDING;
}
