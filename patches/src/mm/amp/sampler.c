// SPDX-License-Identifier: GPL-2.0
/* Tells the engine what happens to sampled pages, and carries out what follows. */
#include <linux/amp.h>
#include <linux/backing-dev.h>
#include <trace/events/amp.h>

#include "balance.h"
#include "release.h"
#include "sampler.h"

#define UNNAMED_SAMPLES_PER_LOAD	16

static_assert(AMP_COMM_SIZE == TASK_COMM_LEN);

struct amp_user amp_user_of(const struct amp_state *state, const struct amp_use *use,
			    struct mem_cgroup *memcg, u64 context)
{
	return (struct amp_user){
		.context = context,
		.cgroup = amp_memcg_id(memcg),
		.handle = amp_memcg_handle(memcg),
		.file = amp_file_key(state, use->inode),
		.comm = current->comm,
		.mapped = amp_use_is_fault(use),
		.writing = use->kind == AMP_USE_WRITE,
	};
}

/* Returns false if the engine does not know the page to be resident. */
bool amp_report_hit(struct amp_state *state, const struct inode *inode, pgoff_t index, bool mapped)
{
	return amp_engine_hit(state->engine, amp_sample_key(amp_file_key(state, inode), index),
			      mapped);
}

static void start_writeback(struct inode *inode)
{
	struct backing_dev_info *bdi = inode_to_bdi(inode);
	struct bdi_writeback *wb = inode_cgwb_enabled(inode) ? wb_find_current(bdi) : &bdi->wb;

	if (wb)
		amp_wake_flusher(wb);
}

/* Until its next sampled fetch, the call's pages may join @tag's partition unexamined. */
static void remember_call(struct amp_state *state, u16 tag, bool trusted)
{
	unsigned long call = amp_current_call();
	unsigned int slot = amp_call_slot(call);

	this_cpu_write(state->cpus->call_tags[slot], (tag & AMP_TAG_OWNER_MASK));
	this_cpu_write(state->cpus->calls[slot], (trusted ? call : 0));
}

/*
 * A stack can need a megabyte of unwind tables from disk, which only code that
 * reads a good deal will repay. So few of the unnamed samples send for them.
 */
static u64 name_sample(struct amp_state *state, enum amp_entry entry)
{
	u64 context = amp_context_without_io(entry);

	if (context ||
	    this_cpu_inc_return(state->cpus->unnamed_samples) % UNNAMED_SAMPLES_PER_LOAD)
		return context;
	return amp_context_current(entry);
}

static void carry_out(struct amp_state *state, const struct amp_use *use, struct amp_limit *limit,
		      const struct amp_load *load, const struct amp_outcome *outcome)
{
	struct mem_cgroup *released;

	if (outcome->flush)
		start_writeback(use->inode);
	if (outcome->release && amp_release(state, outcome->place, outcome->check, &released) &&
	    load->shared)
		amp_balance_add_donor(limit, released);
	if (!load->shared)
		return;

	if (outcome->demoting)
		amp_balance_add_donor(limit, folio_memcg(use->folio));
	if (outcome->looping)
		WRITE_ONCE(limit->looping, true);
	amp_balance_check(state, limit, load, use->folio, inode_to_bdi(use->inode)->ra_pages);
}

static noinline void report_fetch(struct amp_state *state, const struct amp_use *use,
				  unsigned long page, u64 context)
{
	u64 key = amp_sample_key(amp_file_key(state, use->inode), use->folio->index + page);
	struct mem_cgroup *memcg = folio_memcg(use->folio);
	struct amp_outcome outcome;
	struct amp_limit *limit;
	struct amp_user user;
	struct amp_load load;

	user = amp_user_of(state, use, memcg, context ?: name_sample(state, amp_use_entry(use)));
	limit = amp_limit_binding(&state->limits, memcg, &load);
	if (!limit) {
		amp_engine_decline(state->engine, &user);
		return;
	}
	user.request_pages = amp_request_pages(raw_cpu_ptr(&state->cpus->runs),
					       use->inode->i_mapping, use->folio->index + page,
					       inode_to_bdi(use->inode)->ra_pages);
	user.unseen = use->old;
	user.hole = use->hole;
	load.reclaim = amp_folio_under_mglru(use->folio) ? AMP_RECLAIM_MGLRU : AMP_RECLAIM_CLASSIC;
	outcome = amp_engine_fetch(state->engine, limit->cache, key, folio_pfn(use->folio) + page,
				   &user, &load);

	/* Pairs with the exchange of the tag in a truncation, which may have missed the sample. */
	smp_mb();
	if (!(READ_ONCE(use->tags[page]) & AMP_TAG_SAMPLED))
		amp_engine_remove(state->engine, key, false);

	remember_call(state, READ_ONCE(use->tags[page]), user.context && !outcome.acting);
	if (outcome.backoff)
		trace_mm_amp_backoff(user.cgroup, user.context);
	carry_out(state, use, limit, &load, &outcome);
}

/* @context is the user's, if the caller knows it. */
void amp_report_use(struct amp_state *state, const struct amp_use *use, unsigned long page,
		    u64 context)
{
	if (!amp_report_hit(state, use->inode, use->folio->index + page, amp_use_is_fault(use)))
		report_fetch(state, use, page, context);
}

/* Whether we have lately been changing the order of eviction in @folio's cache. */
bool amp_is_acting(struct amp_state *state, struct folio *folio)
{
	const struct amp_cgroup *cgroup = amp_cgroup_find(&state->engine->cgroups,
							  amp_memcg_id(folio_memcg(folio)));
	const struct amp_cache *cache;

	if (!cgroup || state->policy.observe)
		return false;
	cache = &state->engine->caches[READ_ONCE(cgroup->cache)];
	/* A stale answer is as good as one that goes stale just after. */
	return data_race(amp_guard_answerable(&cache->guard, cache->clock));
}
