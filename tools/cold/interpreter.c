// SPDX-License-Identifier: BSD-3-Clause
#include "cold/interpreter.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cold/file.h"
#include "lib/alloc.h"

/* A program, four levels of #! as the kernel allows, and the loader. */
#define MAX_CHAIN 6

static char *read_path_at(int fd, off_t offset, const char *terminators)
{
	char text[PATH_MAX] = "", *start;

	if (pread(fd, text, sizeof(text) - 1, offset) <= 0)
		return NULL;
	start = text + strspn(text, " \t");
	return xstrndup(start, strcspn(start, terminators));
}

static char *dynamic_loader(int fd)
{
	Elf *elf;
	GElf_Phdr header;
	char *path = NULL;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	for (int i = 0; elf && !path && gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_INTERP)
			path = read_path_at(fd, (off_t)header.p_offset, "");
	elf_end(elf);
	return path;
}

static char *interpreter_of(const char *path)
{
	struct open_file file;
	char magic[2], *interpreter = NULL;

	if (open_file_by_path(&file, path) || file.fd < 0)
		return NULL;
	/* No readahead: the caller may be about to ask what is cached. */
	posix_fadvise(file.fd, 0, 0, POSIX_FADV_RANDOM);
	if (file.backing != BACKING_NONE && pread(file.fd, magic, 2, 0) == 2)
		interpreter = memcmp(magic, "#!", 2) ? dynamic_loader(file.fd) :
						       read_path_at(file.fd, 2, " \t\n");
	open_file_close(&file);
	return interpreter;
}

void file_list_add_program(struct file_list *list, const char *path)
{
	char *program = xstrdup(path);

	for (int i = 0; program && i < MAX_CHAIN; i++) {
		char *interpreter = interpreter_of(program);

		file_list_add(list, program);
		free(program);
		program = interpreter;
	}
	free(program);
}
