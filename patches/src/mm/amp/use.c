// SPDX-License-Identifier: GPL-2.0
/*
 * Gives a page that is used its new tag, and tells the engine if it is a sample.
 *
 * A page belongs to the context that uses it first after its fetch. A hit changes only its
 * history and its stamp, so it needs no name unless it is a sample's.
 */
#include <linux/backing-dev.h>
#include <trace/events/amp.h>

#include "callers.h"
#include "services.h"

/* One touch, on its way through the pages. */
struct visit {
	struct amp_touch *touch;
	bool named;
	bool left_out;
	unsigned long since_victim;	/* pages */
	bool has_fetched;
	bool leaves;
	bool is_watched;
};

static noinline void report_use(struct amp_state *state, const struct amp_touch *touch,
				pgoff_t index, const u32 *place, u32 tag)
{
	struct amp_page page = amp_page_of(state, touch->inode, index);
	struct amp_runs *runs = raw_cpu_ptr(&state->cpus->runs);
	struct amp_use use = {
		.tag = tag,
		.cgroup = amp_cgroup_of(folio_memcg(touch->folio)),
		.request_pages = amp_request_pages(runs, touch->inode->i_mapping, index,
						   inode_to_bdi(touch->inode)->ra_pages),
		.write = touch->write,
		.passing = touch->passing,
	};
	struct amp_record *reader;
	bool left_out;

	if (state->policy.give_back) {
		use.in_stream = amp_run_is_stream(runs, touch->inode->i_mapping);
		use.process = current->tgid;
		use.seconds = ktime_get_boottime_seconds();
	}
	reader = amp_caller_record(state, touch->inode->i_mapping, folio_memcg(touch->folio),
				   &left_out);
	use.reader = reader ? READ_ONCE(reader->id) : 0;
	if (amp_engine_used(state->engine, page, &use))
		trace_mm_amp_backoff(use.cgroup.id, reader ? READ_ONCE(reader->context) : 0);
	/* Pairs with the exchange of the tag in a truncation, which may have missed the sample. */
	smp_mb();
	if (!(READ_ONCE(*place) & AMP_TAG_SAMPLE))
		amp_engine_removed(state->engine, page, false);
}

static void ignore_page(struct amp_state *state, struct inode *inode, pgoff_t index, u32 *place)
{
	u32 old = READ_ONCE(*place);

	if (!(old & AMP_TAG_IGNORED) && amp_tag_change(&state->tags, place, old, AMP_TAG_IGNORED) &&
	    (old & AMP_TAG_SAMPLE))
		amp_engine_retagged(state->engine, amp_page_of(state, inode, index),
				    AMP_TAG_IGNORED);
}

/* Leaves them to Linux for as long as they are cached. */
void amp_ignore_pages(struct amp_state *state, const struct amp_touch *touch)
{
	u32 *tags = amp_folio_tags(&state->tags, touch->folio);

	for (unsigned long page = touch->first; tags && page < touch->first + touch->nr; page++)
		ignore_page(state, touch->inode, touch->folio->index + page, tags + page);
}

/*
 * A database may prefetch for its scans, and then read them by the same call as its lookups.
 * So what code only fetches stays its own, unless a policy speaks of the reader alone.
 */
static struct amp_record *owner_of(struct amp_state *state, struct amp_record *user, u32 unread)
{
	struct amp_record *fetcher = amp_record_by_id(state->engine, amp_tag_record(unread));
	enum amp_pattern rule;

	if (!fetcher || fetcher == user || READ_ONCE(fetcher->has_used))
		return user;
	rule = READ_ONCE(fetcher->rule);
	if (rule == AMP_PATTERN_DEFAULT ||
	    (rule == AMP_PATTERN_AUTO && READ_ONCE(user->rule) != rule))
		return user;
	return fetcher;
}

static void name_user(struct amp_state *state, struct visit *visit)
{
	struct amp_touch *touch = visit->touch;

	visit->named = true;
	if (touch->user)
		return;
	/* It may have left the cache before the last reset, unknown to its tag. */
	visit->left_out = !amp_folio_inode(touch->folio);
	if (!visit->left_out)
		touch->user = amp_caller_record(state, touch->inode->i_mapping,
						folio_memcg(touch->folio), &visit->left_out);
}

/* Of a page that was unread, or had no record. Returns 0 if it is to stay as it is. */
static noinline u32 first_tag(struct amp_state *state, struct visit *visit, pgoff_t index,
			      u32 *place)
{
	const struct amp_touch *touch = visit->touch;
	struct amp_page page = amp_page_of(state, touch->inode, index);
	u32 old = READ_ONCE(*place), tag;
	struct amp_record *owner;

	if (!visit->named)
		name_user(state, visit);
	if (visit->left_out)
		ignore_page(state, touch->inode, index, place);
	else if (!touch->user && amp_is_sample(state, page))
		amp_caller_unnamed(state);
	if (!touch->user)
		return 0;

	owner = owner_of(state, touch->user, old);
	tag = amp_tag_after_fetch(state->engine, owner, page);
	if (touch->passing && amp_tag_history(old) == AMP_HISTORY_UNREAD) {
		visit->has_fetched = true;
		visit->leaves |= amp_leaves_at_once(state->engine, owner, tag);
		/* One more minor fault is little beside the read, and shows its next use. */
		visit->is_watched |=
			touch->mapped && !READ_ONCE(READ_ONCE(owner->cache)->stands_back);
	}
	return tag | (amp_is_sample(state, page) ? AMP_TAG_SAMPLE : 0);
}

/* Small reads consume a page together. A fault is tried again after a window is read. */
static bool is_same_visit(bool mapped, bool was_last, u32 tag, u32 now)
{
	if (mapped)
		return (tag & AMP_TAG_MAPPED) &&
		       amp_tag_age(tag, now) <= (was_last ? 2 * AMP_LATELY_EPOCHS : 0);
	return was_last && amp_tag_age(tag, now) <= 1;
}

static __always_inline void use_page(struct amp_state *state, struct visit *visit, pgoff_t index,
				     u32 *place, bool was_last)
{
	struct amp_touch *touch = visit->touch;
	u32 old = READ_ONCE(*place), new;
	struct amp_record *record = amp_record_by_id(state->engine, amp_tag_record(old));

	if (record && amp_tag_history(old) != AMP_HISTORY_UNREAD) {
		struct amp_cache *cache = READ_ONCE(record->cache);
		u32 now = READ_ONCE(cache->clock.now);

		if ((old & AMP_TAG_SAMPLE) && !READ_ONCE(cache->in_use))
			WRITE_ONCE(cache->in_use, true);
		if (is_same_visit(touch->mapped, was_last, old, now))
			return;
		new = amp_tag_after_hit(old, now);
		/* Between victims it would split a request, and the next page can stay instead. */
		if (visit->since_victim < amp_island_pages(cache))
			visit->leaves |= amp_leaves_at_once(state->engine, record,
							    new & ~AMP_TAG_MAPPED);
		/* Once in an epoch, or a fault could unmap its own pages for ever. */
		visit->is_watched |=
			touch->mapped && amp_tag_age(old, now) && READ_ONCE(record->credit);
	} else {
		new = old & AMP_TAG_IGNORED ? 0 : first_tag(state, visit, index, place);
		if (!new)
			return;
	}

	if (unlikely(new & AMP_TAG_SAMPLE))
		amp_services_note(state, touch, index, amp_tag_history(old) == AMP_HISTORY_UNREAD);
	new |= touch->mapped ? AMP_TAG_MAPPED : 0;
	if (new == old || !amp_tag_change(&state->tags, place, old, new))
		return;
	if (unlikely(new & AMP_TAG_SAMPLE)) {
		report_use(state, touch, index, place, new);
	} else if (!(old & AMP_TAG_MAPPED)) {
		touch->old = old;
		touch->new = new;
	}
}

/* Neighbours mostly have the same past. Returns how many of @nr pages needed only the same tag. */
unsigned long amp_follow_neighbour(struct amp_state *state, const struct amp_touch *touch,
				   pgoff_t index, u32 *place, unsigned long nr)
{
	struct amp_page page = amp_page_of(state, touch->inode, index);
	struct amp_engine *engine = state->engine;
	u32 old = touch->old, new = touch->new;
	const struct amp_record *record = amp_record_by_id(engine, amp_tag_record(new));
	bool is_first_use = amp_tag_history(old) == AMP_HISTORY_UNREAD ||
			    amp_tag_record(old) != amp_tag_record(new);
	pgoff_t end = amp_sample_near(page, engine->shift);

	if (!record)
		return 0;
	if (end < index)
		end = round_up(index, BIT(engine->shift));
	for (end = min(end, index + nr); page.index < end; page.index++, place++) {
		if (is_first_use &&
		    amp_tag_after_fetch(engine, record, page) != (new & ~AMP_TAG_MAPPED))
			break;
		if (!amp_tag_change(&state->tags, place, old, new))
			break;
	}
	return page.index - index;
}

/*
 * A call's hit on a page that is no sample and follows no victim takes only a new tag at @place.
 * That needs no reference: at worst it renews another page. Returns false if more is to be done.
 */
bool amp_note_plain_hit(struct amp_state *state, struct address_space *mapping, pgoff_t index,
			u32 *place)
{
	struct amp_file_run *run = amp_run_of(raw_cpu_ptr(&state->cpus->runs), mapping);
	unsigned long position = (unsigned long)mapping + index;
	u32 old = READ_ONCE(*place), now;
	const struct amp_record *record = amp_record_by_id(state->engine, amp_tag_record(old));

	if (!record || (old & AMP_TAG_SAMPLE) || amp_tag_history(old) == AMP_HISTORY_UNREAD ||
	    position - READ_ONCE(run->left) < AMP_ISLAND_PAGES)
		return false;
	now = amp_record_now(record);
	if (!is_same_visit(false, READ_ONCE(run->visited) == position, old, now))
		cmpxchg(place, old, amp_tag_after_hit(old, now));
	WRITE_ONCE(run->visited, position);
	return true;
}

/* Returns what is to be done with the folio. */
enum amp_passed_action amp_note_touch(struct amp_state *state, struct amp_touch *touch)
{
	struct address_space *mapping = touch->inode->i_mapping;
	struct amp_file_run *run = amp_run_of(raw_cpu_ptr(&state->cpus->runs), mapping);
	u32 *tags = amp_folio_tags(&state->tags, touch->folio);
	pgoff_t index = touch->folio->index + touch->first;
	unsigned long position = (unsigned long)mapping + index;
	bool mapped = touch->mapped;
	unsigned long last = mapped ? READ_ONCE(run->mapped_start) : READ_ONCE(run->visited);
	unsigned long nr_last = mapped ? READ_ONCE(run->mapped_end) - last : last == position;
	struct visit visit = {
		.touch = touch,
		.since_victim = touch->passing ? position - READ_ONCE(run->left) : ULONG_MAX,
	};
	enum amp_passed_action action;

	lockdep_assert_in_rcu_read_lock();

	if (!tags)
		return AMP_PASSED_NOTHING;
	WRITE_ONCE(run->visited, position + touch->nr - 1);
	if (touch->charge != amp_peek_charge(touch->folio)) {
		touch->charge = amp_peek_charge(touch->folio);
		touch->user = NULL;
		touch->new = 0;
	}
	tags += touch->first;
	for (unsigned long i = 0; i < touch->nr; i++) {
		if (touch->new && READ_ONCE(tags[i]) == touch->old)
			i += amp_follow_neighbour(state, touch, index + i, tags + i, touch->nr - i);
		if (i < touch->nr)
			use_page(state, &visit, index + i, tags + i, position + i - last < nr_last);
	}

	/* The next folio has to come to these verdicts itself. */
	if (visit.leaves || visit.is_watched || visit.has_fetched)
		touch->new = 0;
	if (visit.leaves && visit.has_fetched)
		WRITE_ONCE(run->left, position + touch->nr);
	if (!(visit.leaves || (visit.is_watched && touch->passing)) || state->policy.observe)
		return AMP_PASSED_NOTHING;
	action = visit.leaves ? AMP_PASSED_DEMOTE : AMP_PASSED_WATCH;
	amp_passed_add(state, touch->folio, action, mapped);
	return action;
}
