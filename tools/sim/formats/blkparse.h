/* SPDX-License-Identifier: BSD-3-Clause */
/* Picks from blkparse's default output one line for each request. */
#ifndef AMP_SIM_BLKPARSE_H
#define AMP_SIM_BLKPARSE_H

#include "lib/map.h"
#include "lib/string_pool.h"
#include "sim/formats/row.h"

/* "8,0  0  1  0.000000000  900  D  R 800 + 64 [prog]" */
enum blkparse_field {
	BLKPARSE_DEVICE,
	BLKPARSE_CPU,
	BLKPARSE_SEQUENCE,
	BLKPARSE_TIME,
	BLKPARSE_PID,
	BLKPARSE_ACTION,
	BLKPARSE_RWBS,
	BLKPARSE_SECTOR,
	BLKPARSE_SIGN,
	BLKPARSE_SECTORS,
};

/* What earlier lines said. Starts zeroed. */
struct blkparse {
	struct string_pool names; /* of the devices */
	struct blkparse_device *devices;
	size_t capacity;
};

/* Whether a file that starts so is what blktrace wrote, which blkparse has yet to read. */
bool blkparse_is_binary(const void *start, size_t size);
bool blkparse_recognizes(const char *line);
/* Whether @line is one of those that blkparse prints for each CPU before it starts. */
bool blkparse_is_greeting(const char *line);

/* Cuts @line up into @row, in place. Returns false for one that is no event, such as the summary. */
bool blkparse_split(struct row *row, char *line);
/*
 * Whether the event in @row is the first of a read or write. A damaged one counts
 * too, so that the caller comes to name its fault.
 */
bool blkparse_starts_request(struct blkparse *state, const struct row *row);
void blkparse_free(struct blkparse *state);

#endif
