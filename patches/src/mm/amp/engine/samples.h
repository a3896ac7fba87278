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

static inline u32 amp_sample_key(u64 file, u64 index)
{
	return amp_mix(file, index) >> 32;
}

enum amp_sample_flag {
	AMP_SAMPLE_RESIDENT	= 1 << 0,	/* the page is in the cache */
	AMP_SAMPLE_IN_LRU	= 1 << 1,	/* plain LRU would hold it */
	AMP_SAMPLE_PENDING	= 1 << 2,	/* not reused since it was fetched */
	AMP_SAMPLE_REUSED	= 1 << 3,	/* used more than once */
	AMP_SAMPLE_MAPPED	= 1 << 4,	/* its hits may be invisible */
	AMP_SAMPLE_DISCARDED	= 1 << 5,	/* demoted as one-shot */
	AMP_SAMPLE_DIRTY	= 1 << 6,	/* and waiting for writeback */
	AMP_SAMPLE_STALE	= 1 << 7,	/* a loop took its room, since it was idle */
};

/* Links are indices into the table, at half the size of pointers; 0 is none. */
struct amp_sample {
	u32 key;
	u32 chain;
	u32 newer;
	u32 older;
	u32 stamp;	/* of the last access */
	u32 place;	/* where the caller can find it */
	u16 partition;	/* that fetched it */
	u16 file;	/* that partition's evidence for its file */
	u16 cache;
	u8 flags;
};

struct amp_queue {
	u32 newest;
	u32 oldest;
	u32 length;
};

struct amp_samples {
	struct amp_sample *table;
	u32 *buckets;
	u32 size;
	u32 nr_buckets;
	u32 used;		/* entries that were ever handed out */
	struct amp_queue free;
	struct amp_queue shadows;	/* neither resident nor on plain LRU */
};

size_t amp_samples_bytes(u32 size);
void amp_samples_init(struct amp_samples *samples, void *zeroed, u32 size);
struct amp_sample *amp_samples_find(const struct amp_samples *samples, u32 key);
struct amp_sample *amp_samples_add(struct amp_samples *samples, u32 key);
void amp_samples_remove(struct amp_samples *samples, struct amp_sample *sample);

void amp_queue_push(struct amp_samples *samples, struct amp_queue *queue,
		    struct amp_sample *sample);
void amp_queue_unlink(struct amp_samples *samples, struct amp_queue *queue,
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
