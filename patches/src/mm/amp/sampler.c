// SPDX-License-Identifier: GPL-2.0
/* Tells the engine what happens to sampled pages, and carries out what follows. */
#include <linux/amp.h>
#include <linux/backing-dev.h>
#include <trace/events/amp.h>

#include "release.h"
#include "sampler.h"

#define UNNAMED_SAMPLES_PER_LOAD	16

static_assert(AMP_COMM_SIZE == TASK_COMM_LEN);

struct amp_user amp_user_of(const struct amp_state *state, const struct amp_use *use,
			    struct mem_cgroup *memcg, u64 context)
{
	return (struct amp_user){
		.context = context,
		.cgroup = amp_cgroup_id(memcg),
		.file = amp_file_key(state, use->inode),
		.comm = current->comm,
		.mapped = amp_use_is_fault(use),
		.writing = use->kind == AMP_USE_WRITE,
	};
}

/* Returns false if the engine does not know the page to be resident. */
bool amp_report_hit(struct amp_state *state, const struct inode *inode, pgoff_t index, bool mapped)
{
	u32 key = amp_sample_key(amp_file_key(state, inode), index);
	u64 entry = (u64)READ_ONCE(state->engine->partitions.clock) << 32 | key;
	unsigned long flags;
	bool known;

	/* Until something is fetched, another hit on the same page is no news. */
	if (this_cpu_read(state->recent->hits[key % AMP_RECENT_HITS]) == entry)
		return true;

	spin_lock_irqsave(&state->lock, flags);
	known = amp_engine_hit(state->engine, key, mapped);
	spin_unlock_irqrestore(&state->lock, flags);
	if (known)
		this_cpu_write(state->recent->hits[key % AMP_RECENT_HITS], entry);
	return known;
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

	this_cpu_write(state->recent->call_tags[slot], (tag & AMP_TAG_OWNER_MASK));
	this_cpu_write(state->recent->calls[slot], (trusted ? call : 0));
}

/*
 * A stack can need a megabyte of unwind tables from disk, which only code that
 * reads a good deal will repay. So few of the unnamed samples send for them.
 */
static u64 name_sample(struct amp_state *state, enum amp_entry entry)
{
	u64 context = amp_context_without_io(entry);

	if (context || atomic_inc_return(&state->unnamed_samples) % UNNAMED_SAMPLES_PER_LOAD)
		return context;
	return amp_context_current(entry);
}

static noinline void report_fetch(struct amp_state *state, const struct amp_use *use,
				  unsigned long page, u64 context)
{
	u32 key = amp_sample_key(amp_file_key(state, use->inode), use->folio->index + page);
	struct mem_cgroup *memcg = folio_memcg(use->folio);
	struct amp_outcome outcome = {};
	struct amp_user user;
	struct amp_load load;

	user = amp_user_of(state, use, memcg, context ?: name_sample(state, amp_use_entry(use)));
	amp_cgroup_load(memcg, state->engine->shift, &load);

	/* A removal clears the tag before it takes the lock. */
	scoped_guard(spinlock_irqsave, &state->lock)
		if (READ_ONCE(use->tags[page]) & AMP_TAG_SAMPLED)
			outcome = amp_engine_fetch(state->engine, key, folio_pfn(use->folio) + page,
						   &user, &load);

	remember_call(state, READ_ONCE(use->tags[page]), user.context && !outcome.acting);
	if (outcome.backoff)
		trace_mm_amp_backoff(user.cgroup, user.context);
	if (outcome.flush)
		start_writeback(use->inode);
	if (outcome.release)
		amp_release(state, outcome.place, outcome.key);
}

/* @context is the user's, if the caller knows it. */
void amp_report_use(struct amp_state *state, const struct amp_use *use, unsigned long page,
		    u64 context)
{
	if (!amp_report_hit(state, use->inode, use->folio->index + page, amp_use_is_fault(use)))
		report_fetch(state, use, page, context);
}

void amp_report_clean(struct amp_state *state, struct folio *folio, long page)
{
	u32 key = amp_page_key(state, folio, page);

	scoped_guard(spinlock_irqsave, &state->lock)
		amp_engine_clean(state->engine, key);
}

void amp_report_move(struct amp_state *state, struct folio *new, long page)
{
	u32 key = amp_page_key(state, new, page);

	scoped_guard(spinlock_irqsave, &state->lock)
		amp_engine_move(state->engine, key, folio_pfn(new) + page);
}

void amp_report_removal(struct amp_state *state, struct folio *folio, long page, bool reclaimed)
{
	u32 key = amp_page_key(state, folio, page);

	scoped_guard(spinlock_irqsave, &state->lock)
		amp_engine_remove(state->engine, key, reclaimed);
}

/* Whether we have lately been changing the order of eviction in @folio's cgroup. */
bool amp_is_acting(struct amp_state *state, struct folio *folio)
{
	struct amp_cache *cache;
	unsigned long flags;
	bool acting;

	spin_lock_irqsave(&state->lock, flags);
	cache = amp_engine_cache(state->engine, amp_cgroup_id(folio_memcg(folio)));
	acting = cache && amp_guard_answerable(&cache->guard, cache->clock);
	spin_unlock_irqrestore(&state->lock, flags);
	return acting;
}
