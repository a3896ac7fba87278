// SPDX-License-Identifier: BSD-3-Clause
/*
 * A file has no name until it is whole, so not even SIGKILL leaves a part behind.
 * It has a hidden one only while it is put in place, with other signals blocked.
 */
#include "lib/output.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"

#define MAX_LINKS 40
#define COPY_BYTES (1 << 30)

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

/* Creates a hidden file beside the output. *@name is to be freed in any case. */
static int create_named(const struct output *output, char **name)
{
	*name = xasprintf("%.*s.amp-XXXXXX", folder_length(output->path), output->path);
	return mkostemp(*name, O_CLOEXEC);
}

static sigset_t block_signals(void)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	return before;
}

/* For file systems without O_TMPFILE, such as NFS and FAT. */
static int create_and_unlink(const struct output *output)
{
	sigset_t before = block_signals();
	char *name;
	int fd = create_named(output, &name);

	if (fd >= 0)
		unlink(name);
	free(name);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return fd;
}

static int open_temporary(struct output *output, mode_t mode)
{
	char *folder = xasprintf("%.*s.", folder_length(output->path), output->path);
	int fd = open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, OUTPUT_PRIVATE);

	free(folder);
	output->is_unnamed = true;
	output->mode = mode;
	return fd >= 0 ? fd : create_and_unlink(output);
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

static void discard(struct output *output)
{
	if (output->path && output->file)
		fclose(output->file);
	free(output->path);
	*output = (struct output){ 0 };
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
		discard(output);
		return -1;
	}
	output->file = allocated(fdopen(fd, "w"));
	return 0;
}

/* These return 0 or the number of the first error. */
static int flush(FILE *file)
{
	errno = 0;
	if (fflush(file) || ferror(file))
		return errno ? errno : EIO;
	return 0;
}

static int make_durable(int fd, mode_t mode)
{
	/* Where this fails, as on FAT, the file merely stays private. */
	fchmod(fd, mode);
	return fsync(fd) && errno != EINVAL ? errno : 0;
}

static int rename_or_remove(const char *name, const char *path, int error)
{
	if (!error && rename(name, path))
		error = errno;
	if (error)
		unlink(name);
	return error;
}

/* A link cannot replace a file, so an older one takes a second step. */
static int place_by_link(const struct output *output)
{
	int fd = fileno(output->file), error;
	char source[32], *name;
	struct stat status;

	snprintf(source, sizeof(source), "/proc/self/fd/%d", fd);
	if (!linkat(AT_FDCWD, source, AT_FDCWD, output->path, AT_SYMLINK_FOLLOW))
		return 0;
	if (errno != EEXIST || fstat(fd, &status))
		return errno;
	name = xasprintf("%.*s.amp-%ju", folder_length(output->path), output->path,
			 (uintmax_t)status.st_ino);
	if (linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW))
		error = errno;
	else
		error = rename_or_remove(name, output->path, 0);
	free(name);
	return error;
}

static int copy(int from, int to)
{
	off_t offset = 0;
	ssize_t sent;

	while ((sent = sendfile(to, from, &offset, COPY_BYTES)) > 0)
		;
	return sent ? errno : 0;
}

static int place_by_copy(const struct output *output)
{
	char *name;
	int fd = create_named(output, &name), error = errno;

	if (fd >= 0) {
		error = copy(fileno(output->file), fd) ?: make_durable(fd, output->mode);
		if (close(fd) && !error)
			error = errno;
		error = rename_or_remove(name, output->path, error);
	}
	free(name);
	return error;
}

static int place(const struct output *output)
{
	int error = make_durable(fileno(output->file), output->mode);
	sigset_t before = block_signals();

	if (!error && place_by_link(output))
		error = place_by_copy(output);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}

int output_commit(struct output *output)
{
	int error;

	/* main() checks standard output. */
	if (!output->path)
		return 0;
	error = flush(output->file);
	if (!error && output->is_unnamed)
		error = place(output);
	if (fclose(output->file) && !error && !output->is_unnamed)
		error = errno;
	output->file = NULL;
	if (error)
		failure("cannot write %s: %s", output->path, strerror(error));
	discard(output);
	return error ? -1 : 0;
}

int output_finish(struct output *output, bool failed)
{
	if (!failed)
		return output_commit(output);
	discard(output);
	return -1;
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
