/* SPDX-License-Identifier: BSD-3-Clause */
/* Which bytes of one page hold data that is not yet on disk. */
#ifndef AMP_DIRTY_BYTES_H
#define AMP_DIRTY_BYTES_H

#include <stdint.h>

/* A zeroed one is empty. It is one range until a write leaves a gap, and then a bitmap. */
struct dirty_bytes {
	uint64_t *bitmap;
	uint16_t start, end;
	uint16_t count;
};

/* Marks the bytes from @start up to @end, and returns how many were marked already. */
unsigned int dirty_bytes_add(struct dirty_bytes *dirty, unsigned int start, unsigned int end);
void dirty_bytes_clear(struct dirty_bytes *dirty);

#endif
