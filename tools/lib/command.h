/* SPDX-License-Identifier: BSD-3-Clause */
/* What every subcommand shares: its table entry, exit codes and messages. */
#ifndef AMP_COMMAND_H
#define AMP_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#define AMP_VERSION "1.0.0"

enum exit_status { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

struct command {
	const char *name;
	const char *summary; /* one line, for the list of tools */
	const char *help; /* usage, options and an example */
	void (*more_help)(void); /* optional: prints the rest, where that comes from a table */
	int (*run)(int argc, char **argv); /* argv[0] is the name */
	/* Optional, where another program may follow without "--": the place of its name. */
	int (*find_program)(int argc, char **argv);
};

/* The linker gathers these into the table that main() searches. */
#define REGISTER_COMMAND(definition)                   \
	static const struct command *const table_entry \
		__attribute__((used, section("amp_commands"))) = &(definition)

/* Each prints one line, "amp: ...", with control characters made visible. */
#define warning(...) ((void)failure(__VA_ARGS__))
/* Returns -1, so that a failing function can end in "return failure(...)". */
int failure(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Points to the command's --help. Returns EXIT_USAGE. */
int usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/*
 * The usage error for a @result of '?' or ':' from getopt_long(), whose short
 * options must start with ':' (or "+:"). Suggests a similar long option.
 */
struct option;
int option_error(int result, char **argv, const struct option *options);

/* The one of @names that @word most likely misspells, or NULL. */
const char *closest_name(const char *word, const char *const *names, size_t count);

/* Names the running command in usage errors. */
void command_set_name(const char *name);

#endif
