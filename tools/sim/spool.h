/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A sequence of bytes, written once and then read many times. A short one
 * stays in memory; a long one goes to a temporary file that has no name.
 */
#ifndef AMP_SIM_SPOOL_H
#define AMP_SIM_SPOOL_H

#include <stddef.h>
#include <stdint.h>

#define SPOOL_MEMORY_BYTES (1 << 20)

struct spool;

struct spool *spool_new(void);
void spool_free(struct spool *spool);
/* These report a failure and return -1. Several threads may read at once. */
int spool_append(struct spool *spool, const void *data, size_t size);
int spool_read(const struct spool *spool, uint64_t offset, void *data, size_t size);

#endif
