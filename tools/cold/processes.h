/* SPDX-License-Identifier: BSD-3-Clause */
/* What /proc says about processes. */
#ifndef AMP_COLD_PROCESSES_H
#define AMP_COLD_PROCESSES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

struct process_status {
	pid_t parent;
	char name[16];
	uint64_t major_faults; /* its own, and those of the children that it has reaped */
};

void for_each_process(void (*visit)(pid_t pid, void *data), void *data);
/* /proc/PID/NAME, or NULL. */
FILE *process_file(pid_t pid, const char *name);
/* These return false if the process is gone or hidden. */
bool process_read_status(pid_t pid, struct process_status *status);
bool process_read_disk_bytes(pid_t pid, uint64_t *bytes);
bool process_descends_from(pid_t pid, pid_t ancestor);

/* The number after @key in a file such as /proc/meminfo. Closes @file, which may be NULL. */
bool read_keyed_number(FILE *file, const char *key, uint64_t *number);

#endif
