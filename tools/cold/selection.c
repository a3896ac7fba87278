// SPDX-License-Identifier: BSD-3-Clause
#include "cold/selection.h"

#include <string.h>

#include "cold/list_formats.h"
#include "lib/command.h"

/* A useless list is a failure, but the other lists and paths are still seen to. */
int selection_take_list(void *target, const char *path)
{
	struct selection *selection = target;
	struct file_list list = { 0 };
	int result = file_list_read(&list, path);

	if (!result && !walk_finds_any(&list)) {
		failure("%s: %s", strcmp(path, "-") ? path : "standard input",
			list.count ? "none of the listed files can be used" :
				     "the list names no file");
		selection->has_useless_list = true;
	}
	selection->has_list = true;
	file_list_absorb(&selection->listed, &list);
	return result ? EXIT_FAILED : EXIT_OK;
}

int selection_take_range(void *range, const char *text)
{
	if (!parse_byte_range(text, range))
		return usage_error("'%s' is no range of bytes, such as 1M-4M or 1M+64K", text);
	return EXIT_OK;
}

int selection_operands(struct selection *selection, char **operands)
{
	if (!operands[0] && !selection->has_list)
		return usage_error("name a file or a directory, or use --files-from");
	selection->named = operands;
	return EXIT_OK;
}

void selection_visit(struct selection *selection, file_visitor *visit, void *data)
{
	struct walk *walk = &selection->walk;

	walk->visit = visit;
	walk->data = data;
	walk_list(walk, &selection->listed);
	for (char **path = selection->named; *path; path++)
		walk_named(walk, *path);
	selection->range = ALL_PAGES;
	walk_images(walk);
}

json_object *selection_total(const struct selection *selection, json_object *json, uint64_t files,
			     uint64_t unknown_files)
{
	json = json_child(json, "total");
	json_uint(json, "files", files);
	json_uint(json, "unknown_files", unknown_files);
	json_uint(json, "hidden_caches", selection->walk.layers.hidden);
	json_uint(json, "skipped_paths", selection->walk.skipped);
	json_uint(json, "failed_paths", selection->walk.failed);
	return json;
}

int selection_finish(struct selection *selection, int status)
{
	walk_free(&selection->walk);
	file_list_free(&selection->listed);
	return status == EXIT_OK && (selection->walk.failed || selection->has_useless_list) ?
		       EXIT_FAILED :
		       status;
}
