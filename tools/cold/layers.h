/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Finds the caches below a file's own. A file system on a loop device reads its
 * image, a file that is cached too; other caches cannot be reached.
 */
#ifndef AMP_COLD_LAYERS_H
#define AMP_COLD_LAYERS_H

#include "cold/file.h"
#include "lib/string_pool.h"

/* Starts zeroed. */
struct layers {
	struct string_pool images; /* each comes after those that it lies in */
	uint64_t hidden; /* caches out of reach; each has drawn a warning */
	struct map by_device; /* private */
};

/* Adds what lies below @file. Returns whether reading it fills an image's cache too. */
bool layers_add(struct layers *layers, const struct open_file *file);
/* The cached pages of all images. */
uint64_t layers_resident(const struct layers *layers);
void layers_free(struct layers *layers);

#endif
