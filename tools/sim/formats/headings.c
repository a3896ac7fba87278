// SPDX-License-Identifier: BSD-3-Clause
#include "sim/formats/headings.h"

#include <fnmatch.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/units.h"
#include "sim/formats/layouts.h"

/* What says neither which pages a row touches, nor how often. */
#define HARMLESS                                                                            \
	"@(*time|*time[ _.(]*|*timestamp*|ts|date|*latency*|@(lat|que)?([ _(]*|[mun]s)|"    \
	"duration*|ver?(sion)|ttl|key?([ _])size|cache?([ _])hit?(s)|?(sub?([ _]))usecase|" \
	"next?([ _])access*|comm?(ent|ents)|process|tid|cpu|note?(s))"

static bool is_taken(const struct layout *layout, size_t column)
{
	for (enum role role = 0; role < ROLES; role++)
		if (layout->column[role] == column)
			return true;
	return false;
}

/* From 1; 0 for none. */
static size_t find_column(const struct row *header, const char *heading_or_number)
{
	uint64_t number;

	return parse_count(heading_or_number, &number) ? number :
							 find_heading(header, heading_or_number);
}

static bool is_among(const char *const *names, const struct row *header, size_t column)
{
	for (; *names; names++)
		if (find_column(header, *names) == column)
			return true;
	return false;
}

static bool is_ignored(const struct layout *layout, const struct row *header, size_t column,
		       const struct column_choice *choice)
{
	return is_among(choice->ignored, header, column) ||
	       is_among(layout->dialect->ignored, header, column);
}

static void offer(struct layout *layout, enum role role, const char *heading,
		  const struct row *header, const struct column_choice *choice)
{
	size_t column = heading ? find_heading(header, heading) : 0;

	if (column && !layout->column[role] && !choice->unwanted[role] &&
	    !is_taken(layout, column) && !is_ignored(layout, header, column, choice))
		layout->column[role] = column;
}

/* Leaves one column for where a request starts, and one for its length in a unit to match. */
static enum role choose_range(size_t *column, const struct column_choice *choice)
{
	enum role start = column_choice_start(choice);

	if (start == ROLES && column[ROLE_OFFSET] && column[ROLE_SIZE])
		start = ROLE_OFFSET;
	for (enum role role = 0; role <= ROLE_KEY; role++) {
		if (start == ROLES && column[role])
			start = role;
		if (role != start)
			column[role] = 0;
	}
	/* Beside a sector, "blocks" can only be sectors. */
	if (start == ROLE_SECTOR && !column[ROLE_SECTORS] && !choice->unwanted[ROLE_SECTORS] &&
	    !choice->wanted[ROLE_PAGES])
		column[ROLE_SECTORS] = column[ROLE_PAGES];
	if (start != ROLE_PAGE)
		column[ROLE_PAGES] = 0;
	if (start == ROLE_PAGE || start == ROLE_KEY || choice->wanted[ROLE_SECTORS])
		column[ROLE_SIZE] = 0;
	if (start == ROLE_PAGE || start == ROLE_KEY || column[ROLE_SIZE])
		column[ROLE_SECTORS] = 0;
	return start;
}

char *layout_from_header(struct layout *layout, const struct row *header,
			 const struct column_choice *choice)
{
	const struct dialect *dialect = dialect_of_header(header);
	enum role role;

	*layout = (struct layout){
		.format = dialect->format,
		.dialect = dialect,
		.max_fields = SIZE_MAX,
		.time_unit_ns = choice->wanted[ROLE_TIME] ? 1 : dialect->time_unit_ns,
		.notations = dialect->notations,
		.wide = dialect->wide ? find_heading(header, dialect->wide) : 0,
		.chose_size = choice->wanted[ROLE_SIZE],
	};
	for (role = 0; role < ROLES; role++) {
		const char *wanted = choice->wanted[role];

		if (wanted && !(layout->column[role] = find_column(header, wanted)))
			return xasprintf("no header has a column named '%s'", wanted);
	}
	for (role = 0; role < ROLES; role++)
		offer(layout, role, dialect->headings[role], header, choice);
	for (role = 0; role < ROLES; role++)
		for (const char *const *heading = role_headings[role]; *heading; heading++)
			offer(layout, role, *heading, header, choice);
	role = choose_range(layout->column, choice);
	if (role == ROLES)
		return xstrdup("no column is headed page, offset, sector or key; name one, as in "
			       "--columns page=2");
	layout->min_fields = layout->column[role];
	return NULL;
}

static bool may_ignore(const struct layout *layout, const struct row *header, size_t column,
		       const struct column_choice *choice)
{
	const char *heading = row_field(header, column - 1);
	enum role role = role_named(heading);

	for (enum role other = 0; other < ROLES; other++)
		if (layout->dialect->headings[other] &&
		    same_heading(heading, layout->dialect->headings[other]))
			role = other;
	if (role != ROLES && (choice->wanted[role] || choice->unwanted[role]))
		return true;
	/* Whoever says where requests start has looked at the columns. */
	if (column_choice_start(choice) != ROLES && (role == ROLES || role <= ROLE_SECTORS))
		return true;
	/* An object is one page whatever its size, and row numbers come first, without a heading. */
	return (role == ROLE_SIZE && layout->column[ROLE_KEY]) || (column == 1 && !*heading) ||
	       is_ignored(layout, header, column, choice) ||
	       !fnmatch(HARMLESS, heading + strspn(heading, "# "), FNM_CASEFOLD | FNM_EXTMATCH);
}

static void append(char **list, const char *role, const struct row *header, size_t column)
{
	const char *heading = header ? row_field(header, column - 1) : "";
	bool has_name = *heading && find_heading(header, heading) == column;
	char *name = has_name ? xstrdup(heading) : xasprintf("%zu", column), *old = *list;

	*list = xasprintf("%s%s%s%s%.60s", old ?: "", old ? "," : "", role, *role ? "=" : "", name);
	free(name);
	free(old);
}

int layout_explain(const struct layout *layout, const struct row *header, size_t width,
		   const struct column_choice *choice, const char *name)
{
	char *used = NULL, *ignored = NULL, *unclear = NULL;
	int result = 0;

	for (enum role role = 0; role < ROLES; role++)
		if (layout->column[role])
			append(&used, role_name(role), header, layout->column[role]);
	if (width > MAX_COLUMN)
		result = failure("%s: a row may have %d columns, not %zu", name, MAX_COLUMN, width);
	for (size_t column = 1; column <= width && !result; column++) {
		if (is_taken(layout, column))
			continue;
		if (!header || may_ignore(layout, header, column, choice))
			append(&ignored, "", header, column);
		else
			append(&unclear, "ignore", header, column);
	}
	if (unclear)
		result = failure(
			"%s: beside %s, some columns have no clear role and could change the result; give them roles with --columns, or say --columns '%s'",
			name, used, unclear);
	if (!result && width > 1)
		warning("%s: reading %s with the columns %s%s%s", name,
			input_format_name(layout->format), used, ignored ? "; ignoring " : "",
			ignored ?: "");
	free(used);
	free(ignored);
	free(unclear);
	return result;
}
