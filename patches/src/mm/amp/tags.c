// SPDX-License-Identifier: GPL-2.0
/*
 * Page tags. Spare page flags do not exist in distribution kernels, and page_ext
 * would cost memory from boot; this table exists only while AMP is on.
 */
#include <linux/memory_hotplug.h>
#include <linux/pagemap.h>

#include "tags.h"

#define SIZES_BYTES	(AMP_NR_PARTITION_IDS * sizeof(atomic_long_t))

static_assert(AMP_TAG_DEFAULT <= AMP_TAG_OWNER_MASK);

/* After a failure, call amp_tags_destroy() all the same. */
int amp_tags_init(struct amp_tags *tags, void (*fail)(const char *cause))
{
	tags->fail = fail;
	tags->changes = amp_alloc_percpu(AMP_MEMORY_PAGE_TAGS, AMP_NR_PARTITION_IDS);
	tags->sizes = amp_alloc(AMP_MEMORY_PAGE_TAGS, SIZES_BYTES, GFP_KERNEL);
	if (!tags->changes || !tags->sizes)
		return -ENOMEM;
	return amp_frames_init(&tags->frames, BITS_PER_TYPE(u16), AMP_MEMORY_PAGE_TAGS);
}

void amp_tags_destroy(struct amp_tags *tags)
{
	amp_frames_destroy(&tags->frames);
	amp_free(AMP_MEMORY_PAGE_TAGS, tags->sizes, SIZES_BYTES);
	amp_free_percpu(AMP_MEMORY_PAGE_TAGS, tags->changes, AMP_NR_PARTITION_IDS);
}

/* Adds @flag to those of the tags that are in a partition. */
void amp_tags_mark(u16 *tag, unsigned long nr, u16 flag)
{
	for (; nr; nr--, tag++) {
		u16 old = READ_ONCE(*tag);

		if (amp_tag_partition(old) != AMP_NO_PARTITION)
			cmpxchg(tag, old, (u16)(old | flag));
	}
}

/* Returns true if the folio was to leave; the caller then demotes it. @tag may be NULL. */
bool amp_tags_take_leaving(u16 *tag, unsigned long nr)
{
	if (!tag || !(READ_ONCE(*tag) & AMP_TAG_LEAVING))
		return false;

	for (; nr; nr--, tag++) {
		u16 old = READ_ONCE(*tag);

		/* Whoever gets in between is clearing it too. */
		if (old & AMP_TAG_LEAVING)
			cmpxchg(tag, old, (u16)((old & ~AMP_TAG_LEAVING) | AMP_TAG_DEMOTED));
	}
	return true;
}

void amp_tags_fold(struct amp_tags *tags, unsigned int partition)
{
	/* What other CPUs can be holding back, also in a fold that was interrupted. */
	long unknown = (num_possible_cpus() + 1L) * 4 * AMP_SIZE_BATCH, size;

	guard(preempt)();
	size = atomic_long_add_return(this_cpu_xchg(tags->changes[partition], 0),
				      &tags->sizes[partition]);
	if (size < -unknown)
		tags->fail("a partition's size fell below zero");
}

/* Exact while no page comes or goes. */
long amp_tags_size(const struct amp_tags *tags, u16 partition)
{
	long size = atomic_long_read(&tags->sizes[partition]);
	int cpu;

	for_each_possible_cpu(cpu)
		size += READ_ONCE(per_cpu_ptr(tags->changes, cpu)[partition]);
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
