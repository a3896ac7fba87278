// SPDX-License-Identifier: GPL-2.0
/* The page cache's hooks. Folios stay on Linux's lists and charged to their memcg; we tag them. */
#include <linux/amp.h>
#include <linux/backing-dev.h>
#include <linux/mm.h>

#include "balance.h"
#include "callers.h"
#include "readahead.h"
#include "rest.h"
#include "use.h"

static noinline void note_call(struct inode *inode, struct folio *folio, size_t offset,
			       size_t bytes, struct amp_state *state, bool write)
{
	unsigned long first = offset >> PAGE_SHIFT;
	unsigned long nr = bytes ? DIV_ROUND_UP(offset_in_page(offset) + bytes, PAGE_SIZE) : 0;
	struct amp_touch touch;

	if (nr == 1 && amp_note_plain_hit(state, inode->i_mapping, folio->index + first,
					  amp_tag_at(&state->tags, folio_pfn(folio) + first)))
		return;
	touch = (struct amp_touch){ inode, folio, first, nr, write, .passing = true };
	if (nr)
		amp_note_touch(state, &touch);
}

static __always_inline void hook_call(struct inode *inode, struct folio *folio, size_t offset,
				      size_t bytes, bool write)
{
	struct amp_state *state;
	const u32 *tag;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	tag = state ? amp_tag_at(&state->tags, folio_pfn(folio) + (offset >> PAGE_SHIFT)) : NULL;
	if (tag && (offset_in_page(offset) + bytes > PAGE_SIZE ||
		    !amp_tag_is_settled(state, READ_ONCE(*tag))))
		note_call(inode, folio, offset, bytes, state, write);
}

void __amp_folio_read(struct inode *inode, struct folio *folio, size_t offset, size_t bytes)
{
	hook_call(inode, folio, offset, bytes, false);
}

void __amp_folio_written(struct inode *inode, struct folio *folio, size_t offset, size_t bytes)
{
	hook_call(inode, folio, offset, bytes, true);
}
EXPORT_SYMBOL_GPL(__amp_folio_written);

/* A page without a record gets one at its first use, when its context may have a name. */
static u32 unread_tag(const struct amp_record *record, bool left_out)
{
	if (!record)
		return left_out ? AMP_TAG_IGNORED : amp_tag(0, AMP_HISTORY_UNREAD, 0);
	return amp_tag(READ_ONCE(record->id), AMP_HISTORY_UNREAD, amp_record_now(record));
}

/* Returns its tag. */
static noinline u32 add_sample(struct amp_state *state, struct folio *folio, struct amp_page page)
{
	struct backing_dev_info *bdi = inode_to_bdi(folio->mapping->host);
	struct mem_cgroup *memcg = folio_memcg(folio);
	struct amp_orders orders = {};
	struct amp_record *record;
	struct amp_limit *limit;
	struct amp_load load;
	u32 tag, window;
	bool left_out;

	limit = amp_limit_binding(&state->limits, memcg, &load);
	record = amp_caller_record_in(state, folio->mapping, memcg, limit, &left_out);
	tag = unread_tag(record, left_out);
	if (!limit) {
		amp_engine_decline(state->engine);
		return tag;
	}

	window = amp_stream_window(state, record, bdi->ra_pages, bdi->io_pages);
	load.readahead = max_t(long, window, folio_nr_pages(folio));
	load.reclaim = amp_folio_under_mglru(folio) ? AMP_RECLAIM_MGLRU : AMP_RECLAIM_CLASSIC;
	load.free -= min_t(u64, load.free, amp_limit_useless_room(limit, folio_order(folio)));
	if (record) {
		u32 ahead = amp_is_read_ahead(state, page) ? AMP_TAG_AHEAD : 0;

		tag |= AMP_TAG_SAMPLE;
		orders = amp_engine_added(state->engine, page, tag | ahead, amp_cgroup_of(memcg),
					  &load);
	}
	amp_balance_fetched(state, limit, folio, &load, &orders);
	return tag;
}

/* A window's folios come one by one, so its caller is named only at the first and at samples. */
static u32 fetchers_tag(struct amp_state *state, struct amp_file_run *run, struct folio *folio)
{
	struct amp_record *record = NULL;
	bool left_out = false;

	if (amp_run_add(run, folio, folio_nr_pages(folio)))
		record = amp_record_by_id(state->engine, READ_ONCE(run->record));
	if (!record) {
		record = amp_caller_record(state, folio->mapping, folio_memcg(folio), &left_out);
		WRITE_ONCE(run->record, record ? READ_ONCE(record->id) : 0);
	}
	return unread_tag(record, left_out);
}

/* Neither shmem nor hugetlb comes this way. */
void __amp_folio_added(struct folio *folio, bool for_write)
{
	struct inode *inode = amp_folio_inode(folio);
	long nr = folio_nr_pages(folio);
	struct amp_file_run *run;
	struct amp_state *state;
	struct amp_page page;
	u32 *tags, tag;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	if (!state)
		return;
	/* A stream that is only written is to be given back too. */
	if (inode && (!for_write || state->policy.give_back))
		amp_wake_hooks();
	tags = amp_tag_at(&state->tags, folio_pfn(folio));
	if (unlikely(!tags)) {
		this_cpu_add(state->cpus->untagged, nr);
		return;
	}
	if (!inode || (for_write && amp_hooks_rest())) {
		while (nr--)
			amp_tag_replace(&state->tags, tags++, inode ? 0 : AMP_TAG_IGNORED);
		return;
	}

	run = amp_run_of(raw_cpu_ptr(&state->cpus->runs), folio->mapping);
	tag = fetchers_tag(state, run, folio);
	for (page = amp_page_of(state, inode, folio->index); nr--; page.index++) {
		u32 own = tag;

		if (amp_is_sample(state, page)) {
			own = add_sample(state, folio, page);
			WRITE_ONCE(run->record, amp_tag_record(own));
		}
		amp_tag_replace(&state->tags, tags++, own);
	}
}

void __amp_folio_migrated(struct folio *old, struct folio *new)
{
	struct amp_state *state;
	u32 *from, *to;

	guard(rcu)();
	state = rcu_dereference(amp_state);
	from = state ? amp_folio_tags(&state->tags, old) : NULL;
	if (!from)
		return;

	to = amp_tag_at(&state->tags, folio_pfn(new));
	for (long i = 0; i < folio_nr_pages(old); i++) {
		u32 tag = amp_tag_replace(&state->tags, from + i, AMP_TAG_IGNORED);
		struct inode *inode = to ? NULL : amp_folio_inode(new);

		if (to)
			amp_tag_replace(&state->tags, to + i, tag);
		else if (inode && (tag & AMP_TAG_SAMPLE))
			amp_engine_removed(state->engine, amp_page_of(state, inode, new->index + i),
					   false);
	}
}

/* The tag is not cleared: a reader that still holds the folio must not claim it. */
void __amp_folio_removed(struct folio *folio, bool reclaimed)
{
	struct amp_state *state;
	u32 *tags;

	if (reclaimed)
		amp_wake_hooks();

	guard(rcu)();
	state = rcu_dereference(amp_state);
	tags = state ? amp_folio_tags(&state->tags, folio) : NULL;

	for (long i = 0, nr = tags ? folio_nr_pages(folio) : 0; i < nr; i++) {
		u32 tag = amp_tag_replace(&state->tags, tags + i, AMP_TAG_IGNORED);
		struct amp_page page;

		if (!amp_tag_record(tag))
			continue;
		page = amp_page_of(state, folio->mapping->host, folio->index + i);
		if (reclaimed)
			amp_ghost_leave(state->engine, page, tag);
		if (tag & AMP_TAG_SAMPLE)
			amp_engine_removed(state->engine, page, reclaimed);
	}
}
