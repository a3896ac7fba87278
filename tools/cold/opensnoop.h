/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads the output of opensnoop, from BCC, bpftrace, libbpf-tools or perf-tools. */
#ifndef AMP_COLD_OPENSNOOP_H
#define AMP_COLD_OPENSNOOP_H

#include <stdbool.h>

#include "cold/list.h"

struct opensnoop_layout {
	unsigned int before_command; /* columns */
	unsigned int before_fd, after_fd; /* numeric columns between the command and the path */
};

/* Returns whether @line is the header. */
bool opensnoop_read_header(struct opensnoop_layout *layout, const char *line);
/* Adds the path of a successful open. Changes @line. */
void opensnoop_read_line(const struct opensnoop_layout *layout, char *line, struct file_list *list);
/* For output that grep has robbed of its header. Returns whether @line is a row with a full path. */
bool opensnoop_read_bare_line(char *line, struct file_list *list);

#endif
