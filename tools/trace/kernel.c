// SPDX-License-Identifier: BSD-3-Clause
#include "trace/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "amp/trace/trace_format.h"
#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/lines.h"
#include "lib/module.h"
#include "lib/text.h"
#include "lib/units.h"

/* What follows "@key: " in the status, for the caller to free; or NULL. */
static char *status_value(const char *key)
{
	struct lines *lines = lines_open(TRACECTL_PATH);
	size_t length = strlen(key);
	char *line, *value = NULL;

	while (lines && !value && lines_next(lines, &line, NULL) > 0)
		if (!strncmp(line, key, length) && line[length] == ':')
			value = xstrdup(text_unescape(text_trim(line + length + 1)));
	lines_close(lines);
	return value;
}

int tracectl_open(void)
{
	int fd = kernel_file_open(TRACECTL_PATH, "CONFIG_AMP_TRACE");
	char *text = fd < 0 ? NULL : status_value("version");
	uint64_t version;

	if (fd >= 0 && !(text && parse_count(text, &version) && version == AMP_TRACE_VERSION)) {
		close(fd);
		fd = failure("the kernel's tracer has format version %s, and this amp reads %d",
			     text ?: "unknown", AMP_TRACE_VERSION);
	}
	free(text);
	return fd;
}

unsigned int tracectl_missing_classes(void)
{
	static const char *const names[] = AMP_EVENTS_NAMES;
	char *words = status_value("missing_events"), *rest = words;
	unsigned int classes = 0;

	for (const char *word; rest && (word = text_next_word(&rest));)
		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			classes |= strcmp(word, names[i]) ? 0 : BIT(i);
	free(words);
	return classes;
}

bool tracectl_is_free(void)
{
	int fd = open(TRACECTL_PATH, O_RDWR | O_CLOEXEC);
	char *state = fd < 0 ? NULL : status_value("state");
	bool idle = state && !strcmp(state, "idle") && !tracectl_missing_classes();

	if (fd >= 0)
		close(fd);
	free(state);
	return idle;
}

int tracectl_send(int fd, const char *format, ...)
{
	char *command, *refusal;
	va_list arguments;
	int error;

	va_start(arguments, format);
	command = xvasprintf(format, arguments);
	va_end(arguments);
	error = write(fd, command, strlen(command)) == (ssize_t)strlen(command) ? 0 : errno;
	free(command);
	if (!error)
		return 0;

	refusal = status_value("refusal");
	failure("cannot trace: %s",
		refusal && strcmp(refusal, "none") != 0 ? refusal : strerror(error));
	free(refusal);
	return -1;
}
