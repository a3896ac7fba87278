// SPDX-License-Identifier: BSD-3-Clause
/* Every format of --files-from. Whatever is read must also survive being saved and read again. */
#include <string.h>

#include "cold/interpreter.h"
#include "cold/list_formats.h"
#include "lib/alloc.h"
#include "tests/fuzz/input.h"

/* Escaped, a longer path may outgrow a line. No such file can be opened. */
#define LONGEST_COMPARED 100000

/* Replaces the real one, so that no input makes the fuzzer open a file. */
void file_list_add_program(struct file_list *list, const char *path)
{
	file_list_add(list, path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct file_list list = { 0 }, kept = { 0 }, again = { 0 };
	size_t length;
	char *saved;
	FILE *out;

	file_list_read(&list, input_path(data, size));
	for (size_t i = 0; i < list.count; i++)
		if (strlen(list.files[i]->path) < LONGEST_COMPARED)
			file_list_add(&kept, list.files[i]->path);

	out = xmemstream(&saved, &length);
	file_list_write(&kept, out);
	xmemstream_close(out);
	REQUIRE(!file_list_read(&again, input_path(saved, length)) && again.count == kept.count);
	for (size_t i = 0; i < kept.count; i++)
		REQUIRE(!strcmp(kept.files[i]->path, again.files[i]->path));
	free(saved);
	file_list_free(&list);
	file_list_free(&kept);
	file_list_free(&again);
	return 0;
}
