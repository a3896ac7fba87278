// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Follows sampled pages through the cache, and turns what happens to them into
 * advice for the pages that are not sampled.
 *
 * Each domain replays its samples through a plain LRU of its own size. Comparing
 * that with what is really resident gives the detector its evidence (evidence.c),
 * the guard its score (guard.c) and loops their size (advice.c). After each
 * sampled fetch, the stream's advice is worked out anew and holds until the next.
 */
#include "portable.h"
#include "advice.h"

#define MIN_SHIFT		5
#define BASE_SAMPLES		(1 << 15)
#define PAGES_PER_SAMPLE	24
#define MAX_SAMPLES		(1 << 26)
/* The longest loop that the table must be able to see, in times the memory. */
#define LONGEST_LOOP		5

#define DOMAIN_WAYS		8
/* Bound the work that is done under the caller's lock. */
#define MAX_SAMPLES_DISPLACED	256
#define MAX_TRIMMED		16

/* Accesses this close together are one visit, such as small reads of a page. */
#define SAME_VISIT_TICKS	2
#define PREDICTION_ONE		1024

static u32 table_size(u64 memory_pages)
{
	return min_t(u64, BASE_SAMPLES + memory_pages / PAGES_PER_SAMPLE, MAX_SAMPLES);
}

size_t amp_engine_bytes(u64 memory_pages)
{
	return sizeof(struct amp_engine) + amp_samples_bytes(table_size(memory_pages));
}

/* @zeroed has amp_engine_bytes(); @policy must outlive the engine. */
struct amp_engine *amp_engine_init(void *zeroed, u64 memory_pages,
				   const struct amp_policy *policy)
{
	struct amp_engine *engine = zeroed;
	u64 size = table_size(memory_pages);

	amp_samples_init(&engine->samples, engine + 1, size);
	engine->policy = policy;
	engine->shift = MIN_SHIFT;
	while (size << engine->shift < LONGEST_LOOP * memory_pages)
		engine->shift++;
	return engine;
}

static struct amp_domain *domain_set(struct amp_engine *engine, u64 cgroup)
{
	return &engine->domains[(amp_mix(cgroup, 0) >> 48) % (AMP_NR_DOMAINS / DOMAIN_WAYS) *
				DOMAIN_WAYS];
}

struct amp_domain *amp_engine_domain(struct amp_engine *engine, u64 cgroup)
{
	struct amp_domain *set = domain_set(engine, cgroup);

	for (unsigned int way = 0; way < DOMAIN_WAYS; way++)
		if (set[way].cgroup == cgroup)
			return &set[way];
	return NULL;
}

static u32 domain_weight(const struct amp_domain *domain)
{
	return !!domain->cgroup + domain->reach.length + domain->kept.length;
}

/* Returns NULL when busy cgroups fill the set; this one then stays stock. */
static struct amp_domain *get_domain(struct amp_engine *engine, u64 cgroup)
{
	struct amp_domain *domain = amp_engine_domain(engine, cgroup);
	struct amp_domain *set;

	if (domain)
		return domain;

	set = domain_set(engine, cgroup);
	domain = set;
	for (unsigned int way = 1; way < DOMAIN_WAYS; way++)
		if (domain_weight(&set[way]) < domain_weight(domain))
			domain = &set[way];
	if (domain_weight(domain) > MAX_SAMPLES_DISPLACED)
		return NULL;

	amp_domain_empty(domain, &engine->samples);
	*domain = (struct amp_domain){ .cgroup = cgroup, .clock = domain->clock };
	return domain;
}

static struct amp_stream *owner_of(struct amp_engine *engine, const struct amp_sample *sample)
{
	return amp_stream_by_id(&engine->streams, sample->stream);
}

static void add_saving(struct amp_engine *engine, struct amp_domain *domain,
		       struct amp_stream *stream, int samples)
{
	engine->saved += samples;
	domain->saved += samples;
	if (stream)
		stream->counts.saved += samples;
}

/* Scores an access against what plain LRU would have made of it. */
static void keep_score(struct amp_engine *engine, struct amp_domain *domain,
		       const struct amp_sample *sample)
{
	bool hit = sample->flags & AMP_SAMPLE_RESIDENT;
	bool lru_hit = sample->flags & AMP_SAMPLE_IN_REACH;
	u32 capacity;

	if (hit == lru_hit)
		return;
	if (!amp_guard_answerable(&domain->guard, domain->clock)) {
		amp_domain_score_reclaim(domain, hit);
		return;
	}

	add_saving(engine, domain, owner_of(engine, sample), hit ? 1 : -1);
	capacity = amp_domain_capacity(domain);
	if (hit)
		amp_guard_won(&domain->guard, capacity);
	else
		engine->backoffs += amp_guard_lost(&domain->guard, domain->clock, capacity);
}

/* A loop that kept its pages would hit as often as the cache goes into its length. */
static void predict_saving(struct amp_engine *engine, struct amp_domain *domain,
			   struct amp_stream *stream, u32 age)
{
	u32 length = max_t(u32, max(age, domain->resident), 1);

	engine->predicted += (u64)PREDICTION_ONE * domain->resident / length;
	if (engine->predicted >= PREDICTION_ONE) {
		engine->predicted -= PREDICTION_ONE;
		add_saving(engine, domain, stream, 1);
	}
}

static void note_first_reuse(struct amp_engine *engine, struct amp_domain *domain,
			     const struct amp_sample *sample)
{
	struct amp_file *file = amp_file_by_id(&engine->streams, sample->file);
	struct amp_stream *stream = owner_of(engine, sample);
	bool near = sample->flags & AMP_SAMPLE_IN_REACH;
	u32 capacity = amp_domain_capacity(domain);
	u32 now = domain->clock;

	if (!stream || stream->cgroup != domain->cgroup)
		return;

	amp_evidence_reused(&stream->evidence, sample->stamp, now, near, capacity);
	if (file)
		amp_evidence_reused(&file->evidence, sample->stamp, now, near, capacity);
	if (near)
		stream->counts.near++;
	else
		stream->counts.returned++;

	if (engine->policy->observe && stream->verdict == AMP_PATTERN_LOOP &&
	    !(sample->flags & (AMP_SAMPLE_IN_REACH | AMP_SAMPLE_RESIDENT)))
		predict_saving(engine, domain, stream, now - sample->stamp);
}

/* Whether an access to @sample shows that the oldest pages in the cache will be needed. */
static bool shows_demand(struct amp_engine *engine, struct amp_domain *domain,
			 const struct amp_sample *sample)
{
	const struct amp_stream *stream = owner_of(engine, sample);

	if (sample->flags & AMP_SAMPLE_IN_REACH)
		return amp_domain_is_cold(domain, &engine->samples, sample);

	/* Other code is going over what a finished scan read, and will come to what is left. */
	return (sample->flags & AMP_SAMPLE_PENDING) && stream && !stream->demoting &&
	       amp_evidence_in_order(&stream->evidence);
}

/* Draws the lessons from an access to a known sample, and unlinks it. */
static void revisit(struct amp_engine *engine, struct amp_sample *sample)
{
	struct amp_domain *domain = &engine->domains[sample->domain];

	keep_score(engine, domain, sample);
	if (sample->flags & AMP_SAMPLE_PENDING)
		note_first_reuse(engine, domain, sample);
	if (sample->flags & AMP_SAMPLE_WRITTEN_OFF)
		amp_domain_note_comeback(domain, sample);
	if (shows_demand(engine, domain, sample))
		amp_domain_note_demand(domain);
	amp_domain_unlink(domain, &engine->samples, sample);
	sample->flags = (sample->flags & AMP_SAMPLE_IN_REACH) | AMP_SAMPLE_PROVEN;
}

/* Lets go of what plain LRU would have evicted by now. */
static void trim_reach(struct amp_engine *engine, struct amp_domain *domain)
{
	for (unsigned int trimmed = 0; trimmed < MAX_TRIMMED; trimmed++) {
		struct amp_sample *sample;
		struct amp_stream *stream;
		struct amp_file *file;

		if (domain->reach.length <= amp_domain_capacity(domain))
			return;

		sample = amp_queue_oldest(&engine->samples, &domain->reach);
		amp_domain_unlink(domain, &engine->samples, sample);
		sample->flags &= ~AMP_SAMPLE_IN_REACH;
		amp_domain_link(domain, &engine->samples, sample);

		stream = owner_of(engine, sample);
		if (!stream || !(sample->flags & AMP_SAMPLE_PENDING))
			continue;
		stream->counts.far++;
		amp_evidence_left_reach(&stream->evidence);
		file = amp_file_by_id(&engine->streams, sample->file);
		if (file)
			amp_evidence_left_reach(&file->evidence);
	}
}

static void make_newest(struct amp_engine *engine, struct amp_domain *domain,
			struct amp_sample *sample, bool mapped)
{
	if (!(sample->flags & AMP_SAMPLE_IN_REACH))
		amp_domain_tick(domain);
	sample->stamp = domain->clock;
	sample->domain = domain - engine->domains;
	sample->flags |= AMP_SAMPLE_RESIDENT | AMP_SAMPLE_IN_REACH;
	if (mapped)
		sample->flags |= AMP_SAMPLE_MAPPED;
	amp_domain_link(domain, &engine->samples, sample);
	trim_reach(engine, domain);
}

/**
 * amp_engine_hit() - Report an access to a sampled page.
 * @engine: The engine.
 * @key: The page's amp_sample_key().
 * @mapped: Whether the access was a page fault.
 *
 * Return: false if the page was not known to be resident. The caller then finds
 * out who is using it, which is dearer, and calls amp_engine_fetch().
 */
bool amp_engine_hit(struct amp_engine *engine, u32 key, bool mapped)
{
	struct amp_sample *sample = amp_samples_find(&engine->samples, key);
	struct amp_domain *domain;

	if (!sample || !(sample->flags & AMP_SAMPLE_RESIDENT))
		return false;

	domain = &engine->domains[sample->domain];
	if ((u32)domain->clock - sample->stamp <= SAME_VISIT_TICKS)
		return true;

	revisit(engine, sample);
	make_newest(engine, domain, sample, mapped);
	return true;
}

/* Returns NULL for a context that is to be left alone. */
static struct amp_stream *get_stream(struct amp_engine *engine, const struct amp_user *user)
{
	struct amp_stream *stream = amp_stream_find(&engine->streams, user->context, user->cgroup);
	const struct amp_policy *policy = engine->policy;
	const struct amp_rule *rule;

	if (stream || !user->context)
		return stream;

	rule = amp_policy_find(policy, user->context);
	if (rule)
		engine->rule_matched[rule - policy->rules] = true;
	else if (policy->unlisted == AMP_PATTERN_DEFAULT)
		return NULL;

	stream = amp_stream_add(&engine->streams, user->context, user->cgroup,
				rule ? rule->pattern : policy->unlisted);
	if (user->comm)
		memcpy(stream->comm, user->comm, AMP_COMM_SIZE - 1);
	return stream;
}

/* Gives a context that the policy names its partition, ahead of any sample. */
void amp_engine_enrol(struct amp_engine *engine, const struct amp_user *user)
{
	get_stream(engine, user);
}

static void charge_fetch(struct amp_fetch *fetch, const struct amp_user *user, bool seen_before)
{
	struct amp_sample *sample = fetch->sample;
	struct amp_engine *engine = fetch->engine;
	struct amp_stream *stream = get_stream(engine, user);
	u32 capacity = amp_domain_capacity(fetch->domain);

	sample->flags |= AMP_SAMPLE_PENDING;
	sample->stream = stream ? stream->id : AMP_NO_STREAM;
	if (!stream)
		return;

	fetch->stream = stream;
	fetch->file = amp_file_get(&engine->streams, stream, user->file);
	sample->file = amp_file_id(fetch->file);
	stream->last_fetch = engine->streams.clock;
	stream->counts.fetched++;
	amp_evidence_fetched(&stream->evidence, seen_before, capacity);
	amp_evidence_fetched(&fetch->file->evidence, seen_before, capacity);
	if (seen_before && !fetch->lost) {
		amp_evidence_refetched(&stream->evidence);
		amp_evidence_refetched(&fetch->file->evidence);
	}
}

/* With the tables full, no guard would be watching. */
static struct amp_outcome stop_demoting(struct amp_engine *engine, const struct amp_user *user)
{
	struct amp_stream *stream = amp_stream_find(&engine->streams, user->context, user->cgroup);
	struct amp_file *file = stream ? amp_file_find(&engine->streams, stream, user->file) : NULL;

	if (stream)
		WRITE_ONCE(stream->demoting, false);
	if (file)
		WRITE_ONCE(file->demoting, false);
	return (struct amp_outcome){ .acting = false };
}

/**
 * amp_engine_fetch() - Report the first use of a sampled page since it came in.
 * @engine: The engine.
 * @key: The page's amp_sample_key().
 * @place: Any number by which the caller can find the page again.
 * @user: Who is using it.
 * @load: What the page's cgroup holds.
 *
 * Return: what the caller should do about it.
 */
struct amp_outcome amp_engine_fetch(struct amp_engine *engine, u32 key, u32 place,
				    const struct amp_user *user, const struct amp_load *load)
{
	struct amp_domain *domain = get_domain(engine, user->cgroup);
	struct amp_fetch fetch = { .engine = engine, .domain = domain, .written = user->writing };
	struct amp_sample *sample = amp_samples_find(&engine->samples, key);

	if (!domain)
		return stop_demoting(engine, user);
	/* Another CPU may have reported it since our amp_engine_hit(). */
	if (sample && (sample->flags & AMP_SAMPLE_RESIDENT))
		return (struct amp_outcome){ .acting = true };

	fetch.absence = sample ? (u32)domain->clock - sample->stamp : U32_MAX;
	if (sample) {
		revisit(engine, sample);
		if (domain != &engine->domains[sample->domain])
			sample->flags &= ~AMP_SAMPLE_IN_REACH;
		fetch.lost = sample->flags & AMP_SAMPLE_IN_REACH;
	} else {
		sample = amp_samples_add(&engine->samples, key);
		if (!sample)
			return stop_demoting(engine, user);
	}

	sample->place = place;
	WRITE_ONCE(engine->streams.clock, engine->streams.clock + 1);
	amp_domain_set_load(domain, load);
	make_newest(engine, domain, sample, user->mapped);
	fetch.sample = sample;
	charge_fetch(&fetch, user, sample->flags & AMP_SAMPLE_PROVEN);
	amp_advice_update(&fetch);
	return fetch.outcome;
}

/* Reports that a sampled page has been written back. */
void amp_engine_clean(struct amp_engine *engine, u32 key)
{
	struct amp_sample *sample = amp_samples_find(&engine->samples, key);

	if (sample)
		amp_domain_reflag(&engine->domains[sample->domain], sample,
				  sample->flags & ~AMP_SAMPLE_DIRTY);
}

/* Reports a sampled page's new place. */
void amp_engine_move(struct amp_engine *engine, u32 key, u32 place)
{
	struct amp_sample *sample = amp_samples_find(&engine->samples, key);

	if (sample)
		sample->place = place;
}

/**
 * amp_engine_remove() - Report that a sampled page has left the cache.
 * @engine: The engine.
 * @key: The page's amp_sample_key().
 * @reclaimed: False if it was truncated or dropped, which any policy would suffer.
 */
void amp_engine_remove(struct amp_engine *engine, u32 key, bool reclaimed)
{
	struct amp_sample *sample = amp_samples_find(&engine->samples, key);
	struct amp_domain *domain;

	if (!sample || !(sample->flags & AMP_SAMPLE_RESIDENT))
		return;

	domain = &engine->domains[sample->domain];
	if (reclaimed)
		amp_domain_note_eviction(domain, &engine->samples, sample);

	if (reclaimed && (sample->flags & AMP_SAMPLE_IN_REACH)) {
		/* It keeps its place in the LRU that we compare with. */
		amp_domain_reflag(domain, sample, sample->flags & ~AMP_SAMPLE_RESIDENT);
	} else {
		amp_domain_unlink(domain, &engine->samples, sample);
		sample->flags &= ~AMP_SAMPLE_RESIDENT;
		if (reclaimed)
			amp_domain_link(domain, &engine->samples, sample);
		else
			amp_samples_remove(&engine->samples, sample);
	}
	trim_reach(engine, domain);
}

/**
 * amp_engine_advise() - Say where a page belongs at its first use.
 * @engine: The engine.
 * @user: Who is using it.
 * @advice: The answer.
 *
 * Context: Needs no serialization. A race costs one page the wrong advice.
 * Return: false if the caller should call amp_engine_enrol() and ask again.
 */
bool amp_engine_advise(struct amp_engine *engine, const struct amp_user *user,
		       struct amp_advice *advice)
{
	struct amp_stream *stream = amp_stream_find(&engine->streams, user->context, user->cgroup);
	const struct amp_file *file;

	if (!stream) {
		*advice = (struct amp_advice){ .stream = AMP_NO_STREAM };
		return !user->context || !amp_policy_find(engine->policy, user->context);
	}

	file = amp_file_find(&engine->streams, stream, user->file);
	advice->stream = READ_ONCE(stream->id);
	advice->demote = file && READ_ONCE(file->overrides) ? READ_ONCE(file->demoting) :
							      READ_ONCE(stream->demoting);
	return true;
}
