// SPDX-License-Identifier: GPL-2.0
/*
 * Puts a folio into the partition of the context that uses it first.
 *
 * That, and not its insertion, is the moment to act: the newest folios are
 * readahead that is yet to be read. A hit never demotes. So code gives up only
 * pages that it brought in itself, and a hit needs no stack walk and writes
 * nothing, unless the page is a sample.
 */
#include "claim.h"
#include "readahead.h"
#include "sampler.h"

static struct amp_advice get_advice(struct amp_state *state, const struct amp_user *user,
				    struct mem_cgroup *memcg)
{
	struct amp_advice advice;
	struct amp_limit *limit;
	struct amp_load load;

	if (likely(amp_engine_advise(state->engine, user, &advice)))
		return advice;

	limit = amp_limit_binding(&state->limits, memcg, &load);
	if (limit) {
		amp_engine_enrol(state->engine, limit->cache, user);
		amp_engine_advise(state->engine, user, &advice);
	}
	return advice;
}

/*
 * A sample of readahead has to be used itself, not just its large folio. Only the
 * first page cannot wait, since its tag speaks for the folio.
 */
static __always_inline void claim_page(struct amp_state *state, const struct amp_use *use,
				       unsigned long page, u16 value)
{
	bool used = in_range(page, use->first, use->nr);
	u16 old = READ_ONCE(use->tags[page]);

	if (amp_tag_is_ahead(old) && page && !used)
		return;
	if (amp_tag_claim(&state->tags, use->tags + page, value) && used)
		amp_readahead_ended(state, old, false);
}

/* Each group of pages has one sample, so a large folio needs few hashes. */
static void claim_pages(struct amp_state *state, const struct amp_use *use, unsigned long page,
			unsigned long end, u16 value, bool covered)
{
	pgoff_t base = use->folio->index, mask = BIT(state->engine->shift) - 1;
	u16 sample_value = covered ? value | AMP_TAG_SAMPLED : value;

	while (page < end) {
		unsigned long group_end = min(end, ((base + page) | mask) + 1 - base);
		unsigned long sample = amp_sample_near(state, use->inode, base + page) - base;

		for (; page < group_end; page++)
			claim_page(state, use, page, page == sample ? sample_value : value);
	}
}

/* Returns the context, if it came to know it. */
static noinline u64 claim_folio(struct amp_state *state, const struct amp_use *use)
{
	struct mem_cgroup *memcg = folio_memcg(use->folio);
	bool covered = !state->scope.nr_rules || amp_scope_covers(&state->scope, memcg);
	bool whole = amp_tag_unclaimed(READ_ONCE(*use->tags));
	unsigned long end = whole ? folio_nr_pages(use->folio) : use->first + use->nr;
	u64 context = AMP_CONTEXT_UNKNOWN;
	u16 value = AMP_TAG_DEFAULT;

	/* It left the cache before the last reset, so its tag never heard of that. */
	if (!READ_ONCE(use->folio->mapping))
		return context;

	if (covered) {
		struct amp_advice advice;
		struct amp_user user;

		context = amp_context_without_io(amp_use_entry(use));
		user = amp_user_of(state, use, memcg, context);
		advice = get_advice(state, &user, memcg);
		value = AMP_TAG_FIRST_PARTITION + advice.partition;
		if (advice.demote && !use->hole && amp_tag_is_fresh(READ_ONCE(*use->tags)))
			value |= AMP_TAG_LEAVING;
	}

	if (whole && use->kind == AMP_USE_READ)
		amp_readahead_read(state, use->inode, use->folio);
	claim_pages(state, use, whole ? 0 : use->first, end, value, covered);
	return context;
}

void amp_note_use(struct amp_state *state, const struct amp_use *use)
{
	u64 context = AMP_CONTEXT_UNKNOWN;

	lockdep_assert_in_rcu_read_lock();

	for (unsigned long page = use->first; page < use->first + use->nr; page++) {
		u16 tag = READ_ONCE(use->tags[page]);

		if (amp_tag_settled(tag))
			continue;
		if (page == use->first ? amp_tag_unclaimed(tag) : amp_tag_is_ahead(tag))
			context = claim_folio(state, use);
		if (READ_ONCE(use->tags[page]) & AMP_TAG_SAMPLED)
			amp_report_use(state, use, page, context);
	}
}
