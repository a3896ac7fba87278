// SPDX-License-Identifier: BSD-3-Clause
/*
 * An event names a process that may be gone by the time it is read, so its
 * ancestry cannot always be looked up. Instead the command gets copies of all
 * mounts, in a namespace of its own, and the copies are watched: every event
 * on them is the command's, and no bystander is seen or slowed.
 *
 * A descendant that makes a further namespace (a sandbox) leaves those mounts.
 * For it, a second group watches the whole file systems and goes by ancestry.
 * That group takes handles, since opening a bystander's file would break its lease.
 */
#include <fcntl.h>
#include <mntent.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/fanotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cold/discovery.h"
#include "cold/processes.h"
#include "cold/walk.h"
#include "lib/command.h"
#include "lib/descriptor.h"
#include "lib/kernel_compat.h"

#define GROUP_FLAGS (FAN_CLASS_NOTIF | FAN_CLOEXEC | FAN_NONBLOCK | FAN_UNLIMITED_QUEUE)
#define EVENT_OPEN_FLAGS (O_RDONLY | O_NONBLOCK | O_LARGEFILE | O_CLOEXEC)
/* Each event of a batch holds a descriptor. */
#define BATCH_BYTES 4096

struct watch {
	struct discovery discovery;
	int mount_group, sandbox_group;
	struct map mount_by_fsid; /* a descriptor to open handles with */
	struct inode_set seen;
	uint64_t lost;
};

typedef void event_handler(struct watch *watch, const struct fanotify_event_metadata *event);

/* Closes @fd. */
static void add_file(struct watch *watch, int fd)
{
	struct stat status;
	char *path;

	if (!fstat(fd, &status) && S_ISREG(status.st_mode) && (path = path_of_descriptor(fd))) {
		if (inode_set_add(&watch->seen, &status))
			file_list_add(&watch->discovery.files, path);
		free(path);
	}
	close(fd);
}

static void take_mount_event(struct watch *watch, const struct fanotify_event_metadata *event)
{
	if (event->fd >= 0)
		add_file(watch, event->fd);
}

static void take_sandbox_event(struct watch *watch, const struct fanotify_event_metadata *event)
{
	struct fanotify_event_info_fid *info = (void *)((char *)event + event->metadata_len);
	const uint64_t *mount;
	int fd;

	if (event->event_len == event->metadata_len || !process_descends_from(event->pid, getpid()))
		return;
	mount = map_find(&watch->mount_by_fsid, get_unaligned_le64(&info->fsid));
	fd = mount ? open_by_handle_at((int)*mount, (void *)info->handle, O_PATH | O_CLOEXEC) : -1;
	if (fd >= 0)
		add_file(watch, fd);
}

/* Takes one batch. Returns whether there may be more. */
static bool read_events(struct watch *watch, int group, event_handler *take)
{
	char batch[BATCH_BYTES] __attribute__((aligned(8)));
	ssize_t size = read(group, batch, sizeof(batch));
	struct fanotify_event_metadata *event = (void *)batch;

	/* The kernel drops an event whose file it cannot open for us, and says why. */
	if (size < 0) {
		watch->lost += errno == EMFILE || errno == ENFILE || errno == ENOMEM;
		return errno != EAGAIN && errno != EBADF && errno != EINVAL;
	}
	for (; FAN_EVENT_OK(event, size); event = FAN_EVENT_NEXT(event, size)) {
		watch->lost += !!(event->mask & FAN_Q_OVERFLOW);
		take(watch, event);
	}
	return true;
}

static int collect(struct discovery *discovery)
{
	struct watch *watch = (struct watch *)discovery;

	read_events(watch, watch->sandbox_group, take_sandbox_event);
	read_events(watch, watch->mount_group, take_mount_event);
	return 0;
}

static int finish(struct discovery *discovery)
{
	struct watch *watch = (struct watch *)discovery;

	/* Somebody who joined the namespace could keep the queue filled. */
	fanotify_mark(watch->mount_group, FAN_MARK_FLUSH | FAN_MARK_MOUNT, 0, AT_FDCWD, "/");
	while (read_events(watch, watch->mount_group, take_mount_event))
		;
	if (watch->lost)
		warning("fanotify lost events, so the list of files may be incomplete");
	return 0;
}

/* Best effort: not every file system has handles. */
static void watch_sandboxes(struct watch *watch, const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct statfs filesystem;

	if (fd < 0)
		return;
	if (fstatfs(fd, &filesystem) ||
	    map_find(&watch->mount_by_fsid, get_unaligned_le64(&filesystem.f_fsid)) ||
	    fanotify_mark(watch->sandbox_group, FAN_MARK_ADD | FAN_MARK_FILESYSTEM, FAN_OPEN, fd,
			  NULL))
		close(fd);
	else
		*map_insert(&watch->mount_by_fsid, get_unaligned_le64(&filesystem.f_fsid), NULL) =
			fd;
}

static int watch_mount(struct watch *watch, const char *path)
{
	int fd = open(path, O_PATH | O_CLOEXEC);
	enum file_backing backing;

	if (fd < 0)
		return -1;
	backing = backing_of(fd);
	close(fd);
	if (backing == BACKING_NONE)
		return 0;
	watch_sandboxes(watch, path);
	return fanotify_mark(watch->mount_group, FAN_MARK_ADD | FAN_MARK_MOUNT, FAN_OPEN, AT_FDCWD,
			     path);
}

static int watch_mounts(struct watch *watch)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;

	if (!table)
		return failure("cannot read /proc/self/mounts: %s", strerror(errno));
	/* An event opens its file once more, which a device might mind. */
	while ((mount = getmntent(table)))
		if (strcmp(mount->mnt_type, "autofs") != 0 && strcmp(mount->mnt_dir, "/dev") != 0 &&
		    strcmp(mount->mnt_type, "devtmpfs") != 0)
			watch_mount(watch, mount->mnt_dir);
	endmntent(table);
	/* The table of a chroot may lack its root. */
	if (watch_mount(watch, "/"))
		return failure("cannot watch / with fanotify: %s", strerror(errno));
	return 0;
}

static int open_groups(struct watch *watch)
{
	struct epoll_event readable = { .events = EPOLLIN };

	watch->mount_group = fanotify_init(GROUP_FLAGS, EVENT_OPEN_FLAGS);
	if (watch->mount_group < 0 || unshare(CLONE_NEWNS))
		return -1;
	watch->discovery.fd = epoll_create1(EPOLL_CLOEXEC);
	watch->sandbox_group = fanotify_init(GROUP_FLAGS | FAN_REPORT_FID, EVENT_OPEN_FLAGS);
	if (watch->sandbox_group >= 0)
		epoll_ctl(watch->discovery.fd, EPOLL_CTL_ADD, watch->sandbox_group, &readable);
	return epoll_ctl(watch->discovery.fd, EPOLL_CTL_ADD, watch->mount_group, &readable);
}

struct discovery *fanotify_discovery(void)
{
	static struct watch watch = {
		.discovery = { .method = DISCOVERY_FANOTIFY, .collect = collect, .finish = finish },
	};

	if (open_groups(&watch)) {
		failure("cannot find the command's files with fanotify: %s; %spass a list with --files-from, such as the one from 'strace -f -o LIST COMMAND'",
			strerror(errno), errno == EPERM ? "run as root (CAP_SYS_ADMIN), or " : "");
		return NULL;
	}
	return watch_mounts(&watch) ? NULL : &watch.discovery;
}
