// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: stress_tenant ROLE SEED SECONDS FILE [PASSES]
 *
 * Uses FILE in a steady pattern that AMP can learn, and checks each byte. It stops
 * after SECONDS, but not before it has made PASSES. The roles:
 *
 *   loop    reads from start to end
 *   mapped  the same through a mapping
 *   scan    reads from a random place on, to the end
 *   hot     reads a few pages at random
 *   writer  writes FILE anew, reads it back and removes it
 *   jobs    a loop that keeps moving to a new cgroup in $JOBS_CGROUP, and removing the last
 */
#include <sys/stat.h>

#include "sectors.h"

#define STEP ((size_t)128 << 10)
#define HOT_SIZE ((size_t)4 * MIB)
#define HOT_STEP ((size_t)4 * PAGE)
#define HOT_READS 16
#define HOT_REST_US 100000
#define WRITTEN_SIZE ((size_t)24 * MIB)
/* More dirty pages than this could get a small cgroup OOM-killed. */
#define MOST_DIRTY ((size_t)4 * MIB)

static int fd;
static size_t file_size;
static double end;
static unsigned long passes_owed;

static bool goes_on(size_t offset)
{
	return offset % MIB || !time_is_up(end) || passes_owed;
}

static void read_checked(size_t offset, size_t size, uint64_t generation)
{
	static char buffer[STEP] __attribute__((aligned(PAGE)));

	if ((size_t)MUST(pread(fd, buffer, size, offset)) != size)
		errx(1, "%s: short read at %zu", path, offset);
	check_bytes(buffer, offset, size, generation, false, "read");
}

static void loop(void)
{
	for (size_t offset = 0; offset < file_size && goes_on(offset); offset += STEP)
		read_checked(offset, STEP, 1);
}

static void mapped(void)
{
	char *data = map_file(fd, 0, file_size, PROT_READ);

	for (size_t offset = 0; offset < file_size && goes_on(offset); offset += STEP)
		check_bytes(data + offset, offset, STEP, 1, false, "mapping");
	munmap(data, file_size);
}

static void scan(void)
{
	size_t offset = random_below(file_size / MIB) * MIB;

	for (; offset < file_size && goes_on(offset); offset += STEP)
		read_checked(offset, STEP, 1);
}

/* It rests, or its hits would take the CPU from those who miss. */
static void hot(void)
{
	size_t size = file_size < HOT_SIZE ? file_size : HOT_SIZE;

	for (int i = 0; i < HOT_READS; i++)
		read_checked(random_below(size / HOT_STEP) * HOT_STEP, HOT_STEP, 1);
	usleep(HOT_REST_US);
}

static void writer(void)
{
	uint64_t generation = 1 + random_below(UINT32_MAX);
	size_t size;

	fd = MUST(open(path, O_RDWR | O_CREAT | O_TRUNC, 0644));
	for (size = 0; size < WRITTEN_SIZE && goes_on(size); size += STEP) {
		if (size % MOST_DIRTY == 0)
			MUST(fdatasync(fd));
		write_sectors(fd, size, STEP, generation);
	}
	for (size_t offset = 0; offset < size; offset += STEP)
		read_checked(offset, STEP, generation);
	MUST(unlink(path));
	close(fd);
}

/* Two names take turns. The caller removes the one that is left. */
static void move_to_new_cgroup(void)
{
	static const char *const names[] = { "even", "odd" };
	static unsigned long moves;
	const char *place = getenv("JOBS_CGROUP"), *name = names[moves % 2];
	int parent, cgroup, members;

	if (!place)
		errx(2, "jobs needs JOBS_CGROUP");
	parent = MUST(open(place, O_DIRECTORY));
	MUST(mkdirat(parent, name, 0755));
	cgroup = MUST(openat(parent, name, O_DIRECTORY));
	members = MUST(openat(cgroup, "cgroup.procs", O_WRONLY));
	MUST(write(members, "0", 1));
	report_work("cgroups_made", 1);
	if (moves++) {
		MUST(unlinkat(parent, names[moves % 2], AT_REMOVEDIR));
		report_work("cgroups_removed", 1);
	}
	close(members);
	close(cgroup);
	close(parent);
}

static void jobs(void)
{
	size_t job_size = (size_t)MIB << random_below(5);

	for (size_t offset = 0; offset < file_size && goes_on(offset); offset += STEP) {
		if (offset % job_size == 0)
			move_to_new_cgroup();
		read_checked(offset, STEP, 1);
	}
}

static void (*find_role(const char *name))(void)
{
	static const struct {
		const char *name;
		void (*make_pass)(void);
	} roles[] = { { "loop", loop }, { "mapped", mapped }, { "scan", scan },
		      { "hot", hot },	{ "writer", writer }, { "jobs", jobs } };

	for (size_t i = 0; i < sizeof(roles) / sizeof(*roles); i++)
		if (!strcmp(name, roles[i].name))
			return roles[i].make_pass;
	errx(2, "unknown role %s", name);
}

int main(int argc, char **argv)
{
	void (*make_pass)(void);

	if (argc != 5 && argc != 6)
		errx(2, "usage: stress_tenant ROLE SEED SECONDS FILE [PASSES]");
	make_pass = find_role(argv[1]);
	end = start_run(argv + 2);
	choose_file(argv[4]);
	passes_owed = argc == 6 ? strtoul(argv[5], NULL, 0) : 0;
	if (make_pass != writer) {
		fd = MUST(open(path, O_RDONLY));
		file_size = MUST(lseek(fd, 0, SEEK_END));
		if (!file_size || file_size % MIB)
			errx(1, "%s: its size is not a whole number of MiB", path);
	}

	while (goes_on(0)) {
		make_pass();
		passes_owed -= passes_owed > 0;
	}
	return 0;
}
