/* SPDX-License-Identifier: BSD-3-Clause */
/* Writes a file whole or not at all: an older one survives a failure or a signal. */
#ifndef AMP_OUTPUT_H
#define AMP_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#define OUTPUT_SHARED 0666
#define OUTPUT_PRIVATE 0600

struct output {
	FILE *file;
	/* Private. */
	char *path;
	bool is_unnamed; /* until it is committed */
	mode_t mode;
};

/*
 * NULL and "-" mean standard output. Devices, pipes and /proc files are written
 * in place, and links are followed. @mode, less the umask, is for a new file.
 * These functions return 0, or report the failure and return -1.
 */
int output_open(struct output *output, const char *path, mode_t mode);
/* Checks every write so far, closes the file and puts it in place. */
int output_commit(struct output *output);
/* Commits it unless the writer has @failed: then it is discarded, and the result is -1. */
int output_finish(struct output *output, bool failed);

/*
 * Whether writing @output would destroy the file @input. Either may be NULL, or
 * "-" for a standard stream.
 */
bool output_replaces(const char *output, const char *input);
/* The same, and reports it. */
bool output_refuse_input(const char *output, const char *input);

#endif
