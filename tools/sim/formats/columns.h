/* SPDX-License-Identifier: BSD-3-Clause */
/* What the columns of a text trace mean. Every text format is one such layout. */
#ifndef AMP_SIM_COLUMNS_H
#define AMP_SIM_COLUMNS_H

#include "sim/formats/operation.h"
#include "sim/formats/row.h"
#include "sim/input.h"

#define SECTOR_SIZE 512
#define MAX_COLUMN 4096
#define MAX_HEADINGS 10
#define MAX_IGNORED 64

enum role {
	/* Where a request starts. A layout has just one of these. */
	ROLE_PAGE,
	ROLE_OFFSET,
	ROLE_SECTOR,
	ROLE_KEY, /* any text; it names one page */

	ROLE_PAGES, /* with a page */
	ROLE_SIZE, /* with an offset or a sector */
	ROLE_SECTORS, /* in place of a size */
	ROLE_HOST,
	ROLE_VOLUME,
	ROLE_FILE,
	ROLE_OP,
	ROLE_REPEATS,
	ROLE_CONTEXT,
	ROLE_PID,
	ROLE_TIME,
	ROLES,
};

struct layout {
	enum input_format format;
	size_t column[ROLES]; /* from 1; 0 for none */
	size_t min_fields, max_fields;
	size_t wide; /* the column that may hold blanks, though blanks separate; or 0 */
	double time_unit_ns;
	unsigned int notations; /* of the op, besides words */
	bool numbers_disks; /* so a host or volume that is no number is damage */
	bool chose_size; /* the user said that it counts bytes */
	uint32_t page_size; /* of a page column; 0 for the usual */
	const struct dialect *dialect; /* where headings gave the roles */
};

/* The value of --columns: for each role a heading, a number or NULL. */
struct column_choice {
	char *text;
	const char *wanted[ROLES];
	bool unwanted[ROLES]; /* "none" */
	const char *ignored[MAX_IGNORED + 1]; /* ends in NULL */
	unsigned int notations; /* from read=0 or read=1 */
};

/* Each list ends in NULL. The first is the role's name, and earlier ones win. */
extern const char *const role_headings[ROLES][MAX_HEADINGS];

#define role_name(role) (role_headings[role][0])
/* ROLES for none. */
enum role role_named(const char *heading);

/* @text may be NULL. Returns an exit status; free @choice in any case. */
int column_choice_parse(struct column_choice *choice, const char *text);
void column_choice_free(struct column_choice *choice);
/* Whether it does more than switch roles off. */
bool column_choice_names_any(const struct column_choice *choice);
/* The role that it gives to the start of a request, or ROLES. */
enum role column_choice_start(const struct column_choice *choice);
/* Switches off the unwanted roles. Returns false if the start of a request is among them. */
bool layout_apply_choice(struct layout *layout, const struct column_choice *choice);

/* Whether two headings differ only in case and punctuation. */
bool same_heading(const char *one, const char *other);
/* From 1; 0 if it is missing, or @header is NULL. */
size_t find_heading(const struct row *header, const char *heading);

#endif
