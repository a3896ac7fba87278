/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads the JSON of amp incore as a list of the pages that were cached. */
#ifndef AMP_COLD_SNAPSHOT_H
#define AMP_COLD_SNAPSHOT_H

#include "cold/list.h"
#include "lib/lines.h"

/* After "jq -c" the whole document is one line. */
#define SNAPSHOT_MAX_LINE (256 << 20)

bool snapshot_recognizes(const char *line);
/*
 * Reads the document that starts with @line, and the rest of @lines. That of amp
 * evict or amp cold gives whole files. Returns 0, or reports the cause and returns -1.
 */
int snapshot_read(struct file_list *list, struct lines *lines, char *line);

#endif
