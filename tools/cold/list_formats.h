/* SPDX-License-Identifier: BSD-3-Clause */
/* Lists of files: read in the forms that people have them in, and saved in our own. */
#ifndef AMP_COLD_LIST_FORMATS_H
#define AMP_COLD_LIST_FORMATS_H

#include <stdio.h>

#include "cold/list.h"

/*
 * Adds the paths in @path ("-" is standard input): lines, NUL-separated names,
 * a saved list, amp's own JSON, or the output of strace or opensnoop. Returns 0,
 * or reports the failure and returns -1.
 */
int file_list_read(struct file_list *list, const char *path);
void file_list_write(const struct file_list *list, FILE *out);

#endif
