// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * What happens to samples, told to the classes (value.c), the model (stock.c), the ledger
 * and the choice of victims.
 *
 * Each cache has its own time. A turnover is the time in which as many distinct pages are
 * used as the cache holds, which is how long plain LRU keeps a page. So a hit counts by the
 * part of a turnover since the page's last use, and a miss in full. Where all the data fits,
 * time comes to a stop, and hits no longer change any tag.
 */
#include "../portable.h"
#include "engine.h"
#include "give_back.h"

static struct amp_cache *cache_of(struct amp_engine *engine, const struct amp_sample *sample)
{
	return &engine->caches[sample->cache];
}

static struct amp_record *record_of(struct amp_engine *engine, u32 tag)
{
	return amp_record_by_id(engine, amp_tag_record(tag));
}

static void pass_time(struct amp_cache *cache, u32 age)
{
	u32 capacity = cache->clock.capacity;

	/* Nothing has been fetched yet. */
	if (!capacity)
		return;
	for (cache->progress += min_t(u32, age, AMP_EPOCHS); cache->progress >= capacity;
	     cache->progress -= capacity) {
		WRITE_ONCE(cache->clock.now, cache->clock.now + 1);
		cache->at_stake -= cache->at_stake / AMP_LATELY_EPOCHS;
	}
}

/* @wait is one of a sample's two tags. */
static void end_wait(struct amp_engine *engine, u32 *wait, bool hit)
{
	struct amp_record *record = record_of(engine, *wait);

	if (record)
		amp_class_end_wait(&record->classes[amp_tag_history(*wait)], &record->cache->clock,
				   amp_tag_age(*wait, record->cache->clock.now), hit);
	*wait = 0;
}

/* The epoch may have ended since the caller made the tag. */
static void start_wait(struct amp_record *record, u32 *wait, u32 tag)
{
	const struct amp_clock *clock = &record->cache->clock;

	amp_class_wait(&record->classes[amp_tag_history(tag)], clock);
	*wait = (tag & ~AMP_TAG_STAMP) | (clock->now & AMP_TAG_STAMP);
}

/* Call it before and after the tags of a cached sample change. */
static void count_in_record(struct amp_engine *engine, const struct amp_sample *sample, int change)
{
	enum amp_history history = amp_tag_history(amp_sample_tag(sample));
	struct amp_record *record = record_of(engine, amp_sample_tag(sample));

	if (!(sample->flags & AMP_SAMPLE_CACHED))
		return;
	if (history != AMP_HISTORY_FIRST && history < AMP_HISTORY_UNREAD)
		cache_of(engine, sample)->reused += change;
	if (record && (change > 0 || record->cached))
		record->cached += change;
}

/* The candidates are the real cache's, or when observing, the model's. */
static void set_cached(struct amp_engine *engine, struct amp_sample *sample, bool cached)
{
	int change = cached ? 1 : -1;

	if (cached == !!(sample->flags & AMP_SAMPLE_CACHED))
		return;
	sample->flags |= AMP_SAMPLE_CACHED;
	count_in_record(engine, sample, change);
	cache_of(engine, sample)->cached += change;
	engine->accounts[sample->account].cached += change;
	if (!cached)
		sample->flags &= ~AMP_SAMPLE_CACHED;

	if (engine->policy->observe)
		return;
	if (cached)
		amp_candidate_add(engine, sample);
	else
		amp_candidate_remove(engine, sample);
}

static void set_modelled(struct amp_engine *engine, struct amp_sample *sample, bool modelled)
{
	struct amp_stock *stock = &cache_of(engine, sample)->stock;
	struct amp_record *record = record_of(engine, sample->used);

	if (modelled == !!(sample->flags & AMP_SAMPLE_MODELLED))
		return;
	if (modelled) {
		amp_stock_add(stock, &engine->samples, sample);
		if (engine->policy->observe)
			amp_candidate_add(engine, sample);
		return;
	}
	amp_stock_evict(stock, &engine->samples, sample);
	if (engine->policy->observe)
		amp_candidate_remove(engine, sample);
	if (record && (sample->flags & AMP_SAMPLE_PENDING) && !(sample->flags & AMP_SAMPLE_FAR)) {
		sample->flags |= AMP_SAMPLE_FAR;
		record->counts.far++;
	}
}

static void forget_sample(struct amp_engine *engine, struct amp_sample *sample)
{
	sample->flags &= ~AMP_SAMPLE_PENDING;
	set_cached(engine, sample, false);
	set_modelled(engine, sample, false);
	end_wait(engine, &sample->used, false);
	end_wait(engine, &sample->unread, false);
	sample->check = 0;
}

/* Finds or makes the entry of a page that is in @record's cache. NULL if there is no room. */
static struct amp_sample *get_sample(struct amp_engine *engine, struct amp_page page,
				     struct amp_record *record, struct amp_cgroup cgroup)
{
	struct amp_account *account = amp_account_get(engine, record->cache, cgroup);
	struct amp_sample *sample = amp_samples_find(&engine->samples, page);

	if (!sample || cache_of(engine, sample) != record->cache) {
		sample = sample ?: amp_samples_spare(&engine->samples, page);
		if (sample) {
			forget_sample(engine, sample);
			amp_sample_init(sample, page);
			sample->cache = record->cache - engine->caches;
		}
	}
	if (!sample || !account) {
		engine->unmanaged++;
		return NULL;
	}
	if (!(sample->flags & AMP_SAMPLE_CACHED)) {
		sample->account = account - engine->accounts;
		record->cgroup = cgroup.id;
	}
	return sample;
}

/* The model gets the room that the real cache has. */
static void trim_model(struct amp_engine *engine, struct amp_cache *cache, u32 room)
{
	for (u32 step = 0; step < AMP_FEW_SAMPLES && amp_stock_size(&cache->stock) > room; step++) {
		struct amp_sample *victim = amp_stock_victim(&cache->stock, &engine->samples);

		if (!victim)
			continue;
		if (!engine->policy->observe || !(victim->flags & AMP_SAMPLE_DEMOTED))
			amp_victims_note_reclaim(engine, victim);
		set_modelled(engine, victim, false);
	}
}

/* What it holds, or would if it had given nothing back. */
static u32 room_of(const struct amp_cache *cache)
{
	return max(cache->cached, cache->clock.capacity - cache->unseen);
}

static void take_measure(struct amp_engine *engine, struct amp_cache *cache,
			 const struct amp_load *load)
{
	u32 held = max_t(u32, load->file >> engine->shift, cache->cached);

	cache->unseen = held - cache->cached;
	cache->clock.capacity = max_t(u32, held + (load->free >> engine->shift), 1);
	cache->stock.kind = load->reclaim;
	/* As inactive_is_low() has it. */
	cache->stock.inactive_ratio = load->file < SZ_1G >> PAGE_SHIFT ? 1 :
				      int_sqrt(10 * (load->file >> (30 - PAGE_SHIFT)));
}

/* Reclaim comes in batches, so the first sign of crowding has to last until the next. */
static void add_crowding(struct amp_record *record, s32 change)
{
	s32 crowding = max(READ_ONCE(record->habit.crowding) + change, amp_least_crowding(record));

	WRITE_ONCE(record->habit.crowding,
		   crowding > 0 && change > 0 ? (s32)amp_epoch_samples(record->cache) : crowding);
}

static void count_readahead(struct amp_engine *engine, const struct amp_sample *sample, bool used)
{
	struct amp_record *fetcher = record_of(engine, sample->unread);

	if (!fetcher || !(sample->unread & AMP_TAG_AHEAD))
		return;
	++*(used ? &engine->ahead.used : &engine->ahead.wasted);
	++*(used ? &fetcher->counts.ahead.used : &fetcher->counts.ahead.wasted);
}

/* A sample has come in, with a @tag of %AMP_HISTORY_UNREAD. */
struct amp_orders amp_engine_added(struct amp_engine *engine, struct amp_page page, u32 tag,
				   struct amp_cgroup cgroup, const struct amp_load *load)
{
	struct amp_orders orders = {};
	struct amp_sample *sample;
	struct amp_record *record;
	unsigned long flags;

	spin_lock_irqsave(&engine->lock, flags);
	record = record_of(engine, tag);
	sample = record ? get_sample(engine, page, record, cgroup) : NULL;
	if (sample) {
		struct amp_cache *cache = record->cache;

		take_measure(engine, cache, load);
		pass_time(cache, AMP_EPOCHS);
		WRITE_ONCE(cache->in_use, true);
		cache->fetcher = record->id;
		record->last_fetch = ++engine->fetches;
		record->counts.fetched++;
		record->refetched += !!sample->used;
		if (amp_epochs_since_fetch(record) >= AMP_EPOCHS)
			WRITE_ONCE(record->habit.crowding, amp_least_crowding(record));
		else if ((tag & AMP_TAG_AHEAD) || amp_habit_is_short_of_room(record))
			add_crowding(record, -1);
		WRITE_ONCE(record->habit.fetched_at, cache->clock.now);

		set_cached(engine, sample, false);
		end_wait(engine, &sample->unread, false);
		start_wait(record, &sample->unread, tag);
		sample->flags &= ~(AMP_SAMPLE_AVOIDABLE | AMP_SAMPLE_AGAIN);
		if (sample->used)
			sample->flags |= AMP_SAMPLE_AGAIN;
		if (sample->flags & AMP_SAMPLE_MODELLED)
			sample->flags |= AMP_SAMPLE_AVOIDABLE;
		set_cached(engine, sample, true);
		set_modelled(engine, sample, true);
		orders = amp_victims_plan(engine, record, load, sample->used);
		orders.is_our_miss = sample->flags & AMP_SAMPLE_AVOIDABLE;
	}
	spin_unlock_irqrestore(&engine->lock, flags);
	return orders;
}

static u32 follow(u32 mean, u32 value)
{
	return (u32)(((u64)mean * (AMP_MEAN_SAMPLES - 1) + value) / AMP_MEAN_SAMPLES);
}

/* A write is no miss, so it only gives a first guess. */
static void note_request(struct amp_record *record, u32 parts, bool is_miss)
{
	if (!record->has_missed)
		WRITE_ONCE(record->request_parts, parts);
	else if (is_miss)
		WRITE_ONCE(record->request_parts, follow(record->request_parts, parts));
	record->has_missed |= is_miss;
}

static void count_reuse(struct amp_engine *engine, struct amp_sample *sample)
{
	struct amp_record *record = record_of(engine, sample->used);
	const struct amp_clock *clock = &cache_of(engine, sample)->clock;
	u32 wait = (u64)amp_tag_age(sample->used, clock->now) * clock->capacity / AMP_EPOCHS;

	if (record && (sample->flags & AMP_SAMPLE_PENDING)) {
		++*(sample->flags & AMP_SAMPLE_FAR ? &record->counts.returned :
						     &record->counts.near);
		record->counts.period = follow(record->counts.period ?: wait, wait);
	}
	sample->flags &= ~(AMP_SAMPLE_PENDING | AMP_SAMPLE_FAR | AMP_SAMPLE_WRITTEN);
}

static void note_first_use(struct amp_engine *engine, struct amp_sample *sample,
			   struct amp_record *fetcher, struct amp_record *record,
			   const struct amp_use *use)
{
	enum amp_history history = amp_tag_history(use->tag);

	/* Code whose pages others use first misses as they do. */
	if (!fetcher->has_missed)
		WRITE_ONCE(fetcher->request_parts, record->request_parts);
	if ((sample->flags & AMP_SAMPLE_AVOIDABLE) && !use->write)
		amp_ledger_read(engine, sample, record, true);
	sample->flags &= ~AMP_SAMPLE_AVOIDABLE;
	sample->flags |= AMP_SAMPLE_PENDING | (use->write ? AMP_SAMPLE_WRITTEN : 0);

	amp_class_rank(record->classes, history, &record->cache->clock, record->rule);
	if (record->rule == AMP_PATTERN_AUTO)
		record->verdict = amp_curve_shape(&record->classes[history].curve, &engine->prior);
	amp_victims_judge_fresh(engine, record, history);
	fetcher->recycles = use->passing && record->bar && record->rule != AMP_PATTERN_DEFAULT &&
			    !amp_is_spared(&engine->accounts[sample->account], record->cache);
	if (!fetcher->recycles || !amp_leaves_at_once(engine, record, use->tag & ~AMP_TAG_MAPPED))
		return;
	if (engine->policy->observe)
		amp_candidate_set_demoted(engine, sample, true);
	else
		WRITE_ONCE(record->credit, record->cache->clock.capacity);
}

static void note_use(struct amp_engine *engine, struct amp_sample *sample,
		     struct amp_record *record, const struct amp_use *use)
{
	struct amp_cache *cache = record->cache;
	struct amp_record *fetcher = record_of(engine, sample->unread);
	struct amp_record *reader = amp_record_by_id(engine, use->reader);
	struct amp_record *writer =
		sample->flags & AMP_SAMPLE_WRITTEN ? record_of(engine, sample->used) : NULL;
	bool first = sample->unread, known = sample->flags & AMP_SAMPLE_CACHED;

	if (reader && !reader->has_used)
		WRITE_ONCE(reader->has_used, true);
	/* Code that has never missed would miss as the page's owner does. */
	if (!reader || !reader->has_missed)
		reader = record;
	if (first && use->request_pages)
		note_request(record, AMP_REQUEST_PARTS / use->request_pages, !use->write);
	/* What was written in a stream may be read by lookups. */
	if (writer && reader->has_missed && !use->write)
		note_request(writer, reader->request_parts, true);
	if (!first) {
		pass_time(cache,
			  sample->used ? amp_tag_age(sample->used, cache->clock.now) : AMP_EPOCHS);
		WRITE_ONCE(record->credit, record->credit - !!record->credit);
	}
	/* Only what the model has had and lost is a saving. */
	if (known && !(sample->flags & AMP_SAMPLE_MODELLED) && sample->evicted_at && !use->write)
		amp_ledger_read(engine, sample, reader, false);
	count_reuse(engine, sample);
	count_readahead(engine, sample, true);

	count_in_record(engine, sample, -1);
	end_wait(engine, &sample->unread, true);
	end_wait(engine, &sample->used, true);
	start_wait(record, &sample->used, use->tag);
	count_in_record(engine, sample, 1);

	set_cached(engine, sample, true);
	set_modelled(engine, sample, true);
	amp_candidate_set_demoted(engine, sample, false);
	if (!use->write)
		amp_stock_hit(&cache->stock, &engine->samples, sample);
	if (first)
		note_first_use(engine, sample, fetcher ?: record, record, use);
	else
		trim_model(engine, cache, room_of(cache));
}

/* Returns true if this has raised a guard. */
bool amp_engine_used(struct amp_engine *engine, struct amp_page page, const struct amp_use *use)
{
	struct amp_sample *sample;
	struct amp_record *record;
	unsigned long flags;
	u64 backoffs;

	spin_lock_irqsave(&engine->lock, flags);
	backoffs = engine->backoffs;
	record = record_of(engine, use->tag);
	sample = record ? get_sample(engine, page, record, use->cgroup) : NULL;
	if (sample) {
		struct amp_sample before = *sample;

		note_use(engine, sample, record, use);
		if (engine->policy->give_back && !engine->policy->observe)
			amp_give_back_note_use(engine, sample, &before, use);
	}
	backoffs = engine->backoffs - backoffs;
	spin_unlock_irqrestore(&engine->lock, flags);
	return backoffs;
}

static void retag(struct amp_engine *engine, struct amp_sample *sample, u32 tag)
{
	struct amp_record *record = record_of(engine, tag);

	if (!record) {
		forget_sample(engine, sample);
		return;
	}
	if (amp_tag_history(tag) != amp_tag_history(amp_sample_tag(sample)) && !sample->unread) {
		count_in_record(engine, sample, -1);
		end_wait(engine, &sample->used, false);
		start_wait(record, &sample->used, tag);
		count_in_record(engine, sample, 1);
	}
	if (sample->used)
		sample->used = (sample->used & ~AMP_TAG_MAPPED) | (tag & AMP_TAG_MAPPED);
	amp_candidate_set_demoted(engine, sample, tag & AMP_TAG_DEMOTED);
}

/* The caller has demoted a sample, unmapped it, or taken it from its record. */
void amp_engine_retagged(struct amp_engine *engine, struct amp_page page, u32 tag)
{
	struct amp_sample *sample;
	unsigned long flags;

	spin_lock_irqsave(&engine->lock, flags);
	sample = amp_samples_find(&engine->samples, page);
	if (sample && (sample->flags & AMP_SAMPLE_CACHED))
		retag(engine, sample, tag);
	spin_unlock_irqrestore(&engine->lock, flags);
}

/* Whether its owner would be better off with less readahead; see window.c. */
static void note_crowding(struct amp_engine *engine, const struct amp_sample *sample,
			  struct amp_page page)
{
	struct amp_record *owner = record_of(engine, amp_sample_tag(sample));
	/* Reclaim tends to take unread pages in a row, however few they are. */
	bool is_rare = owner && owner->counts.ahead.used >
				AMP_FEW_SAMPLES * (owner->counts.ahead.wasted + 1);

	count_readahead(engine, sample, false);
	if (!owner)
		return;
	if (amp_fetches_often(owner) ||
	    amp_ghost_age(engine, owner->cache, amp_faulted_file(page.file)) <= AMP_LATELY_EPOCHS)
		amp_ghost_mark(engine, owner, amp_whole_file(page.file));
	if (!amp_fetches_often(owner))
		return;
	if (amp_habit_is_short_of_room(owner) ||
	    ((sample->flags & AMP_SAMPLE_AGAIN) && READ_ONCE(owner->habit.faults)))
		add_crowding(owner, AMP_WASTE_SHARE);
	else if (sample->unread & AMP_TAG_AHEAD)
		add_crowding(owner, is_rare ? 1 : AMP_WASTE_SHARE);
}

/* That shows no lack of room, and stock would still hold it. */
static void note_giving_back(struct amp_engine *engine, struct amp_sample *sample)
{
	u16 returned_at = sample->returned_at;

	set_cached(engine, sample, false);
	sample->flags |= AMP_SAMPLE_GIVEN_BACK;
	sample->returned_at = returned_at;
	engine->given_back++;
	trim_model(engine, cache_of(engine, sample), room_of(cache_of(engine, sample)));
}

static void note_eviction(struct amp_engine *engine, struct amp_sample *sample,
			  struct amp_page page)
{
	struct amp_record *owner = record_of(engine, amp_sample_tag(sample));
	struct amp_record *fetcher = record_of(engine, sample->unread);
	struct amp_cache *cache = cache_of(engine, sample);
	bool by_reclaim = engine->policy->observe || !(sample->flags & AMP_SAMPLE_DEMOTED);

	if (!by_reclaim && owner && amp_is_given_back(owner, amp_sample_tag(sample))) {
		note_giving_back(engine, sample);
		return;
	}
	cache->evictions++;
	cache->evicted_at = cache->clock.now;
	note_crowding(engine, sample, page);
	if (by_reclaim)
		amp_victims_note_reclaim(engine, sample);
	cache->undemoted = cache->undemoted << 1 | (by_reclaim && !engine->policy->observe);
	if (fetcher && (sample->flags & AMP_SAMPLE_AVOIDABLE))
		amp_ledger_read(engine, sample, fetcher, true);
	sample->flags &= ~AMP_SAMPLE_GIVEN_BACK;
	set_cached(engine, sample, false);
	end_wait(engine, &sample->unread, false);

	/* Where reclaim is on its own, the model can learn from it. */
	if (!amp_cache_is_influenced(cache) ||
	    ((sample->used & AMP_TAG_MAPPED) && !engine->policy->observe))
		set_modelled(engine, sample, false);
	trim_model(engine, cache, cache->cached);
}

/* Keeping a page that was written, until it is deleted, saves its write. That is a hit too. */
static void note_deletion(struct amp_engine *engine, struct amp_sample *sample)
{
	u16 flushed = AMP_SAMPLE_WRITTEN | AMP_SAMPLE_DEMOTED | AMP_SAMPLE_MODELLED;

	if ((sample->flags & flushed) == flushed)
		amp_ledger_needless_write(engine, sample);
	set_cached(engine, sample, false);
	end_wait(engine, &sample->used, sample->flags & AMP_SAMPLE_WRITTEN);
	forget_sample(engine, sample);
}

/* Safe in any context. */
void amp_engine_removed(struct amp_engine *engine, struct amp_page page, bool evicted)
{
	struct amp_sample *sample;
	unsigned long flags;

	spin_lock_irqsave(&engine->lock, flags);
	sample = amp_samples_find(&engine->samples, page);
	if (sample && !evicted)
		note_deletion(engine, sample);
	else if (sample && (sample->flags & AMP_SAMPLE_CACHED))
		note_eviction(engine, sample, page);
	spin_unlock_irqrestore(&engine->lock, flags);
}

/* What a window has saved the record with this @id. */
void amp_engine_book(struct amp_engine *engine, u32 id, struct amp_saving saving)
{
	struct amp_record *record;
	unsigned long flags;

	spin_lock_irqsave(&engine->lock, flags);
	record = amp_record_by_id(engine, id);
	/* While we only observe, no miss shows how far a visit goes. Only waste is evidence. */
	if (record && (!engine->policy->observe || amp_has_wasted(record)))
		amp_ledger_book(engine, record, saving);
	spin_unlock_irqrestore(&engine->lock, flags);
}

/* A sweep has been through all of @cache, and has met no page without a record. */
void amp_engine_swept(struct amp_engine *engine, struct amp_cache *cache)
{
	unsigned long flags;

	spin_lock_irqsave(&engine->lock, flags);
	cache->unreachable = cache->unseen;
	spin_unlock_irqrestore(&engine->lock, flags);
}

/* The policy has stopped observing. Reclaim's order is not known, so the model starts empty. */
void amp_engine_start_acting(struct amp_engine *engine, u32 set)
{
	unsigned long flags;

	spin_lock_irqsave(&engine->lock, flags);
	for (u32 way = 0; way < AMP_SAMPLE_WAYS; way++) {
		struct amp_sample *sample = &engine->samples.table[set * AMP_SAMPLE_WAYS + way];

		amp_candidate_remove(engine, sample);
		sample->flags &= ~(AMP_SAMPLE_DEMOTED | AMP_SAMPLE_AVOIDABLE);
		set_modelled(engine, sample, false);
		sample->evicted_at = 0;
		if (sample->flags & AMP_SAMPLE_CACHED)
			amp_candidate_add(engine, sample);
	}
	spin_unlock_irqrestore(&engine->lock, flags);
}

/* The caller has no cache for a sample. */
void amp_engine_decline(struct amp_engine *engine)
{
	unsigned long flags;

	spin_lock_irqsave(&engine->lock, flags);
	engine->unmanaged++;
	spin_unlock_irqrestore(&engine->lock, flags);
}

/* One step in emptying @cache for another limit; its records stay. Returns true when done. */
bool amp_engine_renew(struct amp_engine *engine, struct amp_cache *cache)
{
	struct amp_queue *queues[] = { &cache->candidates, &cache->stock.inactive,
				       &cache->stock.active };
	unsigned int steps = AMP_FEW_SAMPLES * AMP_FEW_SAMPLES;
	unsigned long flags;

	spin_lock_irqsave(&engine->lock, flags);
	for (unsigned int i = 0; i < ARRAY_SIZE(queues); i++)
		for (; steps && queues[i]->length; steps--)
			forget_sample(engine, amp_queue_oldest(&engine->samples, queues[i]));
	WRITE_ONCE(cache->bar, 0);
	WRITE_ONCE(cache->born, cache->clock.now);
	cache->at_stake = 0;
	cache->unreachable = 0;
	WRITE_ONCE(cache->owed, 0);
	spin_unlock_irqrestore(&engine->lock, flags);
	return steps;
}
