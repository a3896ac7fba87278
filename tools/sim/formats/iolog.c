// SPDX-License-Identifier: BSD-3-Clause
#include "sim/formats/iolog.h"

#include "lib/kernel_compat.h"
#include "lib/text.h"

bool iolog_layout(struct layout *layout, const struct row *title)
{
	const char *version = row_field(title, 2);
	size_t timed = !strcmp(version, "3"), file = 1 + timed;

	if (strcasecmp(row_field(title, 0), "fio") || strcasecmp(row_field(title, 3), "iolog") ||
	    (!timed && strcmp(version, "2")))
		return false;
	*layout = (struct layout){
		.format = FORMAT_FIO,
		.column = { [ROLE_TIME] = timed,
			    [ROLE_FILE] = file,
			    [ROLE_OP] = file + 1,
			    [ROLE_OFFSET] = file + 2,
			    [ROLE_SIZE] = file + 3 },
		.max_fields = file + 3,
		.wide = file,
		.time_unit_ns = 1e3,
	};
	return true;
}

bool iolog_manages_file(char *line)
{
	const char *action = last_word(text_trim(line));

	return !strcasecmp(action, "add") || !strcasecmp(action, "open") ||
	       !strcasecmp(action, "close");
}
