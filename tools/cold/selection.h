/* SPDX-License-Identifier: BSD-3-Clause */
/* The command line that incore, evict and warm share: which files, and which part of them. */
#ifndef AMP_COLD_SELECTION_H
#define AMP_COLD_SELECTION_H

#include <getopt.h>

#include "cold/list.h"
#include "cold/walk.h"

/* clang-format off */
#define SELECTION_SHORT_OPTIONS ":f:r:LxJ"
#define SELECTION_LONG_OPTIONS					\
	{ "files-from", required_argument, NULL, 'f' },		\
	{ "range", required_argument, NULL, 'r' },		\
	{ "follow", no_argument, NULL, 'L' },			\
	{ "one-file-system", no_argument, NULL, 'x' },		\
	{ "json", no_argument, NULL, 'J' }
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

/* Takes a result of getopt_long() that is not the command's own. Returns an exit status. */
int selection_option(struct selection *selection, int option, char **argv,
		     const struct option *options);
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
