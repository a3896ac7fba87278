/* SPDX-License-Identifier: BSD-3-Clause */
#ifndef TESTS_RUN_PATTERN_H
#define TESTS_RUN_PATTERN_H

#include <stdio.h>
#include <string.h>

struct pattern {
	const char *name;
	void (*run)(char **arguments);
	int fewest_arguments;
	const char *usage;
};

/* Runs the one that the first argument names, or lists them all. Returns the exit status. */
static inline int run_pattern(const struct pattern *patterns, int argc, char **argv)
{
	for (const struct pattern *pattern = patterns; pattern->name; pattern++) {
		if (argc - 2 >= pattern->fewest_arguments && !strcmp(argv[1], pattern->name)) {
			pattern->run(argv + 2);
			return 0;
		}
	}
	for (const struct pattern *pattern = patterns; pattern->name; pattern++)
		fprintf(stderr, "usage: %s %s %s\n", argv[0], pattern->name, pattern->usage);
	return 2;
}

#endif
