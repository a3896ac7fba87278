// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* A set-associative table of samples, and queues through it. */
#include "../portable.h"
#include "samples.h"

/* A key's high half chooses the set, so a large table confuses pages no more than a small one. */
static struct amp_sample *set_of(const struct amp_samples *samples, u64 key)
{
	return &samples->table[((key >> 32) * samples->nr_sets >> 32) * AMP_SAMPLE_WAYS];
}

static u32 check_of(u64 key)
{
	return (u32)(key ^ key >> 32) | 1;
}

struct amp_sample *amp_samples_find(const struct amp_samples *samples, struct amp_page page)
{
	u64 key = amp_mix(page.file, page.index);
	struct amp_sample *set = set_of(samples, key);

	for (unsigned int way = 0; way < AMP_SAMPLE_WAYS; way++)
		if (set[way].check == check_of(key))
			return &set[way];
	return NULL;
}

/*
 * The entry that @page can have, or NULL if all of its set are cached. It is taken at
 * random, not by age, so that some samples live to tell of the longest waits.
 */
struct amp_sample *amp_samples_spare(const struct amp_samples *samples, struct amp_page page)
{
	u64 key = amp_mix(page.file, page.index);
	struct amp_sample *set = set_of(samples, key), *spare = NULL;

	for (unsigned int way = 0; way < AMP_SAMPLE_WAYS; way++) {
		struct amp_sample *sample = &set[(way + (key >> 16)) % AMP_SAMPLE_WAYS];

		if (!sample->check)
			return sample;
		if (!(sample->flags & (AMP_SAMPLE_CACHED | AMP_SAMPLE_MODELLED)))
			spare = sample;
	}
	return spare;
}

void amp_sample_init(struct amp_sample *sample, struct amp_page page)
{
	*sample = (struct amp_sample){ .check = check_of(amp_mix(page.file, page.index)) };
}

void amp_queue_push(struct amp_samples *samples, enum amp_lane lane, struct amp_queue *queue,
		    struct amp_sample *sample)
{
	u32 index = sample - samples->table;
	struct amp_link *oldest;

	if (!queue->length++) {
		queue->oldest = index;
		sample->links[lane] = (struct amp_link){ index, index };
		return;
	}
	oldest = &samples->table[queue->oldest].links[lane];
	sample->links[lane] = (struct amp_link){ .newer = queue->oldest, .older = oldest->older };
	samples->table[oldest->older].links[lane].newer = index;
	oldest->older = index;
}

void amp_queue_unlink(struct amp_samples *samples, enum amp_lane lane, struct amp_queue *queue,
		      struct amp_sample *sample)
{
	struct amp_link link = sample->links[lane];

	samples->table[link.newer].links[lane].older = link.older;
	samples->table[link.older].links[lane].newer = link.newer;
	if (sample == amp_queue_oldest(samples, queue))
		queue->oldest = link.newer;
	queue->length--;
	sample->links[lane] = (struct amp_link){};
}
