// SPDX-License-Identifier: BSD-3-Clause
/* Every format of --files-from. Whatever is read must also survive being saved and read again. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cold/interpreter.h"

/* Escaped, a longer path may outgrow a line. No such file can be opened. */
#define LONGEST_COMPARED 100000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Replaces the real one, so that no input makes the fuzzer open a file. */
void file_list_add_program(struct file_list *list, const char *path)
{
	file_list_add(list, path);
}

static void require(int condition)
{
	if (!condition)
		abort();
}

static FILE *new_file(void)
{
	FILE *file = fdopen(memfd_create("list", 0), "w");

	require(file != NULL);
	return file;
}

static int read_and_close(struct file_list *list, FILE *file)
{
	char path[32];
	int result;

	require(!fflush(file));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(file));
	result = file_list_read(list, path);
	fclose(file);
	return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct file_list list = { 0 }, kept = { 0 }, again = { 0 };
	FILE *file = new_file();

	fwrite(data, 1, size, file);
	read_and_close(&list, file);
	for (size_t i = 0; i < list.count; i++)
		if (strlen(list.paths[i]) < LONGEST_COMPARED)
			file_list_add(&kept, list.paths[i]);

	file = new_file();
	file_list_write(&kept, file);
	require(!read_and_close(&again, file) && again.count == kept.count);
	for (size_t i = 0; i < kept.count; i++)
		require(!strcmp(kept.paths[i], again.paths[i]));
	file_list_free(&list);
	file_list_free(&kept);
	file_list_free(&again);
	return 0;
}
