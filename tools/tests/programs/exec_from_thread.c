// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: exec_from_thread PROGRAM
 *
 * Opens sub/inner through a copy of a descriptor, and "unused" as a path only.
 * Then a second thread executes PROGRAM while the first waits.
 */
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "tests/programs/must.h"

static void *execute(void *arguments)
{
	char **argv = arguments;

	MUST(execv(argv[0], argv));
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	int folder;

	path = "sub";
	folder = MUST(open(path, O_PATH));
	MUST(openat(MUST(fcntl(folder, F_DUPFD_CLOEXEC, 20)), "inner", O_RDONLY));
	MUST(open("unused", O_PATH));
	if (argc == 2 && !pthread_create(&thread, NULL, execute, argv + 1))
		pthread_join(thread, NULL);
	return 2;
}
