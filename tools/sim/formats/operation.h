/* SPDX-License-Identifier: BSD-3-Clause */
/* The ways in which traces say "read" and "write". */
#ifndef AMP_SIM_OPERATION_H
#define AMP_SIM_OPERATION_H

#include <stdint.h>

enum operation { OPERATION_UNKNOWN, OPERATION_READ, OPERATION_WRITE, OPERATION_OTHER };

enum notation {
	NOTATION_WORD = 1 << 0, /* "R", "Read", "put" */
	NOTATION_DIGIT = 1 << 1, /* 0 reads and 1 writes */
	NOTATION_SCSI = 1 << 2, /* an opcode in hexadecimal */
	NOTATION_RWBS = 1 << 3, /* blktrace's letters */
	NOTATION_ONE_READS = 1 << 4, /* the digits are the other way round */
	NOTATION_TWO_TRIMS = 1 << 5, /* fio has a third digit */
};

/* @notations are those that @field may be in. */
enum operation operation_parse(const char *field, unsigned int notations);
enum operation operation_of_opcode(uint64_t opcode);

#endif
