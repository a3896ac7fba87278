// SPDX-License-Identifier: BSD-3-Clause
#include "lib/output.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"

#define MAX_LINKS 40

/* The outputs that have a temporary file. */
static struct output *volatile unfinished;

/* A destructor, since a lack of memory exits from anywhere. */
static void __attribute__((destructor)) remove_unfinished(void)
{
	for (const struct output *output = unfinished; output; output = output->next)
		unlink(output->temporary);
}

static void die_of_signal(int signal_number)
{
	remove_unfinished();
	raise(signal_number);
}

static void catch_fatal_signals(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGXFSZ };
	struct sigaction ours = { .sa_handler = die_of_signal, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct sigaction current;

		if (!sigaction(signals[i], NULL, &current) && current.sa_handler == SIG_DFL)
			sigaction(signals[i], &ours, NULL);
	}
}

static void release(struct output *output)
{
	struct output *volatile *link = &unfinished;

	while (*link && *link != output)
		link = &(*link)->next;
	if (*link)
		*link = output->next;
	free(output->path);
	free(output->temporary);
	*output = (struct output){ 0 };
}

/* The length of the part of @path up to and with its last slash. */
static int folder_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? (int)(slash - path + 1) : 0;
}

static bool is_in_proc(const char *path)
{
	char *folder = xasprintf("%.*s.", folder_length(path), path);
	struct statfs system;
	bool found = !statfs(folder, &system) && system.f_type == PROC_SUPER_MAGIC;

	free(folder);
	return found;
}

/* Unlike realpath(), it follows a link to a missing file, and stops at /proc/self/fd/N. */
static char *follow_links(const char *start)
{
	char *path = xstrdup(start);

	for (int i = 0; i < MAX_LINKS && !is_in_proc(path); i++) {
		char target[PATH_MAX], *next;
		int length = (int)readlink(path, target, sizeof(target));

		if (length <= 0)
			break;
		next = xasprintf("%.*s%.*s", target[0] == '/' ? 0 : folder_length(path), path,
				 length, target);
		free(path);
		path = next;
	}
	return path;
}

static mode_t less_umask(mode_t mode)
{
	mode_t mask = umask(0777);

	umask(mask);
	return mode & ~mask;
}

static int open_temporary(struct output *output, mode_t mode)
{
	char *name = xasprintf("%.*s.amp-XXXXXX", folder_length(output->path), output->path);
	int fd;

	catch_fatal_signals();
	fd = mkostemp(name, O_CLOEXEC);
	if (fd < 0) {
		free(name);
		return -1;
	}
	output->temporary = name;
	output->next = unfinished;
	unfinished = output;
	/* Where this fails, as on FAT, the file merely stays private. */
	fchmod(fd, mode);
	return fd;
}

static int open_descriptor(struct output *output, mode_t mode)
{
	struct stat old;

	if (lstat(output->path, &old))
		return errno == ENOENT ? open_temporary(output, less_umask(mode)) : -1;
	if (!S_ISREG(old.st_mode) || is_in_proc(output->path))
		return open(output->path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (faccessat(AT_FDCWD, output->path, W_OK, AT_EACCESS))
		return -1;
	return open_temporary(output, old.st_mode & (mode | 0111));
}

int output_open(struct output *output, const char *path, mode_t mode)
{
	int fd;

	*output = (struct output){ 0 };
	if (!path || !strcmp(path, "-")) {
		output->file = stdout;
		return 0;
	}
	if (!*path)
		return failure("the name of the output file is empty");
	output->path = follow_links(path);
	fd = open_descriptor(output, mode);
	if (fd < 0) {
		failure("cannot write %s: %s", path, strerror(errno));
		release(output);
		return -1;
	}
	output->file = fdopen(fd, "w");
	if (!output->file)
		out_of_memory();
	return 0;
}

/* Closes the file. Returns 0 or the number of the first error. */
static int finish(struct output *output)
{
	int error = 0;

	errno = 0;
	if (fflush(output->file) || ferror(output->file))
		error = errno ? errno : EIO;
	else if (output->temporary && fsync(fileno(output->file)) && errno != EINVAL)
		error = errno;
	if (fclose(output->file) && !error)
		error = errno;
	output->file = NULL;
	return error;
}

int output_commit(struct output *output)
{
	int error;

	/* main() checks standard output. */
	if (!output->path)
		return 0;
	error = finish(output);
	if (!error && output->temporary && rename(output->temporary, output->path))
		error = errno;
	if (error) {
		failure("cannot write %s: %s", output->path, strerror(error));
		output_discard(output);
		return -1;
	}
	release(output);
	return 0;
}

void output_discard(struct output *output)
{
	if (output->path && output->file)
		fclose(output->file);
	if (output->temporary)
		unlink(output->temporary);
	release(output);
}

bool output_replaces(const char *output, const char *input)
{
	struct stat target, source;

	if (!output || !input || !strcmp(output, "-") || stat(output, &target))
		return false;
	if (strcmp(input, "-") ? stat(input, &source) : fstat(STDIN_FILENO, &source))
		return false;
	/* A terminal may well be both. */
	return !S_ISCHR(target.st_mode) && target.st_dev == source.st_dev &&
	       target.st_ino == source.st_ino;
}

bool output_refuse_input(const char *output, const char *input)
{
	if (!output_replaces(output, input))
		return false;
	failure("%s is the input; choose another name for the output", output);
	return true;
}
