// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: preempted_reader SECONDS FILE
 *
 * A real-time thread keeps preempting a reader of cached pages. Whenever it finds the reader
 * inside the module, it holds their CPU while auto is reloaded on another. Prints the number of
 * those reloads.
 */
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "access.h"
#include "must.h"
#include "processors.h"

#define READERS_TURN_US 200
/* A reload that waits for the reader, as it should, must be able to end. */
#define LONGEST_HOLD_NS (NS_PER_SECOND / 5)

static atomic_int reader;
static atomic_long reloads;
static sem_t reader_is_held;

static void *keep_reading(void *unused)
{
	struct file file = open_file(path, POSIX_FADV_NORMAL);

	move_to_cpu(1);
	reader = gettid();
	for (;;)
		read_block(file, 0, 1);
	return unused;
}

static void reload(void)
{
	int control = MUST(open("/proc/amp_partitions", O_WRONLY));

	MUST(write(control, "auto\n", strlen("auto\n")));
	close(control);
}

static void *keep_reloading(void *unused)
{
	move_to_cpu(0);
	for (;; reloads++) {
		MUST(sem_wait(&reader_is_held));
		reload();
	}
	return unused;
}

static bool is_in_module(int stack)
{
	char frames[PAGE];

	frames[MUST(pread(stack, frames, sizeof(frames) - 1, 0))] = 0;
	return strstr(frames, "[amp]");
}

static void hold_for_a_reload(void)
{
	long before = reloads, end = now_ns() + LONGEST_HOLD_NS;

	MUST(sem_post(&reader_is_held));
	while (reloads == before && now_ns() < end)
		continue;
	while (reloads == before)
		usleep(READERS_TURN_US);
}

int main(int argc, char **argv)
{
	struct sched_param real_time = { 1 };
	char name[64];
	long end;
	int stack;

	if (argc != 3)
		errx(2, "takes SECONDS FILE");
	end = now_ns() + number(argv[1]) * NS_PER_SECOND;
	path = argv[2];
	reload();
	MUST(sem_init(&reader_is_held, 0, 0));
	start_thread(keep_reloading, NULL);
	start_thread(keep_reading, NULL);
	while (!reader)
		usleep(READERS_TURN_US);
	snprintf(name, sizeof(name), "/proc/self/task/%d/stack", reader);
	stack = MUST(open(name, O_RDONLY));

	move_to_cpu(1);
	MUST(sched_setscheduler(0, SCHED_FIFO, &real_time));
	while (now_ns() < end) {
		usleep(READERS_TURN_US);
		if (is_in_module(stack))
			hold_for_a_reload();
	}
	printf("%ld\n", reloads);
	return 0;
}
