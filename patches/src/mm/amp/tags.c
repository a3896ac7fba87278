// SPDX-License-Identifier: GPL-2.0
/*
 * Page tags. Spare page flags do not exist in distribution kernels, and page_ext
 * would cost memory from boot; this table exists only while AMP is on.
 */
#include <linux/memory_hotplug.h>
#include <linux/pagemap.h>
#include <linux/sched.h>

#include "memory.h"
#include "tags.h"

#define CHUNK_BYTES	(AMP_TAG_CHUNK_PAGES * sizeof(u16))
#define SIZES_BYTES	(AMP_NR_PARTITION_IDS * sizeof(atomic_long_t))

static_assert(AMP_TAG_DEFAULT <= AMP_TAG_OWNER_MASK);
static_assert(PREFERRED_MAX_PAGECACHE_ORDER <= AMP_TAG_CHUNK_SHIFT);

static bool chunk_has_memory(unsigned long chunk)
{
	for (unsigned long page = 0; page < AMP_TAG_CHUNK_PAGES; page += pageblock_nr_pages)
		if (pfn_to_online_page((chunk << AMP_TAG_CHUNK_SHIFT) + page))
			return true;
	return false;
}

/* After a failure, call amp_tags_destroy() all the same. */
int amp_tags_init(struct amp_tags *tags, void (*fail)(const char *cause))
{
	unsigned long end_pfn = 0;
	int node;

	for_each_online_node(node)
		end_pfn = max(end_pfn, node_end_pfn(node));

	tags->fail = fail;
	tags->nr_chunks = DIV_ROUND_UP(end_pfn, AMP_TAG_CHUNK_PAGES);
	tags->chunks = amp_alloc(AMP_MEMORY_PAGE_TAGS, tags->nr_chunks * sizeof(u16 *), GFP_KERNEL);
	tags->sizes = amp_alloc(AMP_MEMORY_PAGE_TAGS, SIZES_BYTES, GFP_KERNEL);
	if (!tags->chunks || !tags->sizes)
		return -ENOMEM;

	for (unsigned long chunk = 0; chunk < tags->nr_chunks; chunk++) {
		cond_resched();
		if (!chunk_has_memory(chunk))
			continue;
		tags->chunks[chunk] = amp_alloc(AMP_MEMORY_PAGE_TAGS, CHUNK_BYTES, GFP_KERNEL);
		if (!tags->chunks[chunk])
			return -ENOMEM;
	}
	return 0;
}

void amp_tags_destroy(struct amp_tags *tags)
{
	for (unsigned long chunk = 0; tags->chunks && chunk < tags->nr_chunks; chunk++)
		amp_free(AMP_MEMORY_PAGE_TAGS, tags->chunks[chunk], CHUNK_BYTES);
	amp_free(AMP_MEMORY_PAGE_TAGS, tags->chunks, tags->nr_chunks * sizeof(u16 *));
	amp_free(AMP_MEMORY_PAGE_TAGS, tags->sizes, SIZES_BYTES);
}

void amp_tags_clear_leaving(u16 *tag, unsigned long nr)
{
	for (; nr; nr--, tag++) {
		u16 old = READ_ONCE(*tag);

		/* Whoever gets in between is clearing it too. */
		if (old & AMP_TAG_LEAVING)
			cmpxchg(tag, old, (u16)(old & ~AMP_TAG_LEAVING));
	}
}

void amp_tags_set_leaving(u16 *tag, unsigned long nr)
{
	for (; nr; nr--, tag++) {
		u16 old = READ_ONCE(*tag);

		if (amp_tag_partition(old) != AMP_NO_PARTITION)
			cmpxchg(tag, old, (u16)(old | AMP_TAG_LEAVING));
	}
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

long amp_tags_size(const struct amp_tags *tags, u16 partition)
{
	return atomic_long_read(&tags->sizes[partition]);
}
