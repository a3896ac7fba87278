// SPDX-License-Identifier: BSD-3-Clause
#include "sim/formats/columns.h"

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/text.h"
#include "lib/units.h"

#define MAX_HEADINGS 10
#define MAX_COLUMN 65536

/* The first is the role's name, and earlier ones win. */
static const char *const headings[ROLES][MAX_HEADINGS] = {
	[ROLE_PAGE] = { "page", "pageid", "pagenumber", "pageno", "block", "blockid", "blocknumber",
			"blockno" },
	[ROLE_OFFSET] = { "offset", "byteoffset", "offsetbytes", "iooffset" },
	[ROLE_SECTOR] = { "sector", "lba", "lbn" },
	[ROLE_KEY] = { "key", "objid", "objectid", "object", "obj", "id" },
	[ROLE_PAGES] = { "pages", "blocks" },
	[ROLE_SIZE] = { "size", "bytes", "length", "len", "sizebytes", "iosize" },
	[ROLE_HOST] = { "host", "hostname" },
	[ROLE_VOLUME] = { "volume", "volumeid", "disk", "disknumber", "device", "deviceid", "dev",
			  "asu", "lun" },
	[ROLE_FILE] = { "file", "fileid", "inode", "path", "filename" },
	[ROLE_OP] = { "op", "operation", "opcode", "rw", "iotype", "type" },
	[ROLE_CONTEXT] = { "context", "contextid", "ctx", "pc" },
	[ROLE_PID] = { "pid", "process" },
	[ROLE_TIME] = { "time_ns" },
};

/* clang-format off */
static const struct layout fixed_layouts[] = {
	[FORMAT_LIRS] = { FORMAT_LIRS, { [ROLE_PAGE] = 1 }, 1, 1, 0 },
	[FORMAT_ARC] = { FORMAT_ARC, { [ROLE_PAGE] = 1, [ROLE_PAGES] = 2 }, 2, 4, 0 },
	[FORMAT_MSR] = { FORMAT_MSR, { [ROLE_TIME] = 1, [ROLE_HOST] = 2, [ROLE_VOLUME] = 3,
				       [ROLE_OP] = 4, [ROLE_OFFSET] = 5, [ROLE_SIZE] = 6 },
			 6, 7, 100 },
	[FORMAT_SPC] = { FORMAT_SPC, { [ROLE_VOLUME] = 1, [ROLE_SECTOR] = 2, [ROLE_SIZE] = 3,
				       [ROLE_OP] = 4, [ROLE_TIME] = 5 },
			 5, SIZE_MAX, 1e9 },
};
/* clang-format on */

const char *role_name(enum role role)
{
	return headings[role][0];
}

static const char *skip_punctuation(const char *text)
{
	return text + strspn(text, " _-.()[]#");
}

/* "Obj ID", "obj_id" and "objid" are one heading. */
static bool same_heading(const char *one, const char *other)
{
	for (;; one++, other++) {
		one = skip_punctuation(one);
		other = skip_punctuation(other);
		if (tolower((unsigned char)*one) != tolower((unsigned char)*other))
			return false;
		if (!*one)
			return true;
	}
}

static enum role role_named(const char *name)
{
	for (enum role role = 0; role < ROLES; role++)
		for (size_t i = 0; i < MAX_HEADINGS && headings[role][i]; i++)
			if (same_heading(name, headings[role][i]))
				return role;
	return ROLES;
}

static int choose_column(struct column_choice *choice, char *item)
{
	char *name = text_trim(strsep(&item, "="));
	enum role role = role_named(name);
	uint64_t number;

	if (!item || !*(item = text_trim(item)))
		return usage_error("--columns takes ROLE=COLUMN, as in page=2, not '%s'", name);
	if (role == ROLES)
		return usage_error("--columns: unknown role '%s'; there are page, pages, offset, "
				   "sector, size, key, file, volume, host, op, context, pid and "
				   "time_ns",
				   name);
	if (parse_count(item, &number) && (!number || number > MAX_COLUMN))
		return usage_error("--columns: %s=%s: columns count from 1 to %d", name, item,
				   MAX_COLUMN);
	if (choice->wanted[role])
		return usage_error("--columns names the %s twice", role_name(role));
	choice->wanted[role] = item;
	return EXIT_OK;
}

int column_choice_parse(struct column_choice *choice, const char *text)
{
	unsigned int starts = 0;

	*choice = (struct column_choice){ .text = text ? xstrdup(text) : NULL };
	for (char *rest = choice->text; rest;)
		if (choose_column(choice, strsep(&rest, ",")))
			return EXIT_USAGE;
	for (enum role role = 0; role <= ROLE_KEY; role++)
		starts += choice->wanted[role] != NULL;
	if (starts > 1)
		return usage_error("--columns takes just one of page, offset, sector and key");
	return EXIT_OK;
}

void column_choice_free(struct column_choice *choice)
{
	free(choice->text);
}

const struct layout *layout_of_format(enum input_format format)
{
	return &fixed_layouts[format];
}

/* A letter a field: c for a count, r for a real number, o for an operation, . for anything. */
static bool starts_like(const struct row *row, const char *shape)
{
	for (size_t i = 0; shape[i]; i++) {
		const char *field = row_field(row, i);
		uint64_t count;
		double real;
		bool write;

		if ((shape[i] == 'c' && !field_to_count(field, &count)) ||
		    (shape[i] == 'r' && !field_to_real(field, &real)) ||
		    (shape[i] == 'o' && !field_to_operation(field, &write)))
			return false;
	}
	return true;
}

const struct layout *layout_of_row(const struct row *row, char separator)
{
	if (row->count == 1 && starts_like(row, "c"))
		return &fixed_layouts[FORMAT_LIRS];
	/* With commas, four numbers are as likely to be a time, an object and two more. */
	if (row->count == 4 && isblank(separator) && starts_like(row, "cccc"))
		return &fixed_layouts[FORMAT_ARC];
	if (row->count == 7 && starts_like(row, "r.cocc"))
		return &fixed_layouts[FORMAT_MSR];
	return starts_like(row, "cccor") ? &fixed_layouts[FORMAT_SPC] : NULL;
}

static size_t find_heading(const struct row *header, const char *heading)
{
	for (size_t i = 0; header && i < header->count; i++)
		if (same_heading(header->fields[i], heading))
			return i + 1;
	return 0;
}

static bool is_taken(const struct layout *layout, size_t column)
{
	for (enum role role = 0; role < ROLES; role++)
		if (layout->column[role] == column)
			return true;
	return false;
}

static void add_known_headings(struct layout *layout, const struct row *header)
{
	for (enum role role = 0; role < ROLES; role++) {
		for (size_t i = 0; i < MAX_HEADINGS && headings[role][i]; i++) {
			size_t column = find_heading(header, headings[role][i]);

			if (column && !layout->column[role] && !is_taken(layout, column))
				layout->column[role] = column;
		}
	}
}

/* A chosen start wins, then a whole range of bytes, then the first in the order of the roles. */
static enum role choose_start(const struct layout *layout, const struct column_choice *choice)
{
	enum role role;

	for (role = 0; role <= ROLE_KEY; role++)
		if (choice->wanted[role])
			return role;
	if (layout->column[ROLE_OFFSET] && layout->column[ROLE_SIZE])
		return ROLE_OFFSET;
	for (role = 0; role <= ROLE_KEY && !layout->column[role];)
		role++;
	return role;
}

char *layout_from_header(struct layout *layout, const struct row *header,
			 const struct column_choice *choice)
{
	enum role start;

	*layout =
		(struct layout){ .format = FORMAT_CSV, .max_fields = SIZE_MAX, .time_unit_ns = 1 };
	for (enum role role = 0; role < ROLES; role++) {
		const char *wanted = choice->wanted[role];
		uint64_t column;

		if (!wanted)
			continue;
		if (!parse_count(wanted, &column))
			column = find_heading(header, wanted);
		if (!column)
			return xasprintf("no header has a column named '%s'", wanted);
		layout->column[role] = column;
	}
	add_known_headings(layout, header);
	start = choose_start(layout, choice);
	if (start > ROLE_KEY)
		return xstrdup("no column is headed page, offset, sector or key; name one, as in "
			       "--columns page=2");
	for (enum role role = 0; role <= ROLE_KEY; role++)
		if (role != start)
			layout->column[role] = 0;
	if (start != ROLE_PAGE)
		layout->column[ROLE_PAGES] = 0;
	if (start == ROLE_PAGE || start == ROLE_KEY)
		layout->column[ROLE_SIZE] = 0;
	layout->min_fields = layout->column[start];
	return NULL;
}
