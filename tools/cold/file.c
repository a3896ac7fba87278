// SPDX-License-Identifier: BSD-3-Clause
#include "cold/file.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/map.h"
#include "lib/units.h"

enum file_backing backing_of(int fd)
{
	struct statfs filesystem;

	/* What holds for a stacked file system holds for any. */
	if (fstatfs(fd, &filesystem))
		return BACKING_STACKED;
	switch ((uint32_t)filesystem.f_type) {
	case OVERLAYFS_SUPER_MAGIC:
	case FUSE_SUPER_MAGIC:
	case CODA_SUPER_MAGIC:
		return BACKING_STACKED;
	case TMPFS_MAGIC:
	case RAMFS_MAGIC:
	case HUGETLBFS_MAGIC:
		return BACKING_MEMORY;
	case PROC_SUPER_MAGIC:
	case SYSFS_MAGIC:
	case CGROUP_SUPER_MAGIC:
	case CGROUP2_SUPER_MAGIC:
	case DEVPTS_SUPER_MAGIC:
	case DEBUGFS_MAGIC:
	case TRACEFS_MAGIC:
	case SECURITYFS_MAGIC:
	case SELINUX_MAGIC:
	case BPF_FS_MAGIC:
	case EFIVARFS_MAGIC:
	case BINFMTFS_MAGIC:
	case NSFS_MAGIC:
		return BACKING_NONE;
	default:
		return BACKING_PLAIN;
	}
}

/* Asks once a device: on a network file system the question is a round trip. */
static enum file_backing remembered_backing(const struct open_file *file)
{
	static struct map by_device;
	bool added;
	uint64_t *backing = map_insert(&by_device, file->status.st_dev, &added);

	if (added)
		*backing = backing_of(file->fd);
	return *backing;
}

int open_file_at(struct open_file *file, int directory, const char *name, int flags)
{
	int result;

	file->fd = openat(directory, name, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | flags);
	if (file->fd < 0 && errno != EACCES && errno != EPERM)
		return -errno;
	if (file->fd < 0 ?
		    fstatat(directory, name, &file->status, flags ? AT_SYMLINK_NOFOLLOW : 0) :
		    fstat(file->fd, &file->status))
		result = -errno;
	else
		result = S_ISREG(file->status.st_mode) ? 0 : NOT_REGULAR;
	if (result)
		open_file_close(file);
	else
		file->backing = file->fd < 0 ? BACKING_PLAIN : remembered_backing(file);
	return result;
}

/* Shortens *@path to what the kernel takes. Returns the directory that it then starts from. */
static int approach(const char **path)
{
	int directory = AT_FDCWD;
	const char *slash;

	while (strlen(*path) >= PATH_MAX && (slash = memrchr(*path + 1, '/', PATH_MAX - 1))) {
		char *leg = xstrndup(*path, slash - *path);
		int next = openat(directory, leg, O_PATH | O_DIRECTORY | O_CLOEXEC);

		free(leg);
		if (next < 0)
			break;
		if (directory != AT_FDCWD)
			close(directory);
		directory = next;
		*path = slash + strspn(slash, "/");
	}
	return directory;
}

/* Without a descriptor not even its size is known, so that is a failure. */
static int open_block_device(struct open_file *file, int directory, const char *name)
{
	uint64_t size;
	int result;

	file->fd = openat(directory, name, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (file->fd < 0)
		return -errno;
	if (ioctl(file->fd, BLKGETSIZE64, &size)) {
		result = -errno;
		open_file_close(file);
		return result;
	}
	file->status.st_size = (off_t)size;
	file->backing = BACKING_PLAIN;
	return 0;
}

static int open_path(struct open_file *file, const char *path, bool may_be_device)
{
	int directory, result = NOT_REGULAR;

	*file = (struct open_file){ .path = path, .fd = -1 };
	directory = approach(&path);
	if (fstatat(directory, path, &file->status, 0))
		result = -errno;
	else if (S_ISREG(file->status.st_mode))
		result = open_file_at(file, directory, path, 0);
	else if (S_ISBLK(file->status.st_mode) && may_be_device)
		result = open_block_device(file, directory, path);
	if (directory != AT_FDCWD)
		close(directory);
	return result;
}

int open_file_by_path(struct open_file *file, const char *path)
{
	return open_path(file, path, false);
}

int open_file_or_device(struct open_file *file, const char *path)
{
	return open_path(file, path, true);
}

void open_file_close(struct open_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
}

uint64_t page_bytes(void)
{
	return getpagesize();
}

uint64_t open_file_pages(const struct open_file *file)
{
	return pages_of_bytes(0, file->status.st_size).end;
}

struct page_range open_file_clip(const struct open_file *file, struct page_range range)
{
	uint64_t pages = open_file_pages(file);

	return (struct page_range){ min(range.first, pages), min(range.end, pages) };
}

struct page_range pages_of_bytes(uint64_t start, uint64_t end)
{
	uint64_t page = page_bytes();

	return (struct page_range){ start / page, end / page + (end % page != 0) };
}

/* Cuts @text in two. */
static bool parse_ends(char *text, uint64_t *start, uint64_t *end)
{
	char *second = strpbrk(text, "-+");
	bool is_length;

	if (!second || !strcmp(text, "-"))
		return false;
	is_length = *second == '+';
	*second++ = '\0';
	if (*text && !parse_size(text, 1, start))
		return false;
	if ((*second || is_length) && !parse_size(second, 1, end))
		return false;
	return !is_length || !__builtin_add_overflow(*start, *end, end);
}

bool parse_byte_range(const char *text, struct page_range *range)
{
	uint64_t start = 0, end = UINT64_MAX;
	char *copy = xstrdup(text);
	bool valid = parse_ends(copy, &start, &end) && start < end;

	free(copy);
	if (valid)
		*range = pages_of_bytes(start, end);
	return valid;
}

void pages_to_json(json_object *json, const char *name, uint64_t pages, bool known)
{
	char key[64];

	snprintf(key, sizeof(key), "%s_pages", name);
	json_add(json, key, known ? json_object_new_uint64(pages) : NULL);
	snprintf(key, sizeof(key), "%s_bytes", name);
	json_add(json, key, known ? json_object_new_uint64(pages * page_bytes()) : NULL);
}

json_object *json_of_file(const char *path, bool is_image)
{
	json_object *json = json_new();

	json_string(json, "path", path);
	if (is_image)
		json_bool(json, "image", true);
	return json;
}
