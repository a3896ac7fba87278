/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Which pages are sampled, and a table of fixed size that remembers them. */
#ifndef _MM_AMP_SAMPLES_H
#define _MM_AMP_SAMPLES_H

#include "../portable.h"

#define AMP_GOLDEN_RATIO	0x9e3779b97f4a7c15ULL

static inline u64 amp_mix(u64 first, u64 second)
{
	u64 hash = (first * AMP_GOLDEN_RATIO + second) * AMP_GOLDEN_RATIO;

	return (hash ^ (hash >> 32)) * AMP_GOLDEN_RATIO;
}

/*
 * Each aligned group of 1 << @shift pages has exactly one sampled page, which
 * makes estimates for large files exact and a range cheap to test. Returns the
 * one in the group of @index.
 */
static inline u64 amp_sampled_index(u64 inode, u64 index, unsigned int shift)
{
	u64 mask = (1ULL << shift) - 1;

	return (index & ~mask) | ((amp_mix(inode, index | mask) >> 48) & mask);
}

static inline bool amp_index_is_sampled(u64 inode, u64 index, unsigned int shift)
{
	u64 mask = (1ULL << shift) - 1;

	return !((amp_mix(inode, index | mask) >> 48 ^ index) & mask);
}

static inline u64 amp_sample_key(u64 file, u64 index)
{
	return amp_mix(file, index);
}

/*
 * A key's high half chooses a set, and its low half is compared. So two pages are
 * no more likely to be confused in a large table than in a small one. Never 0.
 */
static inline u32 amp_key_check(u64 key)
{
	return (key & U32_MAX) | 1;
}

enum amp_sample_flag {
	AMP_SAMPLE_RESIDENT	= 1 << 0,	/* the page is in the cache, with AMP acting */
	AMP_SAMPLE_IN_LRU	= 1 << 1,	/* plain LRU would hold it */
	AMP_SAMPLE_PENDING	= 1 << 2,	/* not reused since it was fetched */
	AMP_SAMPLE_REUSED	= 1 << 3,	/* used more than once */
	AMP_SAMPLE_MAPPED	= 1 << 4,	/* its hits may be invisible */
	AMP_SAMPLE_DEMOTED	= 1 << 5,	/* or released */
	AMP_SAMPLE_DIRTY	= 1 << 6,	/* came in by a write, and waits for writeback */
	AMP_SAMPLE_FLUSHED	= 1 << 7,	/* is written back early, so that it can leave */
	AMP_SAMPLE_PINNED	= 1 << 8,	/* the policy leaves its context to stock reclaim */
	AMP_SAMPLE_IN_STOCK	= 1 << 9,	/* stock reclaim would hold it */
	AMP_SAMPLE_WRITTEN	= 1 << 10,	/* came in by a write, and has had no hit */
	AMP_SAMPLE_ACTIVE	= 1 << 11,	/* on the model's active list, if on any */
};

#define AMP_SAMPLE_ANYWHERE	(AMP_SAMPLE_RESIDENT | AMP_SAMPLE_IN_LRU | AMP_SAMPLE_IN_STOCK)
/* Those that say which queues it is on. */
#define AMP_SAMPLE_QUEUES	(AMP_SAMPLE_ANYWHERE | AMP_SAMPLE_ACTIVE)

/* A sample can be on one queue in each lane. */
enum amp_lane {
	AMP_LANE_CACHE,
	AMP_LANE_MODEL,
	AMP_NR_LANES
};

/* Indices into the table, at half the size of pointers; 0 is none. */
struct amp_link {
	u32 newer;
	u32 older;
};

/* Fewer samples than this are often chance, however small the cache. */
#define AMP_ENOUGH_SAMPLES	16
/* Bounds each search or catching up that is done under a lock. */
#define AMP_MAX_STEPS		16

#define AMP_SAMPLE_WAYS		16
#define AMP_SAMPLE_HELD		0x8000
#define AMP_PARTITION_BITS	13

/*
 * While @holder has AMP_SAMPLE_HELD, the lock of the cache that it names covers the
 * entry. Otherwise the entry is empty or a shadow, which remembers a page that is
 * in none of the three orders, and any cache may take it.
 */
struct amp_sample {
	union {
		struct amp_link links[AMP_NR_LANES];
		struct {
			struct amp_link in_cache;
			u32 evicted_at;	/* the model's age then; 0 if it never was */
		};
	};
	u32 stamp;	/* of the last access */
	u32 place_low;	/* where the caller can find the page */
	u8 place_high;
	bool returned;	/* since the set's hand last passed; only a hint */
	u16 partition:AMP_PARTITION_BITS;	/* that fetched it */
	u16 uses:3;	/* in the model */
	u16 file;	/* that partition's evidence for its file */
	u16 cgroup;
	u16 holder;	/* the cache that has it, or had it last */
	u16 flags;
};

struct amp_queue {
	u32 newest;
	u32 oldest;
	u32 length;
};

/* One table serves all caches, and has no lock. */
struct amp_samples {
	u32 *checks;		/* apart, so that a set is one cache line */
	struct amp_sample *table;
	u8 *hands;		/* where each set looks for a shadow to replace */
	u32 nr_sets;
};

size_t amp_samples_bytes(u32 size);
void amp_samples_init(struct amp_samples *samples, void *zeroed, u32 size);
struct amp_sample *amp_samples_add(struct amp_samples *samples, u64 key, u16 cache);
bool amp_sample_hold(struct amp_samples *samples, struct amp_sample *shadow, u64 key, u16 cache);
void amp_sample_make_shadow(struct amp_sample *sample);
void amp_samples_remove(struct amp_samples *samples, struct amp_sample *sample);

static inline u32 amp_samples_set(const struct amp_samples *samples, u64 key)
{
	return (key >> 32) * samples->nr_sets >> 32;
}

/* Unless the caller's cache holds the result, it may be another page's by now. */
static inline struct amp_sample *amp_samples_find(const struct amp_samples *samples, u64 key)
{
	size_t first = (size_t)amp_samples_set(samples, key) * AMP_SAMPLE_WAYS;
	const u32 *checks = samples->checks + first;

	for (unsigned int way = 0; way < AMP_SAMPLE_WAYS; way++)
		if (READ_ONCE(checks[way]) == amp_key_check(key))
			return &samples->table[first + way];
	return NULL;
}

static inline u32 amp_sample_check(const struct amp_samples *samples,
				   const struct amp_sample *sample)
{
	return READ_ONCE(samples->checks[sample - samples->table]);
}

/* 40 bits, which is any page frame of a 52-bit address space. */
static inline u64 amp_sample_place(const struct amp_sample *sample)
{
	return (u64)sample->place_high << 32 | sample->place_low;
}

static inline void amp_sample_set_place(struct amp_sample *sample, u64 place)
{
	sample->place_low = place;
	sample->place_high = place >> 32;
}

void amp_queue_push(struct amp_samples *samples, enum amp_lane lane, struct amp_queue *queue,
		    struct amp_sample *sample);
void amp_queue_push_oldest(struct amp_samples *samples, enum amp_lane lane,
			   struct amp_queue *queue, struct amp_sample *sample);
void amp_queue_unlink(struct amp_samples *samples, enum amp_lane lane, struct amp_queue *queue,
		      struct amp_sample *sample);

static inline struct amp_sample *amp_queue_oldest(const struct amp_samples *samples,
						  const struct amp_queue *queue)
{
	return queue->oldest ? &samples->table[queue->oldest] : NULL;
}

static inline struct amp_sample *amp_queue_newest(const struct amp_samples *samples,
						  const struct amp_queue *queue)
{
	return queue->newest ? &samples->table[queue->newest] : NULL;
}

#endif /* _MM_AMP_SAMPLES_H */
