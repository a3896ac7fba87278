// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The table of sampled pages: sets of entries, which sit on their caches' queues. */
#include "../portable.h"
#include "samples.h"

/* @size is a multiple of AMP_SAMPLE_WAYS. */
size_t amp_samples_bytes(u32 size)
{
	return (size_t)size * (sizeof(u32) + sizeof(struct amp_sample)) + size / AMP_SAMPLE_WAYS;
}

void amp_samples_init(struct amp_samples *samples, void *zeroed, u32 size)
{
	samples->checks = zeroed;
	samples->table = (struct amp_sample *)(samples->checks + size);
	samples->hands = (u8 *)(samples->table + size);
	samples->nr_sets = size / AMP_SAMPLE_WAYS;
	/* No link can name the first entry. */
	samples->table[0].holder = AMP_SAMPLE_HELD;
}

static bool try_hold(struct amp_sample *sample, u16 cache)
{
	u16 holder = READ_ONCE(sample->holder);

	return !(holder & AMP_SAMPLE_HELD) &&
	       try_cmpxchg(&sample->holder, &holder, cache | AMP_SAMPLE_HELD);
}

/* @sample must be on no queue. */
void amp_sample_make_shadow(struct amp_sample *sample)
{
	/* Pairs with the exchange in try_hold(). */
	smp_store_release(&sample->holder, sample->holder & ~AMP_SAMPLE_HELD);
}

/* Fails if somebody else has taken the shadow of @key's page, or replaced it. */
bool amp_sample_hold(struct amp_samples *samples, struct amp_sample *shadow, u64 key, u16 cache)
{
	if (!try_hold(shadow, cache))
		return false;
	if (amp_sample_check(samples, shadow) != amp_key_check(key)) {
		amp_sample_make_shadow(shadow);
		return false;
	}
	WRITE_ONCE(shadow->returned, true);
	return true;
}

/* @sample must be on no queue. */
void amp_samples_remove(struct amp_samples *samples, struct amp_sample *sample)
{
	WRITE_ONCE(samples->checks[sample - samples->table], 0);
	amp_sample_make_shadow(sample);
}

/* Shadows go in turn. One whose page has come back gets another round, as a loop's must. */
static struct amp_sample *take_entry(struct amp_samples *samples, u32 set, u16 cache)
{
	struct amp_sample *ways = samples->table + (size_t)set * AMP_SAMPLE_WAYS;
	unsigned int hand = READ_ONCE(samples->hands[set]);

	for (unsigned int way = 0; way < AMP_SAMPLE_WAYS; way++)
		if (!amp_sample_check(samples, &ways[way]) && try_hold(&ways[way], cache))
			return &ways[way];

	for (unsigned int tries = 0; tries < 2 * AMP_SAMPLE_WAYS; tries++) {
		struct amp_sample *sample = &ways[hand++ % AMP_SAMPLE_WAYS];

		if (READ_ONCE(sample->returned)) {
			WRITE_ONCE(sample->returned, false);
		} else if (try_hold(sample, cache)) {
			WRITE_ONCE(samples->hands[set], hand);
			return sample;
		}
	}
	return NULL;
}

/* Returns NULL if the set has neither room nor a shadow. */
struct amp_sample *amp_samples_add(struct amp_samples *samples, u64 key, u16 cache)
{
	struct amp_sample *sample = take_entry(samples, amp_samples_set(samples, key), cache);

	if (!sample)
		return NULL;
	sample->flags = 0;
	sample->evicted_at = 0;
	WRITE_ONCE(sample->returned, false);
	WRITE_ONCE(samples->checks[sample - samples->table], amp_key_check(key));
	return sample;
}

static void insert(struct amp_samples *samples, enum amp_lane lane, struct amp_queue *queue,
		   struct amp_sample *sample, struct amp_link link)
{
	u32 at = sample - samples->table;

	sample->links[lane] = link;
	*(link.older ? &samples->table[link.older].links[lane].newer : &queue->oldest) = at;
	*(link.newer ? &samples->table[link.newer].links[lane].older : &queue->newest) = at;
	queue->length++;
}

void amp_queue_push(struct amp_samples *samples, enum amp_lane lane, struct amp_queue *queue,
		    struct amp_sample *sample)
{
	insert(samples, lane, queue, sample, (struct amp_link){ .older = queue->newest });
}

void amp_queue_push_oldest(struct amp_samples *samples, enum amp_lane lane,
			   struct amp_queue *queue, struct amp_sample *sample)
{
	insert(samples, lane, queue, sample, (struct amp_link){ .newer = queue->oldest });
}

void amp_queue_unlink(struct amp_samples *samples, enum amp_lane lane, struct amp_queue *queue,
		      struct amp_sample *sample)
{
	struct amp_link link = sample->links[lane];

	*(link.newer ? &samples->table[link.newer].links[lane].older : &queue->newest) = link.older;
	*(link.older ? &samples->table[link.older].links[lane].newer : &queue->oldest) = link.newer;
	queue->length--;
}
