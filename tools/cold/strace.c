// SPDX-License-Identifier: BSD-3-Clause
#include "cold/strace.h"

#include <fcntl.h>

#include "cold/interpreter.h"
#include "lib/alloc.h"
#include "lib/kernel_compat.h"

#define UNFINISHED " <unfinished ...>"
#define PID_CHANGED " <pid changed to "
#define SUPERSEDED "+++ superseded by execve in pid "
#define RESUMED " resumed>"
#define CALL_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"
/* Owns the latest use of each descriptor number: the best guess for an inherited one. */
#define ANY_PROCESS UINT32_MAX

struct traced_process {
	uint32_t pid; /* 0 until a line names it */
	char *directory; /* "" is where the trace began */
	char *unfinished; /* the first half of a call */
};

struct call {
	struct strace_log *log;
	struct traced_process *process;
	struct file_list *list;
	const char *arguments;
	const char *result; /* the text after "= " */
};

/* Steps over the process, the times and the bracketed fields that precede a call. */
static const char *skip_prefix(const char *line, uint32_t *pid)
{
	size_t digits;

	line += strspn(line, " \t");
	if (!strncmp(line, "[pid ", 5))
		line += 5 + strspn(line + 5, " ");
	digits = strspn(line, "0123456789");
	*pid = digits && strchr(" \t]<", line[digits]) ? strtoul(line, NULL, 10) : 0;
	if (*pid && line[digits] == '<')
		line = strchrnul(line, '>');
	for (;;) {
		line += strspn(line, "0123456789:.(+)]> \t");
		if (*line != '[')
			return line;
		line = strchrnul(line, ']');
	}
}

bool strace_recognizes(const char *line)
{
	uint32_t pid;
	const char *call = skip_prefix(line, &pid);
	size_t name = strspn(call, CALL_NAME_CHARACTERS);

	return name && call[name] == '(' &&
	       ((strchr(call, ')') && strstr(call, " = ")) || strstr(call, UNFINISHED) ||
		strstr(call, PID_CHANGED));
}

static char take_escape(const char **text)
{
	static const char letters[] = "tnvfr", meanings[] = "\t\n\v\f\r";
	bool hexadecimal = **text == 'x';
	const char *start = *text + hexadecimal, *letter = strchr(letters, **text);
	char digits[4] = "", *end;
	long value;

	memcpy(digits, start, strnlen(start, hexadecimal ? 2 : 3));
	value = strtol(digits, &end, hexadecimal ? 16 : 8);
	if (isxdigit((unsigned char)*digits) && end != digits) {
		*text = start + (end - digits);
		return (char)value;
	}
	(*text)++;
	return (char)(letter ? meanings[letter - letters] : (*text)[-1]);
}

/* Decodes from the opening mark at *@text to @closing, and steps behind that. */
static char *take_quoted(const char **text, char closing)
{
	char *decoded = xmalloc(strlen(*text)), *out = decoded;
	const char *in = *text + 1;

	while (*in && *in != closing) {
		char c = *in++;

		*out++ = (char)(c == '\\' && *in ? take_escape(&in) : c);
	}
	*out = '\0';
	*text = in + (*in != '\0');
	return decoded;
}

static uint64_t descriptor_key(uint32_t pid, long fd)
{
	return (uint64_t)pid << 32 | (uint32_t)fd;
}

/* Takes over @path. */
static void remember_descriptor(const struct call *call, char *path)
{
	struct strace_log *log = call->log;
	long fd = strtol(call->result, NULL, 10);
	size_t index = pool_index(&log->opened, path);

	*map_insert(&log->descriptors, descriptor_key(call->process->pid, fd), NULL) = index;
	*map_insert(&log->descriptors, descriptor_key(ANY_PROCESS, fd), NULL) = index;
	free(path);
}

/* Steps over what "strace -X verbose" says of a number. */
static const char *skip_comment(const char *text)
{
	const char *end = strncmp(text, " /* ", 4) ? NULL : strstr(text, "*/");

	return end ? end + 2 : text;
}

/* The path behind the descriptor at *@text, or NULL. "strace -y" spells it out. */
static char *take_descriptor(const struct call *call, const char **text)
{
	const struct map *descriptors = &call->log->descriptors;
	/* As a number, AT_FDCWD may have lost its sign. */
	int fd = strncmp(*text, "AT_FDCWD", 8) ? (int)strtoull(*text, NULL, 0) : AT_FDCWD;
	const uint64_t *index;

	*text += strcspn(*text, "<,) ");
	*text = skip_comment(*text);
	if (**text == '<') {
		char *path = take_quoted(text, '>');

		*text += strcspn(*text, ",)");
		return path;
	}
	if (fd == AT_FDCWD)
		return xstrdup(call->process->directory);
	index = map_find(descriptors, descriptor_key(call->process->pid, fd)) ?:
			map_find(descriptors, descriptor_key(ANY_PROCESS, fd));
	return index ? xstrdup(call->log->opened.strings[*index]) : NULL;
}

static char *join_path(const char *directory, const char *name)
{
	if (name[0] == '/' || (directory && !*directory))
		return xstrdup(name);
	if (!directory || strlen(directory) + strlen(name) >= PATH_MAX)
		return NULL;
	return *name ? xasprintf("%s/%s", directory, name) : xstrdup(directory);
}

/* For arguments that start with a path, or with a directory's descriptor and a path. */
static char *path_argument(const struct call *call)
{
	const char *text = call->arguments;
	char *directory, *name, *path = NULL;

	directory = *text == '"' ? xstrdup(call->process->directory) : take_descriptor(call, &text);
	text += strspn(text, ", ");
	if (*text == '"') {
		name = take_quoted(&text, '"');
		path = join_path(directory, name);
		free(name);
	}
	free(directory);
	return path;
}

/* The flags follow the path, by name or as a number, and for openat2() in a structure. */
static bool opens_only_path(const struct call *call)
{
	const char *flags = strrchr(call->arguments, '"');

	if (!flags)
		return false;
	flags += strspn(flags, "\", {");
	if (!strncmp(flags, "flags=", strlen("flags=")))
		flags += strlen("flags=");
	return strstr(flags, "O_PATH") || strtoul(flags, NULL, 0) & O_PATH;
}

static void take_open(const struct call *call)
{
	const char *annotation = call->result + strspn(call->result, "0123456789");
	char *path = *annotation == '<' ? take_quoted(&annotation, '>') : path_argument(call);

	if (!path) {
		call->log->unplaced++;
		return;
	}
	if (!opens_only_path(call))
		file_list_add(call->list, path);
	remember_descriptor(call, path);
}

static void take_exec(const struct call *call)
{
	char *path = path_argument(call);

	if (path)
		file_list_add_program(call->list, path);
	else
		call->log->unplaced++;
	free(path);
}

static void take_chdir(const struct call *call)
{
	const char *text = call->arguments;
	char *path = *text == '"' ? path_argument(call) : take_descriptor(call, &text);

	if (!path)
		return;
	free(call->process->directory);
	call->process->directory = path;
}

static void take_dup(const struct call *call)
{
	const char *text = call->arguments;
	char *path = take_descriptor(call, &text);

	if (path)
		remember_descriptor(call, path);
}

static void take_fcntl(const struct call *call)
{
	const char *text = call->arguments;
	char *end;
	long command;

	free(take_descriptor(call, &text));
	text += strspn(text, ", ");
	command = strtol(text, &end, 0);
	if (end == text ? !strncmp(text, "F_DUPFD", strlen("F_DUPFD")) :
			  command == F_DUPFD || command == F_DUPFD_CLOEXEC)
		take_dup(call);
}

static size_t find_process(const struct strace_log *log, uint32_t pid)
{
	size_t i = log->count;

	while (i && log->processes[i - 1].pid != pid)
		i--;
	return i ? i - 1 : log->count;
}

/*
 * Moves the process to the end. A new one inherits from the last to act, since
 * the fork may be filtered out or return only later. A line without a number
 * comes from the only process there is.
 */
static struct traced_process *activate(struct strace_log *log, uint32_t pid)
{
	size_t i = !pid && log->count ? log->count - 1 : find_process(log, pid);
	struct traced_process process = { .pid = pid };

	if (i < log->count) {
		process = log->processes[i];
		memmove(&log->processes[i], &log->processes[i + 1],
			(--log->count - i) * sizeof(process));
	} else {
		process.directory = xstrdup(i ? log->processes[i - 1].directory : "");
	}
	*ARRAY_APPEND(log->processes, log->count, log->capacity) = process;
	return &log->processes[log->count - 1];
}

static void take_fork(const struct call *call)
{
	uint32_t parent = call->process->pid, child = strtoul(call->result, NULL, 10);
	struct strace_log *log = call->log;

	/* A child that has been seen, even one that has ended since, needs no introduction. */
	if (!child || !parent || map_find(&log->seen, child))
		return;
	activate(log, child);
	activate(log, parent);
}

static const struct {
	const char *name;
	void (*take)(const struct call *call);
} handlers[] = {
	{ "open(", take_open },	    { "openat(", take_open },  { "openat2(", take_open },
	{ "creat(", take_open },    { "execve(", take_exec },  { "execveat(", take_exec },
	{ "chdir(", take_chdir },   { "fchdir(", take_chdir }, { "dup(", take_dup },
	{ "dup2(", take_dup },	    { "dup3(", take_dup },     { "fcntl(", take_fcntl },
	{ "fcntl64(", take_fcntl }, { "clone(", take_fork },   { "clone3(", take_fork },
	{ "fork(", take_fork },	    { "vfork(", take_fork },
};

/* What follows the ") = " that is outside all strings; NULL if the call failed. */
static const char *successful_result(const char *text)
{
	while (*text) {
		if (*text == '"') {
			free(take_quoted(&text, '"'));
		} else if (*text++ == ')') {
			text += strspn(text, " \t");
			if (*text != '=')
				continue;
			text += 1 + strspn(text + 1, " \t");
			return isdigit((unsigned char)*text) ? text : NULL;
		}
	}
	return NULL;
}

static void take_call(struct call *call, const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++) {
		size_t length = strlen(handlers[i].name);

		if (strncmp(text, handlers[i].name, length) != 0)
			continue;
		call->arguments = text + length;
		call->result = successful_result(call->arguments);
		if (call->result)
			handlers[i].take(call);
		return;
	}
}

static void resume_call(struct call *call, const char *second_half)
{
	char *whole;

	if (!call->process->unfinished)
		return;
	whole = xasprintf("%s%s", call->process->unfinished, second_half);
	free(call->process->unfinished);
	call->process->unfinished = NULL;
	take_call(call, whole);
	free(whole);
}

/* The first half stays, since the second may yet come. */
static void take_changed_exec(struct call *call)
{
	char *whole = xasprintf("%s) = 0", call->process->unfinished);

	take_call(call, whole);
	free(whole);
}

static void forget_last_process(struct strace_log *log)
{
	log->count--;
	free(log->processes[log->count].directory);
	free(log->processes[log->count].unfinished);
}

static bool is_executing(const struct traced_process *process)
{
	return process->unfinished && !strncmp(process->unfinished, "execve", strlen("execve"));
}

/*
 * A thread that calls execve() takes the number of its @leader, under which the call
 * then ends. If the log does not name the @thread, it is the last to have begun one.
 */
static void supersede(struct strace_log *log, uint32_t leader, uint32_t thread)
{
	size_t i = log->count;

	while (i && !(is_executing(&log->processes[i - 1]) &&
		      (!thread || log->processes[i - 1].pid == thread)))
		i--;
	if (!i)
		return;
	thread = log->processes[i - 1].pid;
	if (leader && leader != thread && find_process(log, leader) < log->count) {
		activate(log, leader);
		forget_last_process(log);
	}
	activate(log, thread)->pid = leader ?: thread;
}

static bool resumes_for_another(const struct strace_log *log, uint32_t pid, const char *text)
{
	size_t i = pid ? find_process(log, pid) : log->count - 1;

	return !strncmp(text, "<... execve", strlen("<... execve")) &&
	       (i >= log->count || !is_executing(&log->processes[i]));
}

/* In a terminal, a call may follow output of the program that had no line end. */
static const char *find_start(const char *line, uint32_t *pid)
{
	const char *tagged = strstr(line, "[pid ");

	return skip_prefix(tagged && !strace_recognizes(line) ? tagged : line, pid);
}

void strace_read_line(struct strace_log *log, const char *line, struct file_list *list)
{
	struct call call = { .log = log, .list = list };
	uint32_t pid;
	const char *text = find_start(line, &pid);
	const char *changed = strstr(text, PID_CHANGED), *superseded = strstr(line, SUPERSEDED);
	const char *cut = strstr(text, UNFINISHED) ?: changed, *resumed = strstr(text, RESUMED);
	bool ended = strstr(line, "+++ exited with ") || strstr(line, "+++ killed by ");

	if (superseded && !strchr(line, '"')) {
		supersede(log, pid, strtoul(superseded + strlen(SUPERSEDED), NULL, 10));
		return;
	}
	if (!ended && !resumed && text[strspn(text, CALL_NAME_CHARACTERS)] != '(')
		return;
	if (resumes_for_another(log, pid, text))
		supersede(log, pid, 0);
	call.process = activate(log, pid);
	map_insert(&log->seen, pid, NULL);
	if (!strncmp(text, "<... ", 5) && resumed) {
		resume_call(&call, resumed + strlen(RESUMED));
	} else if (cut) {
		free(call.process->unfinished);
		call.process->unfinished = xstrndup(text, cut - text);
		/* It has succeeded, and with "strace -ff" the rest is in another file. */
		if (cut == changed)
			take_changed_exec(&call);
	} else if (ended && !strchr(text, '"')) {
		forget_last_process(log);
	} else {
		take_call(&call, text);
	}
}

void strace_log_free(struct strace_log *log)
{
	while (log->count)
		forget_last_process(log);
	free(log->processes);
	pool_free(&log->opened);
	map_free(&log->descriptors);
	map_free(&log->seen);
	*log = (struct strace_log){ 0 };
}
