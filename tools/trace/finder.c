// SPDX-License-Identifier: BSD-3-Clause
/*
 * A handle opens the file that holds the data, and /proc then tells its path. On an
 * overlay that is a path in one of the layers, from which the user's is worked out.
 */
#include "trace/finder.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/descriptor.h"
#include "lib/kernel_compat.h"
#include "lib/text.h"
#include "lib/trace.h"

#define NOT_OPENED (-2)

struct finder_mount {
	uint64_t id;
	dev_t device;
	char *point;
	bool is_overlay;
	int fd;
};

/* "ID PARENT MAJOR:MINOR ROOT POINT OPTIONS... - TYPE ..." */
static void add_mount(struct finder *finder, char *line)
{
	struct finder_mount mount = { .is_overlay = strstr(line, " - overlay "), .fd = NOT_OPENED };
	unsigned int major, minor;

	if (sscanf(line, "%" SCNu64 " %*s %u:%u %*s %ms", &mount.id, &major, &minor,
		   &mount.point) != 4)
		return;
	mount.device = makedev(major, minor);
	text_unescape(mount.point);
	*ARRAY_APPEND(finder->mounts, finder->count, finder->capacity) = mount;
}

void finder_open(struct finder *finder)
{
	FILE *mounts = fopen("/proc/self/mountinfo", "re");
	char *line = NULL;
	size_t size = 0;

	*finder = (struct finder){ 0 };
	if (!mounts)
		return;
	while (getline(&line, &size, mounts) > 0)
		add_mount(finder, line);
	free(line);
	fclose(mounts);
}

void finder_close(struct finder *finder)
{
	for (size_t i = 0; i < finder->count; i++) {
		if (finder->mounts[i].fd >= 0)
			close(finder->mounts[i].fd);
		free(finder->mounts[i].point);
	}
	free(finder->mounts);
}

/* Under a later mount at the same point, the handle would open some other file. */
static int open_mount(struct finder_mount *mount)
{
	struct statx status;

	if (mount->fd != NOT_OPENED)
		return mount->fd;
	mount->fd = -1;
	if (!statx(AT_FDCWD, mount->point, AT_NO_AUTOMOUNT, STATX_MNT_ID, &status) &&
	    status.stx_mnt_id == mount->id)
		mount->fd = open(mount->point, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return mount->fd;
}

/* An overlay has inode numbers of its own, but passes on the times. */
static bool leads_to(const char *path, const struct stat *file, bool through_overlay)
{
	struct stat named;

	if (lstat(path, &named))
		return false;
	if (!through_overlay)
		return named.st_dev == file->st_dev && named.st_ino == file->st_ino;
	return named.st_size == file->st_size &&
	       !memcmp(&named.st_ctim, &file->st_ctim, sizeof(file->st_ctim)) &&
	       !memcmp(&named.st_mtim, &file->st_mtim, sizeof(file->st_mtim));
}

static size_t shared_length(const char *one, const char *other)
{
	size_t length = 0;

	while (one[length] && one[length] == other[length])
		length++;
	return length;
}

/* Takes over both, either of which may be NULL, and returns the one that is more like @old. */
static char *nearer(const char *old, char *one, char *other)
{
	bool first = one && (!other || shared_length(old, one) >= shared_length(old, other));

	free(first ? other : one);
	return first ? one : other;
}

/* NULL if the file is gone, or still where it was seen. Each bind mount gives it another path. */
static char *find_data(struct finder *finder, const struct sighting *sighting, struct stat *file)
{
	char *found = NULL;

	for (size_t i = 0; i < finder->count; i++) {
		struct finder_mount *mount = &finder->mounts[i];
		bool has_moved;
		int fd;

		if (mount->device != sighting->device || open_mount(mount) < 0)
			continue;
		fd = open_by_handle_at(mount->fd, sighting->handle, O_PATH | O_CLOEXEC);
		if (fd < 0)
			break;
		has_moved = !fstat(fd, file) && file->st_nlink &&
			    !leads_to(sighting->path, file, sighting->flags & AMP_FLAG_STACKED);
		if (has_moved)
			found = nearer(sighting->path, found, path_of_descriptor(fd));
		close(fd);
		if (!has_moved)
			break;
	}
	return found;
}

/* Where a layer starts is not known, so each tail of the file's path in it is tried. */
static char *find_on_overlay(const struct finder *finder, const char *old, const char *data,
			     const struct stat *file)
{
	char *found = NULL;

	for (size_t i = 0; i < finder->count; i++) {
		const struct finder_mount *mount = &finder->mounts[i];
		const char *point = strcmp(mount->point, "/") ? mount->point : "";

		for (const char *tail = data; mount->is_overlay && tail;
		     tail = strchr(tail + 1, '/')) {
			char *path = xasprintf("%s%s", point, tail);

			if (strcmp(path, data) != 0 && leads_to(path, file, true))
				found = nearer(old, found, path);
			else
				free(path);
		}
	}
	return found;
}

/* Another namespace cannot be searched, but a file that stayed in its folder shows as such. */
static char *find_in_same_folder(const char *old, const char *data, const struct stat *file)
{
	const char *old_name = strrchr(old, '/'), *name = strrchr(data, '/');
	int length = old_name ? (int)(old_name - old) : 0;

	if (!length || file->st_nlink > 1 || name - data < length ||
	    strncmp(name - length, old, length) != 0 || !strcmp(name, old_name))
		return NULL;
	return xasprintf("%.*s%s", length, old, name);
}

char *finder_find(struct finder *finder, const struct sighting *sighting)
{
	unsigned int flags = sighting->flags;
	struct stat file;
	char *data = sighting->path && sighting->handle ? find_data(finder, sighting, &file) : NULL;
	char *found;

	if (!data || !(flags & (AMP_FLAG_FOREIGN | AMP_FLAG_STACKED | AMP_FLAG_MAKESHIFT)))
		return data;
	if (flags & AMP_FLAG_FOREIGN)
		found = find_in_same_folder(sighting->path, data, &file);
	else
		found = find_on_overlay(finder, sighting->path, data, &file);
	if (!found && flags & AMP_FLAG_MAKESHIFT && !(flags & AMP_FLAG_FOREIGN))
		return data;
	free(data);
	return found;
}
