// SPDX-License-Identifier: BSD-3-Clause
#include "lib/command.h"

#include <ctype.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/kernel_compat.h"
#include "lib/text.h"

#define MAX_COMPARED 32

static const char *command_name;

void command_set_name(const char *name)
{
	command_name = name;
}

static void __attribute__((format(printf, 2, 0)))
report(const char *ending, const char *format, va_list arguments)
{
	char *raw = xvasprintf(format, arguments), *visible = text_escape(raw, TEXT_TERMINAL);

	fprintf(stderr, "amp: %s%s\n", visible, ending);
	free(visible);
	free(raw);
}

int failure(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report("", format, arguments);
	va_end(arguments);
	return -1;
}

int usage_error(const char *format, ...)
{
	char *pointer = command_name ? xasprintf(" (see 'amp %s --help')", command_name) :
				       xstrdup(" (see 'amp --help')");
	va_list arguments;

	va_start(arguments, format);
	report(pointer, format, arguments);
	va_end(arguments);
	free(pointer);
	return EXIT_USAGE;
}

static bool same_letter(char one, char other)
{
	return tolower((unsigned char)one) == tolower((unsigned char)other);
}

/* Insertions, deletions, replacements and swaps of neighbours each cost 1. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, MAX_COMPARED), columns = strnlen(b, MAX_COMPARED);
	size_t cost[MAX_COMPARED + 1][MAX_COMPARED + 1] = { 0 };

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			size_t best;

			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			best = min(cost[i - 1][j], cost[i][j - 1]) + 1;
			best = min(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				best = min(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

const char *closest_name(const char *word, const char *const *names, size_t count)
{
	size_t length = strlen(word);
	size_t limit = length > 4 ? 2 : 1;
	size_t best = limit + 1;
	const char *closest = NULL;

	for (size_t i = 0; i < count; i++) {
		size_t distance = edit_distance(word, names[i]);

		if (length >= 3 && !strncasecmp(word, names[i], min(length, strlen(names[i]))))
			distance = min(distance, limit);
		if (distance < best) {
			best = distance;
			closest = names[i];
		}
	}
	return closest;
}

static int unknown_long_option(const char *given, const struct option *options)
{
	char *word = xstrndup(given, strcspn(given, "="));
	const char *name = word + strspn(word, "-");
	const char **names, *closest;
	size_t count = 0;

	while (options && options[count].name)
		count++;
	names = xcalloc(count, sizeof(*names));
	for (size_t i = 0; i < count; i++)
		names[i] = options[i].name;
	closest = closest_name(name, names, count);
	if (closest)
		usage_error("unknown option '%s'; did you mean '--%s'?", word, closest);
	else
		usage_error("unknown option '%s'", word);
	free(names);
	free(word);
	return EXIT_USAGE;
}

/*
 * getopt sets optopt both for "--flag=value" and for an unknown letter. Inside a
 * group of letters it has not moved on, and @given is then the argument before.
 */
static const struct option *flag_given_a_value(const char *given, const struct option *options)
{
	const char *name = given + strspn(given, "-");
	size_t length = strcspn(name, "=");

	for (; name != given && name[length] && options && options->name; options++)
		if (options->val == optopt && options->has_arg == no_argument &&
		    !strncmp(options->name, name, length))
			return options;
	return NULL;
}

int option_error(int result, char **argv, const struct option *options)
{
	const char *given = argv[optind - 1];
	const struct option *flag;

	if (result == ':')
		return usage_error("option '%s' needs a value", given);
	if (!optopt)
		return unknown_long_option(given, options);
	flag = flag_given_a_value(given, options);
	if (flag)
		return usage_error("option '--%s' takes no value", flag->name);
	return usage_error("unknown option '-%c'", optopt);
}
