/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads a command's options by a table that says what becomes of each. */
#ifndef AMP_OPTIONS_H
#define AMP_OPTIONS_H

#include <getopt.h>

#include "lib/units.h"

#define MAX_OPTIONS 64

/* An option takes a value if it has @text, @number or @take, unless that value is @implied. */
struct option_rule {
	const char *name; /* NULL ends the table; a @take there gets each operand */
	char letter; /* of the short form, if any */
	bool *given;
	const char *implied;
	const char **text;

	uint64_t *number;
	bool (*parse)(const char *text, uint64_t *number); /* by default, parse_count() */
	uint64_t least, most; /* a @most of 0 sets no limit */
	const char *complaint; /* a format, for a value that is no such number */

	int (*take)(void *target, const char *value); /* returns an exit status */
	void *target;
	bool is_list; /* @take gets each of its items, which commas separate */
};

enum option_syntax {
	OPTIONS_FIRST = 1 << 0, /* they end at the first operand */
	OPTIONS_ONE_DASH = 1 << 1, /* -name is --name */
	OPTIONS_SKIP = 1 << 2, /* nothing is stored or reported */
};

/* Returns an exit status, and leaves optind at the operands that remain. */
int options_read(int argc, char **argv, const struct option_rule *rules, unsigned int syntax);

/* Spells out a limit for a complaint. */
#define DIGITS_OF(limit) DIGITS_OF_LITERAL(limit)
#define DIGITS_OF_LITERAL(limit) #limit

#endif
