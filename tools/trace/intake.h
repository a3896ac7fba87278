/* SPDX-License-Identifier: BSD-3-Clause */
/* Writes the kernel's records into a trace, with small numbers in place of its hashes. */
#ifndef AMP_TRACE_INTAKE_H
#define AMP_TRACE_INTAKE_H

#include "lib/string_pool.h"
#include "lib/trace_writer.h"
#include "trace/merge.h"

/* Start from zeroes and a @writer. */
struct intake {
	struct trace_writer *writer;
	uint64_t events;
	/* Private. */
	struct intake_file *files;
	size_t file_count, file_capacity;
	struct map file_by_hash, file_by_path;
	uint64_t last_hash;
	uint32_t last_file;
	struct map table_by_hash;
	uint32_t table_count;
	struct map command_by_pid;
	struct string_pool commands;
};

/* A merge's deliver function. */
int intake_record(void *data, const struct merged_record *merged);
/* After the last record: gives each file that has moved since its last use its present name. */
void intake_follow_renames(struct intake *intake);
void intake_free(struct intake *intake);

#endif
