// SPDX-License-Identifier: BSD-3-Clause
#include "sim/formats/columns.h"

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/text.h"
#include "lib/units.h"

const char *const role_headings[ROLES][MAX_HEADINGS] = {
	[ROLE_PAGE] = { "page", "pageid", "pagenumber", "pageno", "block", "blockid", "blocknumber",
			"blockno" },
	[ROLE_OFFSET] = { "offset", "byteoffset", "offsetbytes", "iooffset", "fileoffset" },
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
	[ROLE_OP] = { "op", "operation", "opcode", "rw", "iotype", "optype", "opname", "type" },
	[ROLE_REPEATS] = { "repeats", "opcount" },
	[ROLE_CONTEXT] = { "context", "contextid", "ctx", "pc" },
	[ROLE_PID] = { "pid", "process" },
	[ROLE_TIME] = { "time_ns" },
};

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

enum role role_named(const char *heading)
{
	for (enum role role = 0; role < ROLES; role++)
		for (const char *const *known = role_headings[role]; *known; known++)
			if (same_heading(heading, *known))
				return role;
	return ROLES;
}

static int choose_column(struct column_choice *choice, char *item)
{
	char *name = text_trim(strsep(&item, "="));
	enum role role = role_named(name);
	uint64_t number;
	size_t count = 0;

	if (!item || !*(item = text_trim(item)))
		return usage_error("--columns takes ROLE=COLUMN, as in page=2, not '%s'", name);
	if (!strcasecmp(name, "read")) {
		choice->notations = NOTATION_DIGIT | (*item == '1' ? NOTATION_ONE_READS : 0);
		return parse_count(item, &number) && number <= 1 && !item[1] ?
			       EXIT_OK :
			       usage_error("--columns takes read=0 or read=1");
	}
	if (!strcasecmp(name, "ignore")) {
		while (choice->ignored[count])
			count++;
		if (count == MAX_IGNORED)
			return usage_error("--columns can ignore %d columns", MAX_IGNORED);
		choice->ignored[count] = item;
		return EXIT_OK;
	}
	if (role == ROLES)
		return usage_error("--columns: unknown role '%s'; there are page, pages, offset, "
				   "sector, size, sectors, key, file, volume, host, op, repeats, "
				   "context, pid, time_ns, read and ignore",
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
	return choice->ignored[0];
}

enum role column_choice_start(const struct column_choice *choice)
{
	for (enum role role = 0; role <= ROLE_KEY; role++)
		if (choice->wanted[role])
			return role;
	return ROLES;
}

size_t find_heading(const struct row *header, const char *heading)
{
	for (size_t i = 0; header && i < header->count; i++)
		if (same_heading(header->fields[i], heading))
			return i + 1;
	return 0;
}

bool layout_apply_choice(struct layout *layout, const struct column_choice *choice)
{
	layout->notations |= choice->notations;
	for (enum role role = 0; role < ROLES; role++) {
		if (!choice->unwanted[role])
			continue;
		if (role <= ROLE_KEY && layout->column[role])
			return false;
		layout->column[role] = 0;
	}
	return true;
}
