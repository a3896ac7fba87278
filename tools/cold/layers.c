// SPDX-License-Identifier: BSD-3-Clause
#include "cold/layers.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/loop.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cold/residency.h"
#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"
#include "lib/text.h"

#define ZFS_MAGIC 0x2fc12fc1

static bool hide(struct layers *layers, const char *path, const char *place, const char *name)
{
	warning("%s: a lower cache is out of reach, %s%s", path, place, name);
	layers->hidden++;
	return false;
}

/* The first line of @folder's file @name that starts with @start, to be freed; or NULL. */
static char *read_line(const char *folder, const char *name, const char *start)
{
	char *path = xasprintf("%s/%s", folder, name), *line = NULL, *found = NULL;
	FILE *file = fopen(path, "re");
	size_t size = 0;

	while (file && !found && getline(&line, &size, file) > 0)
		if (!strncmp(line, start, strlen(start)))
			found = xstrndup(line, strcspn(line, "\n"));
	if (file)
		fclose(file);
	free(line);
	free(path);
	return found;
}

/* In another mount namespace the path may be another file's. Only root can ask. */
static bool is_attached(const char *disk, const struct stat *image)
{
	char *node = xasprintf("/dev/%s", basename(disk));
	int fd = open(node, O_RDONLY | O_CLOEXEC);
	struct loop_info64 loop;
	bool same = ioctl(fd, LOOP_GET_STATUS64, &loop) ||
		    (loop.lo_device == image->st_dev && loop.lo_inode == image->st_ino);

	if (fd >= 0)
		close(fd);
	free(node);
	return same;
}

/* @disk is the loop device's folder in /sys, or NULL if the image is mounted without one. */
static bool add_image(struct layers *layers, const char *path, const char *name, const char *disk)
{
	struct open_file image;
	bool reached = !open_file_or_device(&image, name) && image.fd >= 0 &&
		       (!disk || is_attached(disk, &image.status));

	if (reached) {
		layers_add(layers, &image);
		pool_add(&layers->images, name);
	}
	open_file_close(&image);
	return reached || hide(layers, path, "in an image that cannot be opened: ", name);
}

/* @folder, in /sys, may be a partition's, and the device mapper's disks lie on others. */
static bool follow_disk(struct layers *layers, const char *path, const char *folder)
{
	char *partition = read_line(folder, "partition", "");
	char *link = xasprintf("%s%s", folder, partition ? "/.." : "");
	char *disk = realpath(link, NULL) ?: xstrdup(link),
	     *pattern = xasprintf("%s/slaves/*", disk);
	char *name = read_line(disk, "loop/backing_file", ""),
	     *direct = read_line(disk, "loop/dio", "1");
	bool fills = name && add_image(layers, path, name, disk) && !direct;
	glob_t lower = { 0 };

	glob(pattern, 0, NULL, &lower);
	for (size_t i = 0; i < lower.gl_pathc; i++)
		fills |= follow_disk(layers, path, lower.gl_pathv[i]);
	globfree(&lower);
	free(partition);
	free(link);
	free(disk);
	free(pattern);
	free(name);
	free(direct);
	return fills;
}

/* For file systems without a disk's number: the mount's source and options name what they lie on. */
static bool follow_mount(struct layers *layers, const struct open_file *file)
{
	struct statx status = { 0 };
	char id[32], *line, *rest;
	bool fills = false;

	statx(file->fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &status);
	snprintf(id, sizeof(id), "%llu ", status.stx_mnt_id);
	line = read_line("/proc/self", "mountinfo", id);
	for (rest = line ? strstr(line, " - ") : NULL; rest;) {
		char *name = text_unescape(strsep(&rest, " ,:="));
		struct open_file lower = { .path = file->path,
					   .fd = *name == '/' ? open(name, O_PATH | O_CLOEXEC) :
								-1 };

		if (!fstat(lower.fd, &lower.status))
			fills |= S_ISREG(lower.status.st_mode) ?
					 add_image(layers, file->path, name, NULL) :
					 layers_add(layers, &lower);
		open_file_close(&lower);
	}
	free(line);
	return fills;
}

static bool follow_device(struct layers *layers, const struct open_file *file, dev_t device)
{
	struct statfs filesystem = { 0 };
	char folder[64];

	fstatfs(file->fd, &filesystem);
	switch (S_ISBLK(file->status.st_mode) ? 0 : (uint32_t)filesystem.f_type) {
	case FUSE_SUPER_MAGIC:
		return hide(layers, file->path, "behind FUSE", "");
	case ZFS_MAGIC:
		return hide(layers, file->path, "within ZFS", "");
	case NFS_SUPER_MAGIC:
	case V9FS_MAGIC:
	case CIFS_SUPER_MAGIC:
	case SMB2_SUPER_MAGIC:
	case CEPH_SUPER_MAGIC:
		return hide(layers, file->path, "on the file server", "");
	case OVERLAYFS_SUPER_MAGIC:
	case BTRFS_SUPER_MAGIC:
	case EROFS_SUPER_MAGIC_V1:
		if (!major(device))
			return follow_mount(layers, file);
	}
	snprintf(folder, sizeof(folder), "/sys/dev/block/%u:%u", major(device), minor(device));
	return major(device) && follow_disk(layers, file->path, folder);
}

bool layers_add(struct layers *layers, const struct open_file *file)
{
	dev_t device = device_of(file);
	bool added, fills;

	if (file->fd < 0)
		return false;
	fills = *map_insert(&layers->by_device, device, &added);
	if (added) {
		fills = follow_device(layers, file, device);
		*map_insert(&layers->by_device, device, NULL) = fills;
	}
	return fills;
}

uint64_t layers_resident(const struct layers *layers)
{
	struct open_file image;
	uint64_t pages = 0;

	for (size_t i = 0; i < layers->images.count; i++) {
		if (!open_file_or_device(&image, layers->images.strings[i]))
			pages += residency_count(&image, ALL_PAGES).resident;
		open_file_close(&image);
	}
	return pages;
}

void layers_free(struct layers *layers)
{
	pool_free(&layers->images);
	map_free(&layers->by_device);
}
