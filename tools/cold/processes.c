// SPDX-License-Identifier: BSD-3-Clause
#include "cold/processes.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/units.h"

/* Reused process numbers could otherwise lead a search for ancestors in a circle. */
#define MAX_GENERATIONS 4096

void for_each_process(void (*visit)(pid_t pid, void *data), void *data)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;
	uint64_t pid;

	if (!proc)
		return;
	while ((entry = readdir(proc)))
		if (parse_count(entry->d_name, &pid))
			visit((pid_t)pid, data);
	closedir(proc);
}

FILE *process_file(pid_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return fopen(path, "re");
}

/* "PID (NAME) STATE PARENT GROUP SESSION TTY TTY-GROUP FLAGS MINOR CHILD-MINOR MAJOR CHILD-MAJOR" */
static bool parse_status(const char *text, struct process_status *status)
{
	const char *name = strchr(text, '('), *rest = strrchr(text, ')');
	uint64_t own, reaped;

	if (!name || !rest ||
	    sscanf(rest, ") %*s %d %*s %*s %*s %*s %*s %*s %*s %" SCNu64 " %" SCNu64,
		   &status->parent, &own, &reaped) != 3)
		return false;
	snprintf(status->name, sizeof(status->name), "%.*s", (int)(rest - name - 1), name + 1);
	status->major_faults = own + reaped;
	return true;
}

bool process_read_status(pid_t pid, struct process_status *status)
{
	FILE *file = process_file(pid, "stat");
	char text[1024];

	if (!file)
		return false;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	return parse_status(text, status);
}

bool read_keyed_number(FILE *file, const char *key, uint64_t *number)
{
	bool found = false;
	char line[256];

	if (!file)
		return false;
	while (!found && fgets(line, sizeof(line), file))
		found = !strncmp(line, key, strlen(key));
	if (found)
		*number = strtoull(line + strlen(key), NULL, 10);
	fclose(file);
	return found;
}

bool process_read_disk_bytes(pid_t pid, uint64_t *bytes)
{
	return read_keyed_number(process_file(pid, "io"), "read_bytes:", bytes);
}

bool process_descends_from(pid_t pid, pid_t ancestor)
{
	struct process_status status;

	for (int i = 0; i < MAX_GENERATIONS && pid > 0 && process_read_status(pid, &status); i++) {
		if (status.parent == ancestor)
			return true;
		pid = status.parent;
	}
	return false;
}
