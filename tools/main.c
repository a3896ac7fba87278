// SPDX-License-Identifier: BSD-3-Clause
/* Finds the command, and does what is the same for all of them. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/command.h"

/* The linker marks both ends of the section that REGISTER_COMMAND() fills. */
extern const struct command *const table_start[] __asm__("__start_amp_commands")
	__attribute__((weak));
extern const struct command *const table_end[] __asm__("__stop_amp_commands") __attribute__((weak));

static size_t command_count(void)
{
	return table_end - table_start;
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < command_count(); i++)
		if (!strcmp(table_start[i]->name, name))
			return table_start[i];
	return NULL;
}

static int compare_names(const void *one, const void *other)
{
	return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static const char **sorted_names(void)
{
	const char **names = xcalloc(command_count(), sizeof(*names));

	for (size_t i = 0; i < command_count(); i++)
		names[i] = table_start[i]->name;
	qsort(names, command_count(), sizeof(*names), compare_names);
	return names;
}

static int list_commands(void)
{
	const char **names = sorted_names();

	puts("Usage: amp COMMAND [ARGUMENT...]\n"
	     "\n"
	     "Tools for AMP, a page cache that knows which code is reading.\n"
	     "\n"
	     "Commands:");
	for (size_t i = 0; i < command_count(); i++)
		printf("  %-9s %s\n", names[i], find_command(names[i])->summary);
	puts("\n"
	     "'amptrace' is 'amp trace', and 'amp -o ...' is 'amp policy -o ...'.\n"
	     "Every command takes --help and --version. The exit status is 0 for success,\n"
	     "1 for a failure and 2 for a wrong command line.\n"
	     "\n"
	     "Example:\n"
	     "  amp trace 16 trace1 -- sh -c 'grep -r one src; grep -r two src'\n"
	     "  amp genbps trace1.dat > trace1.bps\n"
	     "  amp -o trace1.policy trace1.dat trace1.bps\n"
	     "  amp load trace1.policy");
	free(names);
	return EXIT_OK;
}

static int print_version(void)
{
	puts("amp " AMP_VERSION);
	return EXIT_OK;
}

static int unknown_command(const char *word)
{
	const char **names = sorted_names();
	const char *closest = closest_name(word + strspn(word, "-"), names, command_count());

	free(names);
	if (closest)
		return usage_error("unknown command '%s'; did you mean '%s'?", word, closest);
	return usage_error("unknown %s '%s'", word[0] == '-' ? "option" : "command", word);
}

static bool asks_for_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-help") || !strcmp(word, "-h");
}

static int print_help(const struct command *command)
{
	fputs(command->help, stdout);
	if (command->more_help)
		command->more_help();
	return EXIT_OK;
}

/* Replaces argv[0] with the command's name. */
static int run_command(const char *name, int argc, char **argv)
{
	const struct command *command = find_command(name);
	int own;

	if (!command)
		return unknown_command(name);
	own = command->find_program ? command->find_program(argc, argv) : argc;
	for (int i = 1; i < own && strcmp(argv[i], "--") != 0; i++) {
		if (asks_for_help(argv[i]))
			return print_help(command);
		if (!strcmp(argv[i], "--version"))
			return print_version();
	}
	command_set_name(command->name);
	argv[0] = (char *)command->name;
	return command->run(argc, argv);
}

static int dispatch(int argc, char **argv)
{
	char *help[] = { NULL, "--help", NULL };

	if (argc && !strcmp(basename(argv[0]), "amptrace"))
		return run_command("trace", argc, argv);
	if (argc < 2)
		return list_commands();
	if (asks_for_help(argv[1]) || !strcmp(argv[1], "help"))
		return argc > 2 ? run_command(argv[2], 2, help) : list_commands();
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
		return print_version();
	if (!strncmp(argv[1], "-o", 2) || !strncmp(argv[1], "--output", 8))
		return run_command("policy", argc, argv);
	return run_command(argv[1], argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	int status;

	/* Tables need the widths of characters; numbers stay as scripts expect them. */
	setlocale(LC_CTYPE, "");
	status = dispatch(argc, argv);

	errno = 0;
	if (fflush(stdout) || ferror(stdout)) {
		failure("cannot write to standard output%s%s", errno ? ": " : "",
			errno ? strerror(errno) : "");
		return status > EXIT_OK ? status : EXIT_FAILED;
	}
	return status < 0 ? EXIT_FAILED : status;
}
