// SPDX-License-Identifier: BSD-3-Clause
#include "cold/mappers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "cold/processes.h"
#include "lib/alloc.h"
#include "lib/string_pool.h"
#include "lib/text.h"

struct file_mapping {
	pid_t pid;
	dev_t device;
	uint64_t name_hash;
	struct page_range pages;
	size_t previous; /* with the same inode number: 1 + its index, or 0 */
};

/* "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH" */
static void add_mapping(struct mappers *mappers, pid_t pid, char *line)
{
	uint64_t start, end, offset, inode, *last;
	unsigned int major, minor;
	int path;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %x:%x %" SCNu64 "%n", &start,
		   &end, &offset, &major, &minor, &inode, &path) != 6 ||
	    !inode)
		return;
	last = map_insert(&mappers->last_by_inode, inode, NULL);
	*ARRAY_APPEND(mappers->mappings, mappers->count, mappers->capacity) = (struct file_mapping){
		.pid = pid,
		.device = makedev(major, minor),
		.name_hash = hash_text(basename(text_trim(line + path))),
		.pages = pages_of_bytes(offset, offset + (end - start)),
		.previous = *last,
	};
	*last = mappers->count;
}

static void add_process(pid_t pid, void *mappers)
{
	FILE *maps = process_file(pid, "maps");
	char *line = NULL;
	size_t size = 0;

	if (!maps)
		return;
	while (getline(&line, &size, maps) > 0)
		add_mapping(mappers, pid, line);
	free(line);
	fclose(maps);
}

/* On overlayfs and Btrfs, stat() and /proc name different devices: then the name decides. */
static bool maps_file(const struct file_mapping *mapping, const struct open_file *file)
{
	return mapping->device == file->status.st_dev ||
	       mapping->name_hash == hash_text(basename(file->path));
}

pid_t mappers_find(struct mappers *mappers, const struct open_file *file, struct page_range range)
{
	const uint64_t *last;
	pid_t found = 0;

	if (!mappers->taken)
		for_each_process(add_process, mappers);
	mappers->taken = true;

	last = map_find(&mappers->last_by_inode, file->status.st_ino);
	for (size_t next = last ? *last : 0; next && (!found || found == getpid());) {
		const struct file_mapping *mapping = &mappers->mappings[next - 1];

		if (mapping->pages.first < range.end && range.first < mapping->pages.end &&
		    maps_file(mapping, file))
			found = mapping->pid;
		next = mapping->previous;
	}
	return found;
}

void mappers_free(struct mappers *mappers)
{
	free(mappers->mappings);
	map_free(&mappers->last_by_inode);
	*mappers = (struct mappers){ 0 };
}
