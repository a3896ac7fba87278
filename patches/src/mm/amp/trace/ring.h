/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A queue of bytes with one writer and one reader, neither of which ever waits.
 *
 * Spare room follows the ring's last byte, so a writer always fills one piece of
 * memory. Committing moves what ran over to the start.
 */
#ifndef _MM_AMP_RING_H
#define _MM_AMP_RING_H

#include <linux/cache.h>
#include <linux/string.h>
#include <linux/types.h>
#include <asm/barrier.h>

/* A zeroed ring is valid, and always full. */
struct amp_ring {
	u8 *data;
	size_t size, spare;

	/* Only the writer changes these. Counts of bytes never wrap in 64 bits. */
	size_t write_at;
	size_t written;

	/* Only the reader changes these. */
	size_t read_at ____cacheline_aligned;
	size_t consumed;
};

/* No reservation may exceed @longest. The memory is made of single pages. */
int amp_ring_init(struct amp_ring *ring, size_t size, size_t longest, int node);
void amp_ring_destroy(struct amp_ring *ring);

/* For the reader: the oldest bytes that lie in one piece, up to the count @until. */
size_t amp_ring_peek(const struct amp_ring *ring, size_t until, const u8 **bytes);
void amp_ring_consume(struct amp_ring *ring, size_t bytes);

static inline size_t amp_ring_written(const struct amp_ring *ring)
{
	/* Pairs with the release in amp_ring_commit(). */
	return smp_load_acquire(&ring->written);
}

static inline size_t amp_ring_used(const struct amp_ring *ring)
{
	/* Pairs with the release in amp_ring_consume(). */
	size_t consumed = smp_load_acquire(&ring->consumed);

	return READ_ONCE(ring->written) - consumed;
}

/* Room for up to @bytes, or NULL. It need not be committed. */
static inline u8 *amp_ring_reserve(struct amp_ring *ring, size_t bytes)
{
	return amp_ring_used(ring) + bytes <= ring->size ? ring->data + ring->write_at : NULL;
}

/* Publishes the reserved room up to @end. */
static inline void amp_ring_commit(struct amp_ring *ring, const u8 *end)
{
	size_t at = end - ring->data, bytes = at - ring->write_at;

	if (unlikely(at >= ring->size)) {
		at -= ring->size;
		memcpy(ring->data, ring->data + ring->size, at);
	}
	ring->write_at = at;
	/* Pairs with the acquire in amp_ring_written(). */
	smp_store_release(&ring->written, ring->written + bytes);
}

#endif /* _MM_AMP_RING_H */
