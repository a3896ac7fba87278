/* SPDX-License-Identifier: GPL-2.0 */
/* A table by page frame, whose size follows the RAM and not the span of its addresses. */
#ifndef _MM_AMP_FRAMES_H
#define _MM_AMP_FRAMES_H

#include <linux/bits.h>
#include <linux/compiler.h>

#include "memory.h"

/* No folio in the page cache is larger than a chunk, or crosses one. */
#define AMP_CHUNK_SHIFT	15
#define AMP_CHUNK_PAGES	BIT(AMP_CHUNK_SHIFT)

/**
 * struct amp_frames - zeroed memory for each chunk of page frames that has RAM
 * @chunks: NULL where there was none at the start.
 * @nr_chunks: Up to the last frame.
 * @pages: Behind @chunks. Its stretches without RAM all share the last of them.
 * @chunk_bytes: The size of each chunk's memory.
 * @purpose: Which pays for it.
 */
struct amp_frames {
	void * const *chunks;
	unsigned long nr_chunks;
	struct page **pages;
	size_t chunk_bytes;
	enum amp_memory purpose;
};

int amp_frames_init(struct amp_frames *frames, unsigned int bits_per_frame,
		    enum amp_memory purpose);
void amp_frames_destroy(struct amp_frames *frames);

/* Returns NULL for memory that came online later. */
static __always_inline void *amp_frames_chunk(const struct amp_frames *frames, unsigned long pfn)
{
	unsigned long chunk = pfn >> AMP_CHUNK_SHIFT;

	return likely(chunk < frames->nr_chunks) ? frames->chunks[chunk] : NULL;
}

#endif /* _MM_AMP_FRAMES_H */
