// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The tables of streams and of their files: fixed in size, searched without a lock. */
#include "portable.h"
#include "streams.h"

/* A stream loses half its standing for each so many fetches that it sits out. */
#define HALF_LIFE	(1 << 14)
#define MAX_STANDING	(1 << 10)
#define FAIR_WAYS	2

/* Never 0. Mixed first, or names that differ only in their last bit would be one. */
static u64 stream_key(u64 context, u64 cgroup)
{
	return (context + cgroup * AMP_GOLDEN_RATIO) * AMP_GOLDEN_RATIO | 1;
}

static unsigned int first_way(u64 key)
{
	return (key >> 48) % (AMP_NR_STREAMS / AMP_STREAM_WAYS) * AMP_STREAM_WAYS;
}

struct amp_stream *amp_stream_find(struct amp_streams *streams, u64 context, u64 cgroup)
{
	u64 key = stream_key(context, cgroup);
	unsigned int first = first_way(key);

	for (unsigned int slot = first; slot < first + AMP_STREAM_WAYS; slot++)
		if (READ_ONCE(streams->keys[slot]) == key)
			return &streams->slots[slot];
	return NULL;
}

/*
 * Standing is earned by reading from disk, so a flood of stacks that each appear
 * once only ever replaces its own kind.
 */
static u32 standing(const struct amp_streams *streams, const struct amp_stream *stream)
{
	u32 halvings = (streams->clock - stream->last_fetch) / HALF_LIFE;
	u32 earned = min_t(u32, stream->evidence.fetches, MAX_STANDING);

	if (!stream->context)
		return 0;
	if (stream->rule != AMP_PATTERN_AUTO)
		earned = 2 * MAX_STANDING;
	return 1 + (halvings < 32 ? earned >> halvings : 0);
}

static unsigned int ways_held(const struct amp_stream *set, u64 cgroup)
{
	unsigned int held = 0;

	for (unsigned int way = 0; way < AMP_STREAM_WAYS; way++)
		held += set[way].cgroup == cgroup;
	return held;
}

/* A cgroup with its share of a set replaces only its own streams, or forgotten ones. */
static unsigned int way_to_replace(const struct amp_streams *streams, const struct amp_stream *set,
				   u64 cgroup)
{
	bool has_share = ways_held(set, cgroup) >= FAIR_WAYS;
	unsigned int chosen = 0;
	u32 lowest = U32_MAX;

	for (unsigned int way = 0; way < AMP_STREAM_WAYS; way++) {
		u32 rank = standing(streams, &set[way]);

		if (rank < lowest && (!has_share || rank <= 1 || set[way].cgroup == cgroup)) {
			lowest = rank;
			chosen = way;
		}
	}
	return chosen;
}

struct amp_stream *amp_stream_add(struct amp_streams *streams, u64 context, u64 cgroup,
				  enum amp_pattern rule)
{
	u64 key = stream_key(context, cgroup);
	unsigned int first = first_way(key);
	unsigned int slot = first + way_to_replace(streams, &streams->slots[first], cgroup);
	struct amp_stream *stream;
	u16 generation;

	stream = &streams->slots[slot];
	generation = (stream->id / AMP_NR_STREAMS + 1) % AMP_STREAM_GENERATIONS;
	WRITE_ONCE(stream->demoting, false);
	WRITE_ONCE(stream->id, generation * AMP_NR_STREAMS + slot);
	stream->context = context;
	stream->cgroup = cgroup;
	stream->rule = rule;
	stream->verdict = amp_first_verdict(rule);
	stream->last_fetch = streams->clock;
	memset(&stream->evidence, 0, sizeof(stream->evidence));
	memset(&stream->counts, 0, sizeof(stream->counts));
	WRITE_ONCE(streams->keys[slot], key);
	return stream;
}

struct amp_stream *amp_stream_by_id(struct amp_streams *streams, u16 id)
{
	struct amp_stream *stream = &streams->slots[id % AMP_NR_STREAMS];

	return stream->context && stream->id == id ? stream : NULL;
}

static u32 file_key(const struct amp_stream *stream, u64 file)
{
	return amp_mix(file, READ_ONCE(stream->id)) >> 32;
}

struct amp_file *amp_file_find(struct amp_streams *streams, const struct amp_stream *stream,
			       u64 file)
{
	u32 key = file_key(stream, file);
	struct amp_file *entry = &streams->files[key % AMP_NR_FILES];

	return READ_ONCE(entry->key) == key ? entry : NULL;
}

struct amp_file *amp_file_get(struct amp_streams *streams, const struct amp_stream *stream,
			      u64 file)
{
	u32 key = file_key(stream, file);
	struct amp_file *entry = &streams->files[key % AMP_NR_FILES];

	if (entry->key != key) {
		WRITE_ONCE(entry->overrides, false);
		WRITE_ONCE(entry->key, key);
		memset(&entry->evidence, 0, sizeof(entry->evidence));
	}
	return entry;
}

struct amp_file *amp_file_by_id(struct amp_streams *streams, u16 id)
{
	struct amp_file *entry = &streams->files[id % AMP_NR_FILES];

	return amp_file_id(entry) == id ? entry : NULL;
}
