// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Whether a stream's next pages leave early, and which older pages make room.
 *
 * A loop that evicts only its own newest pages would keep its size for ever, and
 * everything else would stay with it, dead or not. So sizes follow marginal gain.
 * A page of a loop earns one hit each period, and the loop takes the room of any
 * page that has been idle for longer. A miss on a page that was used more lately
 * shows one that earns more, and the loop gives up room for it.
 *
 * The page that makes room is a sample that plain LRU would have let go, mostly
 * the idlest. If we are why it is still there, it is released with its peers,
 * since stock reclaim may by now take it for hot. Otherwise stock reclaim chooses.
 */
#include "portable.h"
#include "advice.h"

/* A file speaks for itself from this share of the cache on. */
#define LARGE_FILE_SHARE	4
/* A stream's pages are ours to release once we demoted this share of its fetches. */
#define MANAGED_SHARE		8
/* A scan that is costing hits gives way after this share of the cache. */
#define SHORT_RUN_SHARE		12
#define MIN_SHORT_RUN		16
/* A mapped page that looks idle is believed one time in so many. */
#define MAPPED_DOUBT		8
/* The share of the cache that may wait for writeback before it can leave. */
#define UNFLUSHED_SHARE		16
#define MIN_FLUSH		4

/*
 * While the oldest pages of a full cache are being asked for, each new page costs
 * a hit, and a scan gets less time to show that it earns any. Once it gives way,
 * that demand is out of sight, so it goes on until its own pages are reused.
 */
static bool scan_costs_hits(const struct amp_fetch *fetch, const struct amp_evidence *evidence)
{
	const struct amp_domain *domain = fetch->domain;
	u32 run = max_t(u32, amp_domain_capacity(domain) / SHORT_RUN_SHARE, MIN_SHORT_RUN);

	if (domain->free > run || evidence->unanswered <= run + amp_evidence_patience(evidence) ||
	    !amp_evidence_bears_out(evidence, AMP_PATTERN_ONESHOT))
		return false;
	return (amp_domain_in_demand(domain) && evidence->dry_run > run) ||
	       (fetch->stream->demoting && evidence == &fetch->stream->evidence);
}

/* The pattern to act on now, which may be less than the one that is expected. */
static enum amp_pattern pattern_in_force(const struct amp_fetch *fetch,
					 const struct amp_evidence *evidence)
{
	enum amp_pattern pattern = fetch->stream->rule;

	if (pattern != AMP_PATTERN_AUTO)
		return amp_evidence_bears_out(evidence, pattern) ? pattern : AMP_PATTERN_DEFAULT;

	pattern = amp_evidence_verdict(evidence, amp_domain_capacity(fetch->domain));
	if (pattern != AMP_PATTERN_LOOP && scan_costs_hits(fetch, evidence))
		return AMP_PATTERN_ONESHOT;
	if (pattern == AMP_PATTERN_ONESHOT &&
	    !amp_domain_worth_protecting(fetch->domain, evidence->unanswered))
		return AMP_PATTERN_DEFAULT;
	return pattern;
}

/*
 * A file outweighs its context when it fits where the context does not, or when
 * it is a loop or a scan of its own in a context that is otherwise left alone.
 */
static bool file_overrides(const struct amp_fetch *fetch)
{
	const struct amp_evidence *evidence = &fetch->file->evidence;

	if (amp_evidence_fits_lru(evidence))
		return true;
	return evidence->fetches > amp_domain_capacity(fetch->domain) / LARGE_FILE_SHARE &&
	       pattern_in_force(fetch, &fetch->stream->evidence) == AMP_PATTERN_DEFAULT;
}

static struct amp_stream *owner_of(const struct amp_fetch *fetch, const struct amp_sample *sample)
{
	return amp_stream_by_id(&fetch->engine->streams, sample->stream);
}

static bool is_managed(const struct amp_fetch *fetch, const struct amp_sample *sample)
{
	const struct amp_stream *owner = owner_of(fetch, sample);

	return owner && owner->counts.demoted > owner->counts.fetched / MANAGED_SHARE;
}

/* Fetched by one-shot code before we knew it for that. */
static bool is_spent(const struct amp_fetch *fetch, const struct amp_sample *sample)
{
	const struct amp_stream *owner = owner_of(fetch, sample);

	return owner && owner->verdict == AMP_PATTERN_ONESHOT && owner->demoting &&
	       (sample->flags & AMP_SAMPLE_PENDING);
}

static void release(struct amp_fetch *fetch, const struct amp_sample *sample)
{
	fetch->outcome.release = true;
	fetch->outcome.key = sample->key;
	fetch->outcome.place = sample->place;
}

static bool give_up(struct amp_fetch *fetch, struct amp_sample *idlest)
{
	bool believed = !(idlest->flags & AMP_SAMPLE_MAPPED) ||
			fetch->domain->clock % MAPPED_DOUBT == 0;

	if (believed && is_managed(fetch, idlest))
		release(fetch, idlest);
	amp_domain_start_over(fetch->domain, &fetch->engine->samples, idlest);
	return believed;
}

static u32 flush_size(const struct amp_domain *domain)
{
	return max_t(u32, domain->resident / UNFLUSHED_SHARE, MIN_FLUSH);
}

/* Whether a loop may grow by one sample's worth of pages. */
static bool take_room(struct amp_fetch *fetch, const struct amp_evidence *evidence)
{
	struct amp_domain *domain = fetch->domain;
	struct amp_sample *idlest = amp_domain_idlest(domain, &fetch->engine->samples);
	u32 stale_age = amp_evidence_stale_age(evidence);

	domain->loop_period = amp_evidence_period(evidence);
	if (idlest && is_spent(fetch, idlest))
		return give_up(fetch, idlest);
	if (idlest && amp_domain_is_stale(domain, idlest, stale_age)) {
		amp_domain_write_off(domain, idlest);
		return give_up(fetch, idlest);
	}

	/* Discarded pages are next to go, but a writer needs some between two flushes. */
	return domain->spare > flush_size(domain) || amp_domain_take_unseen_room(domain, stale_age);
}

static bool may_act(const struct amp_fetch *fetch)
{
	return !fetch->engine->policy->observe &&
	       !amp_guard_backing_off(&fetch->domain->guard, fetch->domain->clock);
}

static bool should_demote(struct amp_fetch *fetch, const struct amp_evidence *evidence)
{
	enum amp_pattern pattern = pattern_in_force(fetch, evidence);
	struct amp_domain *domain = fetch->domain;

	if (pattern == AMP_PATTERN_DEFAULT || !may_act(fetch))
		return false;

	if (pattern == AMP_PATTERN_LOOP && take_room(fetch, evidence))
		return false;

	if (pattern == AMP_PATTERN_ONESHOT)
		amp_domain_reflag(domain, fetch->sample, fetch->sample->flags |
				  AMP_SAMPLE_DISCARDED | (fetch->written ? AMP_SAMPLE_DIRTY : 0));
	domain->last_demotion = domain->clock;
	amp_guard_acted(&domain->guard, domain->clock, amp_evidence_period(evidence),
			amp_domain_capacity(domain));
	return true;
}

static bool update_stream(struct amp_fetch *fetch)
{
	struct amp_stream *stream = fetch->stream;
	struct amp_file *file = fetch->file;
	bool overrides = file_overrides(fetch);
	bool demote;

	if (stream->rule == AMP_PATTERN_AUTO)
		stream->verdict = amp_evidence_verdict(&stream->evidence,
						       amp_domain_capacity(fetch->domain));
	demote = should_demote(fetch, overrides ? &file->evidence : &stream->evidence);
	stream->counts.demoted += demote;
	WRITE_ONCE(file->demoting, demote);
	WRITE_ONCE(file->overrides, overrides);
	if (!overrides)
		WRITE_ONCE(stream->demoting, demote);
	else if (!amp_evidence_fits_lru(&file->evidence))
		WRITE_ONCE(stream->demoting, false);
	return demote;
}

/* Left by an earlier scan, at a time when such pages are being asked for. */
static bool awaits_second_pass(const struct amp_fetch *fetch, const struct amp_sample *sample)
{
	const struct amp_stream *owner = owner_of(fetch, sample);

	return owner && owner != fetch->stream && owner->verdict == AMP_PATTERN_ONESHOT &&
	       (sample->flags & AMP_SAMPLE_PENDING) && amp_domain_in_demand(fetch->domain);
}

/* A mapped page may be in use unseen. */
static bool may_choose_victim(const struct amp_fetch *fetch, const struct amp_sample *idlest)
{
	return fetch->stream && fetch->stream->rule == AMP_PATTERN_AUTO && may_act(fetch) &&
	       !(idlest->flags & AMP_SAMPLE_MAPPED) && !awaits_second_pass(fetch, idlest);
}

/* Until a scan is known for one, it is to cost the pages that have been idle longest. */
static bool scan_takes_wrong_pages(const struct amp_fetch *fetch)
{
	return !fetch->lost && amp_evidence_may_be_scan(&fetch->stream->evidence) &&
	       amp_domain_lately(fetch->domain, fetch->domain->last_blunder);
}

static bool is_loop(const struct amp_stream *stream)
{
	return stream && stream->verdict == AMP_PATTERN_LOOP;
}

/*
 * A page that is back within about a loop's period earns as much as one of the loop's.
 * Its room comes from the loop, or it would only push out another of its own kind.
 */
static void take_from_loop(struct amp_fetch *fetch)
{
	struct amp_domain *domain = fetch->domain;
	const struct amp_sample *victim = amp_queue_newest(&fetch->engine->samples, &domain->kept);

	if (fetch->absence < domain->loop_period + domain->loop_period / 4 && may_act(fetch) &&
	    !is_loop(fetch->stream) && is_loop(owner_of(fetch, victim)) &&
	    is_managed(fetch, victim))
		release(fetch, victim);
}

static void make_room(struct amp_fetch *fetch)
{
	struct amp_domain *domain = fetch->domain;
	struct amp_sample *idlest = amp_domain_idlest(domain, &fetch->engine->samples);

	if (!idlest || fetch->outcome.release)
		return;

	if (may_choose_victim(fetch, idlest) && scan_takes_wrong_pages(fetch)) {
		amp_guard_acted(&domain->guard, domain->clock, 0, amp_domain_capacity(domain));
		release(fetch, idlest);
		give_up(fetch, idlest);
	} else if (amp_guard_answerable(&domain->guard, domain->clock)) {
		if (is_spent(fetch, idlest) || (fetch->lost && is_managed(fetch, idlest)))
			give_up(fetch, idlest);
		else
			take_from_loop(fetch);
	} else if (may_choose_victim(fetch, idlest) && amp_domain_reclaim_lags(domain)) {
		release(fetch, idlest);
		give_up(fetch, idlest);
	}
}

/* Only under pressure: otherwise a file may yet be overwritten or deleted in memory. */
static bool flush_is_due(struct amp_domain *domain)
{
	if (++domain->unflushed < flush_size(domain) ||
	    !amp_domain_lately(domain, domain->last_eviction))
		return false;
	domain->unflushed = 0;
	return true;
}

void amp_advice_update(struct amp_fetch *fetch)
{
	struct amp_domain *domain = fetch->domain;
	bool demote = fetch->stream && update_stream(fetch);

	/* A written page cannot leave before it is clean, and needs room until then. */
	if (!demote || fetch->written)
		make_room(fetch);
	fetch->outcome.flush = demote && fetch->written && flush_is_due(domain);
	fetch->outcome.acting = amp_domain_lately(domain, domain->last_demotion);
}
