/* SPDX-License-Identifier: BSD-3-Clause */
/* Keeps arbitrary bytes, such as paths and symbols, text wherever they are written. */
#ifndef AMP_TEXT_H
#define AMP_TEXT_H

#include <stddef.h>
#include <stdio.h>

enum text_style {
	/* Control characters, direction overrides and bytes that are not UTF-8 become \xNN. */
	TEXT_TERMINAL,
	/* A line from json-c: such characters become \uNNNN, and such bytes the text \xNN. */
	TEXT_JSON,
	/* A field, quoted if need be, that no spreadsheet takes for a formula. */
	TEXT_CSV,
	/* As for a terminal, with entities: fit for HTML and SVG text and attributes. */
	TEXT_XML,
	/* As for a terminal, with \\ and outer spaces escaped too: text_unescape() undoes it. */
	TEXT_REVERSIBLE,
	/* The same with every space and # escaped: one word of a line. */
	TEXT_WORD,
};

void text_put(FILE *out, const char *raw, enum text_style style);
/* The caller frees the result. */
char *text_escape(const char *raw, enum text_style style);
/* Undoes \\, \xNN and the kernel's \OOO in place; anything else stays. Returns @text. */
char *text_unescape(char *text);

/* Cuts blanks from both ends, in place. */
char *text_trim(char *text);
/* Cuts the next blank-separated word from *@rest, in place. NULL when none is left. */
char *text_next_word(char **rest);
/* "s" unless @count is 1. */
static inline const char *plural(unsigned long long count)
{
	return count == 1 ? "" : "s";
}

#endif
