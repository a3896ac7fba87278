// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The table of sampled pages: a chained hash whose entries sit on queues. */
#include "../portable.h"
#include "samples.h"

#define SAMPLES_PER_BUCKET	2

size_t amp_samples_bytes(u32 size)
{
	return (size_t)size * sizeof(struct amp_sample) + size / SAMPLES_PER_BUCKET * sizeof(u32);
}

void amp_samples_init(struct amp_samples *samples, void *zeroed, u32 size)
{
	*samples = (struct amp_samples){
		.table = zeroed,
		.buckets = (u32 *)((struct amp_sample *)zeroed + size),
		.size = size,
		.nr_buckets = size / SAMPLES_PER_BUCKET,
		.used = 1,
	};
}

static u32 *bucket_of(const struct amp_samples *samples, u32 key)
{
	return &samples->buckets[(u64)key * samples->nr_buckets >> 32];
}

struct amp_sample *amp_samples_find(const struct amp_samples *samples, u32 key)
{
	u32 at = *bucket_of(samples, key);

	while (at && samples->table[at].key != key)
		at = samples->table[at].chain;
	return at ? &samples->table[at] : NULL;
}

/* @sample must be on no queue. */
void amp_samples_remove(struct amp_samples *samples, struct amp_sample *sample)
{
	u32 *link = bucket_of(samples, sample->key);

	while (*link && &samples->table[*link] != sample)
		link = &samples->table[*link].chain;
	*link = sample->chain;
	amp_queue_push(samples, &samples->free, sample);
}

static struct amp_sample *take_entry(struct amp_samples *samples)
{
	struct amp_sample *sample;

	if (!samples->free.length) {
		if (samples->used < samples->size)
			return &samples->table[samples->used++];

		sample = amp_queue_oldest(samples, &samples->shadows);
		if (!sample)
			return NULL;
		amp_queue_unlink(samples, &samples->shadows, sample);
		amp_samples_remove(samples, sample);
	}
	sample = amp_queue_oldest(samples, &samples->free);
	amp_queue_unlink(samples, &samples->free, sample);
	return sample;
}

/* Takes the oldest shadow's place when full; returns NULL if there is none. */
struct amp_sample *amp_samples_add(struct amp_samples *samples, u32 key)
{
	struct amp_sample *sample = take_entry(samples);
	u32 *bucket = bucket_of(samples, key);

	if (!sample)
		return NULL;
	*sample = (struct amp_sample){ .key = key, .chain = *bucket };
	*bucket = sample - samples->table;
	return sample;
}

void amp_queue_push(struct amp_samples *samples, struct amp_queue *queue,
		    struct amp_sample *sample)
{
	u32 at = sample - samples->table;

	sample->newer = 0;
	sample->older = queue->newest;
	if (queue->newest)
		samples->table[queue->newest].newer = at;
	else
		queue->oldest = at;
	queue->newest = at;
	queue->length++;
}

void amp_queue_unlink(struct amp_samples *samples, struct amp_queue *queue,
		      struct amp_sample *sample)
{
	if (sample->newer)
		samples->table[sample->newer].older = sample->older;
	else
		queue->newest = sample->older;
	if (sample->older)
		samples->table[sample->older].newer = sample->newer;
	else
		queue->oldest = sample->newer;
	queue->length--;
}
