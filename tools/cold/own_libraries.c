// SPDX-License-Identifier: BSD-3-Clause
#include "cold/own_libraries.h"

#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cold/file.h"
#include "lib/alloc.h"
#include "lib/kernel_compat.h"

/* A read-only segment, which holds nothing but its file's bytes. */
struct segment {
	dev_t device;
	ino_t inode;
	uintptr_t start, end;
};

static struct segment *segments;
static size_t count, capacity;

static int add_library(struct dl_phdr_info *library, size_t size, void *unused)
{
	struct stat file;

	(void)size;
	(void)unused;
	/* This very code runs on the C library, and would only read it back. */
	if (!strncmp(basename(library->dlpi_name), "libc.", 5) || stat(library->dlpi_name, &file))
		return 0;
	for (int i = 0; i < library->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &library->dlpi_phdr[i];
		uintptr_t start = library->dlpi_addr + header->p_vaddr;

		if (header->p_type == PT_LOAD && !(header->p_flags & PF_W))
			*ARRAY_APPEND(segments, count, capacity) =
				(struct segment){ file.st_dev, file.st_ino,
						  start - start % page_bytes(),
						  start + header->p_memsz };
	}
	return 0;
}

/* A library's destructor would read it back at the last moment. */
static void exit_without_destructors(int status, void *unused)
{
	(void)unused;
	fflush(NULL);
	_exit(status);
}

void release_own_library(const struct stat *file)
{
	static bool listed, released;

	if (!listed)
		dl_iterate_phdr(add_library, NULL);
	listed = true;
	for (size_t i = 0; i < count; i++) {
		const struct segment *segment = &segments[i];

		if (segment->inode != file->st_ino || segment->device != file->st_dev)
			continue;
		syscall(SYS_madvise, segment->start, segment->end - segment->start, MADV_DONTNEED);
		if (!released)
			on_exit(exit_without_destructors, NULL);
		released = true;
	}
}
