// SPDX-License-Identifier: BSD-3-Clause
/*
 * A request is queued (Q), issued to the driver (D) and completed (C), and may be
 * merged or split on the way. Any of the stages may be missing: filtered out,
 * before the trace's start, or unknown to a device such as the device mapper's.
 *
 * So a Q counts, and a D counts unless its sectors are known to be waiting. A C
 * counts only on a device that has shown nothing else, since some drivers
 * complete a request twice.
 */
#include "sim/formats/blkparse.h"

#include <linux/blktrace_api.h>

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "sim/formats/operation.h"

#define TAIL "["
#define DIGITS "0123456789"
/* Waiting sectors are counted for runs of this many. */
#define RUN_SECTORS 8
/* A request's size in bytes has 32 bits. */
#define MAX_SECTORS (1 << 23)

struct blkparse_device {
	struct map waiting[2]; /* for reads and writes: by run, the sectors between Q and D */
	uint64_t split_at; /* where the rest of the last Q starts, if it was split; else 0 */
	bool shows_starts;
};

bool blkparse_is_binary(const void *start, size_t size)
{
	struct blk_io_trace first;

	if (size < sizeof(first))
		return false;
	memcpy(&first, start, sizeof(first));
	/* The magic number alone is also a time in October 2023, as oracleGeneral starts with. */
	return first.magic == (BLK_IO_TRACE_MAGIC | BLK_IO_TRACE_VERSION) &&
	       first.action >> BLK_TC_SHIFT && first.device && first.bytes % 512 == 0;
}

static bool is_device(const char *field)
{
	size_t major = strspn(field, DIGITS);

	return major && field[major] == ',' && isdigit((unsigned char)field[major + 1]);
}

bool blkparse_split(struct row *row, char *line)
{
	char *tail = strpbrk(line, "[(\"");

	/* A program's name, a command's bytes or a message may hold anything, so a mark stands for it. */
	if (tail && tail[1])
		memcpy(tail, TAIL, sizeof(TAIL));
	else if (tail)
		*tail = '\0';
	row_split(row, line, ROW_BLANKS);
	return is_device(row_field(row, BLKPARSE_DEVICE));
}

static bool has_head(const struct row *row)
{
	const char *action = row_field(row, BLKPARSE_ACTION);
	double number;

	for (size_t field = BLKPARSE_CPU; field <= BLKPARSE_PID; field++)
		if (!field_to_real(row_field(row, field), &number))
			return false;
	return isalpha((unsigned char)*action) && strlen(action) <= 2 &&
	       operation_parse(row_field(row, BLKPARSE_RWBS), NOTATION_RWBS);
}

bool blkparse_recognizes(const char *line)
{
	char *copy = xstrdup(line);
	struct row row = { 0 };
	bool recognized = blkparse_split(&row, copy) && has_head(&row);

	row_free(&row);
	free(copy);
	return recognized;
}

bool blkparse_is_greeting(const char *line)
{
	return !strncmp(line, "Input file ", strlen("Input file ")) && strstr(line, ".blktrace.");
}

static struct blkparse_device *device_of(struct blkparse *state, const struct row *row)
{
	size_t index = pool_index(&state->names, row->fields[BLKPARSE_DEVICE]);

	state->devices =
		xgrow(state->devices, &state->capacity, index + 1, sizeof(*state->devices));
	return &state->devices[index];
}

static uint64_t sectors_in_run(uint64_t sector, uint64_t end)
{
	return min(end - sector, RUN_SECTORS - sector % RUN_SECTORS);
}

static void start_waiting(struct map *waiting, uint64_t sector, uint64_t end)
{
	for (; sector < end; sector += sectors_in_run(sector, end))
		*map_insert(waiting, sector / RUN_SECTORS, NULL) += sectors_in_run(sector, end);
}

/* Returns whether any of the sectors were waiting. */
static bool stop_waiting(struct map *waiting, uint64_t sector, uint64_t end)
{
	bool any = false;

	for (; sector < end; sector += sectors_in_run(sector, end)) {
		uint64_t *count = map_find(waiting, sector / RUN_SECTORS);

		if (!count)
			continue;
		any = true;
		*count -= min(*count, sectors_in_run(sector, end));
		if (!*count)
			map_remove(waiting, sector / RUN_SECTORS);
	}
	return any;
}

static bool is_first_stage(struct blkparse_device *device, char action, bool write, uint64_t sector,
			   uint64_t end)
{
	/* Some kernels queue the rest of a split request again. */
	bool is_rest = device->split_at && device->split_at == sector;

	if (action == 'C')
		return !device->shows_starts;
	if (action == 'R') {
		start_waiting(&device->waiting[write], sector, end);
		return false;
	}
	device->shows_starts = true;
	if (action == 'D') {
		device->split_at = is_rest ? 0 : device->split_at;
		return !stop_waiting(&device->waiting[write], sector, end);
	}
	device->split_at = 0;
	if (!is_rest)
		start_waiting(&device->waiting[write], sector, end);
	return !is_rest;
}

bool blkparse_starts_request(struct blkparse *state, const struct row *row)
{
	const char *action = row_field(row, BLKPARSE_ACTION), *sign = row_field(row, BLKPARSE_SIGN);
	enum operation operation = operation_parse(row_field(row, BLKPARSE_RWBS), NOTATION_RWBS);
	char stage = (char)(*action && !action[1] ? toupper((unsigned char)*action) : '-');
	uint64_t sector, sectors;

	if (!has_head(row))
		return true;
	/* Flushes and the driver's own commands have no "SECTOR + SECTORS". */
	if (!strchr("QDCRX", stage) || operation == OPERATION_OTHER ||
	    !strcmp(row_field(row, BLKPARSE_SECTOR), TAIL) || !strcmp(sign, TAIL))
		return false;
	if (!field_to_count(row_field(row, BLKPARSE_SECTOR), &sector) ||
	    !field_to_count(row_field(row, BLKPARSE_SECTORS), &sectors))
		return true;
	/* "SECTOR / REST" */
	if (stage == 'X') {
		device_of(state, row)->split_at = sectors;
		return false;
	}
	return sectors > MAX_SECTORS ||
	       is_first_stage(device_of(state, row), stage, operation == OPERATION_WRITE, sector,
			      sector + sectors);
}

void blkparse_free(struct blkparse *state)
{
	for (size_t i = 0; i < state->names.count; i++) {
		map_free(&state->devices[i].waiting[false]);
		map_free(&state->devices[i].waiting[true]);
	}
	free(state->devices);
	pool_free(&state->names);
}
