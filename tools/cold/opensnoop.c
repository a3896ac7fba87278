// SPDX-License-Identifier: BSD-3-Clause
/*
 * Both the command and the path may hold spaces, and long fields shift the
 * columns. So a row is anchored on the run of numbers between the two.
 */
#include "cold/opensnoop.h"

#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/text.h"

#define BLANKS " \t"

bool opensnoop_read_header(struct opensnoop_layout *layout, const char *line)
{
	int column = 0, command = -1, fd = -1;
	bool ends_in_path = false;
	char *copy, *rest, *word;

	if (strchr(line, '/'))
		return false;
	rest = copy = xstrdup(line);
	for (; (word = text_next_word(&rest)); column++) {
		if (!strcasecmp(word, "COMM"))
			command = column;
		else if (!strcasecmp(word, "FD"))
			fd = column;
		ends_in_path = !strcasecmp(word, "PATH") || !strcasecmp(word, "FILE");
	}
	free(copy);
	if (command < 0 || fd < command || !ends_in_path)
		return false;
	*layout = (struct opensnoop_layout){ command, fd - command - 1, column - fd - 2 };
	return true;
}

static char *skip_word(char *text)
{
	text += strcspn(text, BLANKS);
	return text + strspn(text, BLANKS);
}

/* Decimal, octal or 0x; flags by name; or "n/a", the mode of an open that creates nothing. */
static bool is_numeric(const char *word)
{
	char *end;

	strtoll(word, &end, strncmp(word, "0x", 2) ? 10 : 16);
	return (end != word && strchr(BLANKS, *end)) || !strncmp(word, "O_", 2) ||
	       !strncmp(word, "n/a ", 4);
}

/* Returns the path if the numeric columns start at @text. */
static char *match_numbers(const struct opensnoop_layout *layout, char *text, bool *failed)
{
	for (unsigned int i = 0; i <= layout->before_fd + layout->after_fd; i++) {
		if (!is_numeric(text))
			return NULL;
		if (i == layout->before_fd)
			*failed = *text == '-';
		text = skip_word(text);
	}
	return text;
}

void opensnoop_read_line(const struct opensnoop_layout *layout, char *line, struct file_list *list)
{
	char *text = text_trim(line), *path = NULL, *later;
	bool failed = false, later_failed = false;

	for (unsigned int i = 0; i <= layout->before_command; i++)
		text = skip_word(text);
	for (; *text && !path; text = skip_word(text))
		path = match_numbers(layout, text, &failed);
	if (!path)
		return;
	/* A command such as "worker 2" makes the numbers seem to start too early. */
	for (; (later = match_numbers(layout, text, &later_failed)) && *later == '/';
	     text = skip_word(text)) {
		path = later;
		failed = later_failed;
	}
	if (!failed)
		file_list_add(list, path);
}

bool opensnoop_read_bare_line(char *line, struct file_list *list)
{
	char *text = line + strspn(line, BLANKS);
	unsigned int words = 0, numbers = 0;
	bool failed = false;

	for (; *text && *text != '/'; text = skip_word(text), words++) {
		numbers = is_numeric(text) ? numbers + 1 : 0;
		failed = numbers && (failed || *text == '-');
	}
	if (!*text || words < 3 || numbers < 2)
		return false;
	if (!failed)
		file_list_add(list, text_trim(text));
	return true;
}
