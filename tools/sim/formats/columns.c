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
	[ROLE_SECTORS] = { "sectors", "nsectors", "nrsectors", "nrsector", "numsectors",
			   "sectorcount", "sizesectors" },
	[ROLE_HOST] = { "host", "hostname" },
	[ROLE_VOLUME] = { "volume", "volumeid", "disk", "disknumber", "device", "deviceid", "dev",
			  "asu", "lun" },
	[ROLE_FILE] = { "file", "fileid", "inode", "path", "filename" },
	[ROLE_OP] = { "op", "operation", "opcode", "rw", "iotype", "type" },
	[ROLE_CONTEXT] = { "context", "contextid", "ctx", "pc" },
	[ROLE_PID] = { "pid", "process" },
	[ROLE_TIME] = { "time_ns" },
};

const char *role_name(enum role role)
{
	return headings[role][0];
}

static const char *skip_punctuation(const char *text)
{
	return text + strspn(text, " _-.()[]#");
}

/* "Obj ID", "obj_id" and "objid" are one heading. */
bool same_heading(const char *one, const char *other)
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
				   "sector, size, sectors, key, file, volume, host, op, context, "
				   "pid and time_ns",
				   name);
	if (parse_count(item, &number) && (!number || number > MAX_COLUMN))
		return usage_error("--columns: %s=%s: columns count from 1 to %d", name, item,
				   MAX_COLUMN);
	if (choice->wanted[role] || choice->unwanted[role])
		return usage_error("--columns names the %s twice", role_name(role));
	choice->unwanted[role] = !strcasecmp(item, "none");
	choice->wanted[role] = choice->unwanted[role] ? NULL : item;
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
	if (choice->wanted[ROLE_SECTORS] && choice->wanted[ROLE_SIZE])
		return usage_error("--columns takes just one of size and sectors");
	if (choice->wanted[ROLE_SECTORS] && (choice->wanted[ROLE_PAGE] || choice->wanted[ROLE_KEY]))
		return usage_error("--columns: sectors goes with a sector or an offset");
	return EXIT_OK;
}

void column_choice_free(struct column_choice *choice)
{
	free(choice->text);
}

bool column_choice_names_any(const struct column_choice *choice)
{
	for (enum role role = 0; role < ROLES; role++)
		if (choice->wanted[role])
			return true;
	return false;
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

static void add_known_headings(struct layout *layout, const struct row *header,
			       const struct column_choice *choice)
{
	for (enum role role = 0; role < ROLES; role++) {
		if (choice->unwanted[role])
			continue;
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

/* Leaves one column for the length of a request, in a unit that suits its @start. */
static void choose_length(struct layout *layout, enum role start,
			  const struct column_choice *choice)
{
	size_t *column = layout->column;

	/* Beside a sector, "blocks" can only be sectors. */
	if (start == ROLE_SECTOR && !column[ROLE_SECTORS] && !choice->unwanted[ROLE_SECTORS] &&
	    !choice->wanted[ROLE_PAGES])
		column[ROLE_SECTORS] = column[ROLE_PAGES];
	if (start != ROLE_PAGE)
		column[ROLE_PAGES] = 0;
	if (start == ROLE_PAGE || start == ROLE_KEY)
		column[ROLE_SIZE] = column[ROLE_SECTORS] = 0;
	if (choice->wanted[ROLE_SECTORS])
		column[ROLE_SIZE] = 0;
	if (column[ROLE_SIZE])
		column[ROLE_SECTORS] = 0;
}

char *layout_from_header(struct layout *layout, const struct row *header,
			 const struct column_choice *choice)
{
	enum role start;

	*layout = (struct layout){
		.format = FORMAT_CSV,
		.max_fields = SIZE_MAX,
		.time_unit_ns = 1,
		.notations = NOTATION_DIGIT | NOTATION_SCSI,
	};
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
	add_known_headings(layout, header, choice);
	start = choose_start(layout, choice);
	if (start > ROLE_KEY)
		return xstrdup("no column is headed page, offset, sector or key; name one, as in "
			       "--columns page=2");
	for (enum role role = 0; role <= ROLE_KEY; role++)
		if (role != start)
			layout->column[role] = 0;
	choose_length(layout, start, choice);
	layout->min_fields = layout->column[start];
	return NULL;
}

bool layout_drop_unwanted(struct layout *layout, const struct column_choice *choice)
{
	for (enum role role = 0; role < ROLES; role++) {
		if (!choice->unwanted[role])
			continue;
		if (role <= ROLE_KEY && layout->column[role])
			return false;
		layout->column[role] = 0;
	}
	return true;
}
