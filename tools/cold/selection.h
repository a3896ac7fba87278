/* SPDX-License-Identifier: BSD-3-Clause */
/* The command line that incore, evict and warm share: which files, and which part of them. */
#ifndef AMP_COLD_SELECTION_H
#define AMP_COLD_SELECTION_H

#include "cold/list.h"
#include "cold/walk.h"
#include "lib/options.h"

/* clang-format off */
#define SELECTION_RULES(selection)						\
	{ "files-from", 'f', .take = selection_take_list, .target = (selection) },	\
	{ "range", 'r', .take = selection_take_range, .target = &(selection)->range },	\
	{ "follow", 'L', .given = &(selection)->walk.follow_links },		\
	{ "one-file-system", 'x', .given = &(selection)->walk.one_file_system },	\
	{ "json", 'J', .given = &(selection)->json }
#define SELECTION_HELP								\
	"  -f, --files-from LIST  take files from LIST (- is standard input): lines,\n"	\
	"                         NUL-separated names, strace or opensnoop output, or\n"	\
	"                         the JSON of amp incore\n"			\
	"  -r, --range RANGE      only these bytes of each file: 1M-4M, 1M+64K, 1G-, -4K\n"	\
	"  -L, --follow           follow symbolic links within trees\n"			\
	"  -x, --one-file-system  do not enter other file systems\n"			\
	"  -J, --json             write JSON\n"
/* clang-format on */

struct selection {
	struct walk walk;
	struct page_range range;
	struct file_list listed;
	bool has_list, has_useless_list, json;
	char **named; /* ends in NULL */
};

#define SELECTION_INIT ((struct selection){ .range = ALL_PAGES })

/* For SELECTION_RULES(). */
int selection_take_list(void *target, const char *path);
int selection_take_range(void *range, const char *text);
/* Takes the operands. Returns an exit status. */
int selection_operands(struct selection *selection, char **operands);
/* Ends with the images, which count whole: @range then changes to ALL_PAGES. */
void selection_visit(struct selection *selection, file_visitor *visit, void *data);
/* Adds the member "total" with the counts of files and paths, and returns it. */
json_object *selection_total(const struct selection *selection, json_object *json, uint64_t files,
			     uint64_t unknown_files);
/* Frees it. Returns @status, or a failure where that is 0 and a path or list was of no use. */
int selection_finish(struct selection *selection, int status);

#endif
