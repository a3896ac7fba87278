// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: stress_model SEED SECONDS FILE
 *
 * Changes FILE in every way at random, and compares each read with a model.
 */
#include "sectors.h"

#define FILE_LIMIT ((size_t)6 * MIB)

static uint32_t generations[FILE_LIMIT / SECTOR], generation;
static size_t file_size;
static int cached, direct;
static char buffer[MAX_WRITE] __attribute__((aligned(PAGE)));

static void note(size_t offset, size_t size, uint32_t value)
{
	for (size_t sector = offset / SECTOR; sector < (offset + size) / SECTOR; sector++)
		generations[sector] = value;
	if (value && offset + size > file_size)
		file_size = offset + size;
}

static size_t within_file(size_t offset, size_t size)
{
	if (offset >= file_size)
		return 0;
	return size < file_size - offset ? size : file_size - offset;
}

static void compare(const char *data, size_t offset, size_t size, const char *how)
{
	for (size_t done = 0; done < size; done += SECTOR)
		check_bytes(data + done, offset + done, SECTOR,
			    generations[(offset + done) / SECTOR], false, how);
}

static void read_from(int fd, size_t offset, size_t size, const char *how)
{
	size_t length = MUST(pread(fd, buffer, size, offset));

	if (length != within_file(offset, size))
		errx(1, "%s: %s gave %zu bytes at %zu of %zu", path, how, length, offset,
		     file_size);
	compare(buffer, offset, length, how);
}

static void read_cached(size_t offset, size_t size)
{
	read_from(cached, offset, size, "read");
}

static void read_direct(size_t offset, size_t size)
{
	read_from(direct, offset, size, "direct read");
}

static void read_mapped(size_t offset, size_t size)
{
	char *data = map_file(cached, 0, FILE_LIMIT, PROT_READ);

	compare(data + offset, offset, within_file(offset, size), "mapping");
	munmap(data, FILE_LIMIT);
}

static void read_all(void)
{
	for (size_t offset = 0; offset < file_size; offset += MAX_WRITE)
		read_cached(offset, MAX_WRITE);
}

static void write_cached(size_t offset, size_t size)
{
	write_sectors(cached, offset, size, ++generation);
	note(offset, size, generation);
}

static void write_direct(size_t offset, size_t size)
{
	write_sectors(direct, offset, size, ++generation);
	note(offset, size, generation);
}

static void write_mapped(size_t offset, size_t size)
{
	size = within_file(offset, size);
	if (size) {
		store_sectors(cached, offset, size, ++generation);
		note(offset, size, generation);
	}
}

/* A private copy must survive whatever happens to the page that it came from. */
static void write_private(size_t offset, size_t size)
{
	char *data = MUST(mmap(NULL, FILE_LIMIT, PROT_READ | PROT_WRITE, MAP_PRIVATE, cached, 0));

	size = within_file(offset, size);
	fill_sectors(data + offset, offset, size, ++generation);
	compare(data + offset + size, offset + size, within_file(offset + size, MIB), "mapping");
	check_bytes(data + offset, offset, size, generation, false, "private mapping");
	munmap(data, FILE_LIMIT);
}

static void punch_hole(size_t offset, size_t size)
{
	MUST(fallocate(cached, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size));
	note(offset, size, 0);
}

static void resize(size_t offset, size_t size)
{
	/* Mostly near the limit, or there would be little to check. */
	file_size = random_below(4) ? FILE_LIMIT - size : offset;
	MUST(ftruncate(cached, file_size));
	note(file_size, FILE_LIMIT - file_size, 0);
}

static void start_writeback(size_t offset, size_t size)
{
	MUST(sync_file_range(cached, offset, 8 * size, SYNC_FILE_RANGE_WRITE));
}

static void advise(size_t offset, size_t size)
{
	posix_fadvise(cached, offset, 4 * size,
		      random_below(2) ? POSIX_FADV_DONTNEED : POSIX_FADV_WILLNEED);
}

static void (*const operations[])(size_t offset, size_t size) = {
	read_cached,   read_cached,  read_cached,  read_direct,	    read_mapped,  read_mapped,
	write_cached,  write_cached, write_cached, write_direct,    write_mapped, write_mapped,
	write_private, punch_hole,   resize,	   start_writeback, advise,
};

int main(int argc, char **argv)
{
	double end;

	if (argc != 4)
		errx(2, "usage: stress_model SEED SECONDS FILE");
	end = start_run(argv + 1);
	choose_file(argv[3]);
	cached = MUST(open(path, O_RDWR | O_CREAT | O_TRUNC, 0644));
	direct = MUST(open(path, O_RDWR | O_DIRECT));

	while (!time_is_up(end)) {
		size_t size = (1 + random_below(MAX_WRITE / SECTOR >> random_below(7))) * SECTOR;
		size_t offset = random_below((FILE_LIMIT - size) / SECTOR) * SECTOR;

		operations[random_below(sizeof(operations) / sizeof(*operations))](offset, size);
	}

	read_all();
	MUST(fsync(cached));
	posix_fadvise(cached, 0, 0, POSIX_FADV_DONTNEED);
	read_all();
	return 0;
}
