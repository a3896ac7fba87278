// SPDX-License-Identifier: GPL-2.0
/*
 * Page tags. Spare page flags do not exist in distribution kernels, and page_ext
 * would cost memory from boot; this table exists only while AMP is on.
 */
#include <linux/memory_hotplug.h>
#include <linux/pagemap.h>

#include "tags.h"

#define SIZES_BYTES	(AMP_NR_RECORD_IDS * sizeof(atomic_long_t))

/* After a failure, call amp_tags_destroy() all the same. */
int amp_tags_init(struct amp_tags *tags, void (*fail)(const char *cause))
{
	tags->fail = fail;
	tags->changes = amp_alloc_percpu(AMP_MEMORY_PAGE_TAGS, AMP_NR_RECORD_IDS);
	tags->sizes = amp_alloc(AMP_MEMORY_PAGE_TAGS, SIZES_BYTES, GFP_KERNEL);
	if (!tags->changes || !tags->sizes)
		return -ENOMEM;
	return amp_frames_init(&tags->frames, BITS_PER_TYPE(u32), AMP_MEMORY_PAGE_TAGS);
}

void amp_tags_destroy(struct amp_tags *tags)
{
	amp_frames_destroy(&tags->frames);
	amp_free(AMP_MEMORY_PAGE_TAGS, tags->sizes, SIZES_BYTES);
	amp_free_percpu(AMP_MEMORY_PAGE_TAGS, tags->changes, AMP_NR_RECORD_IDS);
}

void amp_tags_fold(struct amp_tags *tags, unsigned int record)
{
	/* What other CPUs can be holding back, also in a fold that was interrupted. */
	long unknown = (num_possible_cpus() + 1L) * 4 * AMP_SIZE_BATCH, size;

	guard(preempt)();
	size = atomic_long_add_return(this_cpu_xchg(tags->changes[record], 0),
				      &tags->sizes[record]);
	if (size < -unknown)
		tags->fail("a partition's size fell below zero");
}

/* Exact while no page comes or goes. */
long amp_tags_size(const struct amp_tags *tags, unsigned int record)
{
	long size = atomic_long_read(&tags->sizes[record]);
	int cpu;

	for_each_possible_cpu(cpu)
		size += READ_ONCE(per_cpu_ptr(tags->changes, cpu)[record]);
	return size;
}

/* The way from a tag back to its folio. Returns NULL if the page frame is free. */
struct folio *amp_folio_try_get(unsigned long pfn)
{
	struct page *page = pfn_to_online_page(pfn);
	struct folio *folio = page ? page_folio(page) : NULL;

	if (!folio || !folio_try_get(folio))
		return NULL;
	if (page_folio(page) == folio)
		return folio;
	folio_put(folio);
	return NULL;
}
