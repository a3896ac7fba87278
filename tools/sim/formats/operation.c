// SPDX-License-Identifier: BSD-3-Clause
#include "sim/formats/operation.h"

#include "lib/kernel_compat.h"
#include "lib/units.h"
#include "sim/formats/row.h"

static enum operation parse_word(const char *field)
{
	static const char *const reads[] = { "r", "read", "rs", "get", "fault", "splice" };
	static const char *const writes[] = { "w", "write", "ws", "set", "put" };

	for (size_t i = 0; i < ARRAY_SIZE(reads); i++)
		if (!strcasecmp(field, reads[i]))
			return OPERATION_READ;
	for (size_t i = 0; i < ARRAY_SIZE(writes); i++)
		if (!strcasecmp(field, writes[i]))
			return OPERATION_WRITE;
	return OPERATION_UNKNOWN;
}

static enum operation parse_digit(const char *field)
{
	uint64_t digit;

	/* "0.0" is one, but "00" is an opcode. */
	if (!*field || isalnum((unsigned char)field[1]) || !field_to_count(field, &digit) ||
	    digit > 1)
		return OPERATION_UNKNOWN;
	return digit ? OPERATION_WRITE : OPERATION_READ;
}

/* Only the commands that disks commonly get, so that other numbers are refused. */
static enum operation parse_scsi(const char *field)
{
	static const enum operation by_opcode[] = {
		[0x08] = OPERATION_READ, /* READ (6) */
		[0x28] = OPERATION_READ, /* READ (10) */
		[0xa8] = OPERATION_READ, /* READ (12) */
		[0x88] = OPERATION_READ, /* READ (16) */
		[0x0a] = OPERATION_WRITE, /* WRITE (6) */
		[0x2a] = OPERATION_WRITE, /* WRITE (10) */
		[0xaa] = OPERATION_WRITE, /* WRITE (12) */
		[0x8a] = OPERATION_WRITE, /* WRITE (16) */
		[0x2e] = OPERATION_WRITE, /* WRITE AND VERIFY (10) */
		[0xae] = OPERATION_WRITE, /* WRITE AND VERIFY (12) */
		[0x8e] = OPERATION_WRITE, /* WRITE AND VERIFY (16) */
		[0x00] = OPERATION_OTHER, /* TEST UNIT READY */
		[0x12] = OPERATION_OTHER, /* INQUIRY */
		[0x1a] = OPERATION_OTHER, /* MODE SENSE (6) */
		[0x5a] = OPERATION_OTHER, /* MODE SENSE (10) */
		[0x25] = OPERATION_OTHER, /* READ CAPACITY (10) */
		[0x9e] = OPERATION_OTHER, /* READ CAPACITY (16) */
		[0x2f] = OPERATION_OTHER, /* VERIFY (10) */
		[0x8f] = OPERATION_OTHER, /* VERIFY (16) */
		[0x35] = OPERATION_OTHER, /* SYNCHRONIZE CACHE (10) */
		[0x91] = OPERATION_OTHER, /* SYNCHRONIZE CACHE (16) */
		[0x41] = OPERATION_OTHER, /* WRITE SAME (10) */
		[0x93] = OPERATION_OTHER, /* WRITE SAME (16) */
		[0x42] = OPERATION_OTHER, /* UNMAP */
		[0xa0] = OPERATION_OTHER, /* REPORT LUNS */
	};
	uint64_t opcode;

	if (!parse_context(field, &opcode) || opcode >= ARRAY_SIZE(by_opcode))
		return OPERATION_UNKNOWN;
	return by_opcode[opcode];
}

/* An F for a flush may come before the letter of the operation, and flags follow it. */
static enum operation parse_rwbs(const char *field)
{
	if (!*field || !isalpha((unsigned char)*field))
		return OPERATION_UNKNOWN;
	if (strpbrk(field, "Dd"))
		return OPERATION_OTHER;
	if (strpbrk(field, "Ww"))
		return OPERATION_WRITE;
	return strpbrk(field, "Rr") ? OPERATION_READ : OPERATION_OTHER;
}

enum operation operation_parse(const char *field, unsigned int notations)
{
	enum operation operation = OPERATION_UNKNOWN;

	if (notations & NOTATION_RWBS)
		return parse_rwbs(field);
	if (notations & NOTATION_WORD)
		operation = parse_word(field);
	if (!operation && notations & NOTATION_DIGIT)
		operation = parse_digit(field);
	if (!operation && notations & NOTATION_SCSI)
		operation = parse_scsi(field);
	return operation;
}
