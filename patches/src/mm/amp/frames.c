// SPDX-License-Identifier: GPL-2.0
/*
 * Tables by page frame. A second socket's memory may start at 64 TiB, so even the
 * array of chunks would be megabytes of NULL. It is therefore mapped, with one page
 * of zeroes for all the gaps, which keeps a look-up at two loads.
 */
#include <linux/memory_hotplug.h>
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "frames.h"

#define CHUNKS_PER_PAGE	(PAGE_SIZE / sizeof(void *))

static_assert(PREFERRED_MAX_PAGECACHE_ORDER <= AMP_CHUNK_SHIFT);

static bool chunk_has_memory(unsigned long chunk)
{
	unsigned long step = min_t(unsigned long, PAGES_PER_SECTION, AMP_CHUNK_PAGES);

	for (unsigned long page = 0; page < AMP_CHUNK_PAGES; page += step)
		if (online_section_nr(pfn_to_section_nr((chunk << AMP_CHUNK_SHIFT) + page)))
			return true;
	return false;
}

static unsigned long nr_pages(const struct amp_frames *frames)
{
	return DIV_ROUND_UP(frames->nr_chunks, CHUNKS_PER_PAGE);
}

static struct page *alloc_array_page(const struct amp_frames *frames)
{
	struct page *page;

	if (amp_alloc_should_fail())
		return NULL;
	page = alloc_page(GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
	if (page)
		amp_memory_charge(frames->purpose, PAGE_SIZE);
	return page;
}

static void free_array_page(const struct amp_frames *frames, struct page *page)
{
	void **chunks = page_address(page);

	for (unsigned int i = 0; i < CHUNKS_PER_PAGE; i++)
		amp_free(frames->purpose, chunks[i], frames->chunk_bytes);
	__free_page(page);
	amp_memory_uncharge(frames->purpose, PAGE_SIZE);
	cond_resched();
}

static int add_chunk(struct amp_frames *frames, unsigned long chunk)
{
	struct page **page = &frames->pages[chunk / CHUNKS_PER_PAGE];
	void **entry;

	if (!*page)
		*page = alloc_array_page(frames);
	if (!*page)
		return -ENOMEM;
	entry = (void **)page_address(*page) + chunk % CHUNKS_PER_PAGE;
	*entry = amp_alloc(frames->purpose, frames->chunk_bytes, GFP_KERNEL);
	return *entry ? 0 : -ENOMEM;
}

static int map_array(struct amp_frames *frames)
{
	struct page *zeroes = alloc_array_page(frames);

	if (!zeroes)
		return -ENOMEM;
	for (unsigned long i = 0; i <= nr_pages(frames); i++)
		frames->pages[i] = frames->pages[i] ?: zeroes;
	frames->chunks = vmap(frames->pages, nr_pages(frames), VM_MAP, PAGE_KERNEL_RO);
	return frames->chunks ? 0 : -ENOMEM;
}

/* Can be killed. @frames is zeroed; after a failure, call amp_frames_destroy() all the same. */
int amp_frames_init(struct amp_frames *frames, unsigned int bits_per_frame,
		    enum amp_memory purpose)
{
	unsigned long end_pfn = 0;
	int node;

	for_each_online_node(node)
		end_pfn = max(end_pfn, node_end_pfn(node));

	frames->nr_chunks = DIV_ROUND_UP(end_pfn, AMP_CHUNK_PAGES);
	frames->chunk_bytes = AMP_CHUNK_PAGES * bits_per_frame / BITS_PER_BYTE;
	frames->purpose = purpose;
	frames->pages = amp_alloc(purpose, (nr_pages(frames) + 1) * sizeof(struct page *),
				  GFP_KERNEL);
	if (!frames->pages)
		return -ENOMEM;

	for (unsigned long chunk = 0; chunk < frames->nr_chunks; chunk++) {
		if (fatal_signal_pending(current))
			return -EINTR;
		if (chunk_has_memory(chunk) && add_chunk(frames, chunk))
			return -ENOMEM;
		cond_resched();
	}
	return map_array(frames);
}

void amp_frames_destroy(struct amp_frames *frames)
{
	unsigned long last = nr_pages(frames);

	if (!frames->pages)
		return;
	vunmap(frames->chunks);
	for (unsigned long i = 0; i <= last; i++)
		if (frames->pages[i] && (i == last || frames->pages[i] != frames->pages[last]))
			free_array_page(frames, frames->pages[i]);
	amp_free(frames->purpose, frames->pages, (last + 1) * sizeof(struct page *));
	*frames = (struct amp_frames){};
}
