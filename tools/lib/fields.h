/* SPDX-License-Identifier: BSD-3-Clause */
/* The key=value words of a line in a .bps file or in /proc/amp_partitions. */
#ifndef AMP_FIELDS_H
#define AMP_FIELDS_H

#include <stddef.h>

enum field_type {
	FIELD_COUNT, /* uint64_t */
	FIELD_SIGNED, /* int64_t */
	FIELD_RATIO, /* double from 0 to 1 */
	FIELD_FLAG, /* bool: yes or no */
	FIELD_PATTERN, /* enum amp_pattern */
	FIELD_WORD, /* char *, unescaped, for the caller to free */
	FIELD_REST, /* the same, up to the end of the line */
};

struct field {
	const char *key; /* NULL ends a list */
	enum field_type type;
	size_t offset;
};

#define FIELD(record, member, type)                     \
	{                                               \
#member, type, offsetof(record, member) \
	}

struct lines;

/*
 * Stores the values in @rest, up to a comment, into @record. Unknown keys are
 * left for later versions. Returns 0, or reports a bad word and returns -1.
 */
int fields_parse(const struct lines *lines, char *rest, const struct field *fields, void *record);
/* The same for one value. */
int fields_store(const struct lines *lines, const char *key, char *value,
		 const struct field *fields, void *record);
/* Frees the strings in @record. */
void fields_free(const struct field *fields, void *record);

#endif
