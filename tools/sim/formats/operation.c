// SPDX-License-Identifier: BSD-3-Clause
#include "sim/formats/operation.h"

#include "lib/kernel_compat.h"
#include "lib/units.h"
#include "sim/formats/row.h"

static bool is_one_of(const char *field, const char *const *words)
{
	for (; *words; words++)
		if ((*field | ' ') == **words && !strcasecmp(field, *words))
			return true;
	return false;
}

static enum operation parse_word(const char *field)
{
	/* clang-format off */
	static const char *const reads[] = { "r", "read", "rs", "get", "gets", "get_lease",
		"fault", "splice", NULL };
	static const char *const writes[] = { "w", "write", "ws", "set", "set_lease", "put", "add",
		"replace", "cas", "append", "prepend", "incr", "decr", "update", NULL };
	static const char *const others[] = { "delete", "trim", "discard", "flush", "sync",
		"datasync", "sync_file_range", "wait", NULL };
	/* clang-format on */

	if (isdigit((unsigned char)*field))
		return OPERATION_UNKNOWN;
	if (is_one_of(field, reads))
		return OPERATION_READ;
	if (is_one_of(field, writes) || !strncasecmp(field, "putChunk", strlen("putChunk")))
		return OPERATION_WRITE;
	if (!strncasecmp(field, "getChunk", strlen("getChunk")))
		return OPERATION_READ;
	return is_one_of(field, others) ? OPERATION_OTHER : OPERATION_UNKNOWN;
}

static enum operation parse_digit(const char *field, unsigned int notations)
{
	uint64_t digit;

	/* "0.0" is one, but "00" is an opcode. */
	if (!*field || isalnum((unsigned char)field[1]) || !field_to_count(field, &digit))
		return OPERATION_UNKNOWN;
	if (digit > 1)
		return digit == 2 && notations & NOTATION_TWO_TRIMS ? OPERATION_OTHER :
								      OPERATION_UNKNOWN;
	return digit == !!(notations & NOTATION_ONE_READS) ? OPERATION_READ : OPERATION_WRITE;
}

/* Only the commands that disks commonly get, so that other numbers are refused. */
enum operation operation_of_opcode(uint64_t opcode)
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

	return opcode < ARRAY_SIZE(by_opcode) ? by_opcode[opcode] : OPERATION_UNKNOWN;
}

/* An F for a flush may come before the letter of the operation, and flags follow it. */
static enum operation parse_rwbs(const char *field)
{
	if (!*field || field[strspn(field, "RWDEFNASMUBPZrwdefnasmubpz")])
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
	uint64_t opcode;

	if (notations & NOTATION_RWBS)
		return parse_rwbs(field);
	if (notations & NOTATION_WORD)
		operation = parse_word(field);
	if (!operation && notations & NOTATION_DIGIT)
		operation = parse_digit(field, notations);
	if (!operation && notations & NOTATION_SCSI && parse_context(field, &opcode))
		operation = operation_of_opcode(opcode);
	return operation;
}
