/* SPDX-License-Identifier: BSD-3-Clause */
/* Data that says where it belongs, for the stress_* programs. */
#ifndef TESTS_SECTORS_H
#define TESTS_SECTORS_H

#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "must.h"

#define SECTOR 512
#define PAGE 4096
#define MIB (1 << 20)
#define REPORT_SECONDS 2

static uint64_t file_key, random_state, checked_bytes;

static inline uint64_t mix(uint64_t value)
{
	value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
	return value ^ value >> 29;
}

static inline size_t random_below(size_t bound)
{
	return mix(mix(++random_state)) % bound;
}

/* Each name has its own content, so that another file's page is a wrong one too. */
static inline void choose_file(const char *name)
{
	path = name;
	for (file_key = 1; *name; name++)
		file_key = mix(file_key + *name);
}

static inline double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* For the summary of scripts/stress. */
static inline void report_work(const char *name, uint64_t amount)
{
	if (amount && getenv("STRESS_REPORT"))
		dprintf(STDOUT_FILENO, "add %s %lu\n", name, amount);
}

static inline void report_checked(void)
{
	report_work("checked_bytes", checked_bytes);
	checked_bytes = 0;
}

/* Takes SEED and SECONDS; returns when to stop. */
static inline double start_run(char **words)
{
	atexit(report_checked);
	random_state = mix(strtoull(words[0], NULL, 0) + 1);
	return now() + strtod(words[1], NULL);
}

/* Also reports now and then, since the machine may be cut off. */
static inline bool time_is_up(double end)
{
	static double next_report;
	double time = now();

	if (time >= next_report) {
		report_checked();
		next_report = time + REPORT_SECONDS;
	}
	return time >= end;
}

static inline uint64_t sector_value(size_t offset, uint64_t generation)
{
	return generation ? mix(mix(file_key + generation) + offset) : 0;
}

/* A sector's first word is its generation. Generation 0 is a hole. */
static inline void fill_sectors(void *data, size_t offset, size_t size, uint64_t generation)
{
	for (size_t done = 0; done < size; done += SECTOR) {
		uint64_t *words = (uint64_t *)((char *)data + done);
		uint64_t value = sector_value(offset + done, generation);

		words[0] = generation;
		for (size_t i = 1; i < SECTOR / sizeof(*words); i++)
			words[i] = value * i;
	}
}

/* Without a copy or a branch, which an emulator is slow at. */
static inline bool sector_is_right(const char *data, size_t offset, uint64_t generation)
{
	uint64_t value = sector_value(offset, generation), right = 0, word, difference;

	memcpy(&word, data, sizeof(word));
	difference = word ^ generation;
#pragma GCC unroll 64
	for (size_t i = sizeof(word); i < SECTOR; i += sizeof(word)) {
		memcpy(&word, data + i, sizeof(word));
		right += value;
		difference |= word ^ right;
	}
	return !difference;
}

/* Takes any range. With @or_hole, each byte may be zero instead. */
static inline void check_bytes(const char *data, size_t offset, size_t size, uint64_t generation,
			       bool or_hole, const char *how)
{
	uint64_t sector[SECTOR / sizeof(uint64_t)];

	for (size_t length; size; data += length, offset += length, size -= length) {
		const char *right = (char *)sector + offset % SECTOR;

		length = SECTOR - offset % SECTOR < size ? SECTOR - offset % SECTOR : size;
		checked_bytes += length;
		if (length == SECTOR && sector_is_right(data, offset, generation))
			continue;
		fill_sectors(sector, offset - offset % SECTOR, SECTOR, generation);
		if (!memcmp(data, right, length))
			continue;
		for (size_t i = 0; i < length; i++) {
			char byte = ((const volatile char *)data)[i];

			if (byte != right[i] && (byte || !or_hole))
				errx(1,
				     "%s: wrong byte at %zu by %s: %#x, not %#x of generation %lu",
				     path, offset + i, how, byte & 255, right[i] & 255, generation);
		}
	}
}

static inline char *map_file(int fd, size_t offset, size_t size, int protection)
{
	return MUST(mmap(NULL, size, protection, MAP_SHARED, fd, offset));
}

/* @size is at most MAX_WRITE. */
#define MAX_WRITE (256 << 10)
static inline void write_sectors(int fd, size_t offset, size_t size, uint64_t generation)
{
	static char buffer[MAX_WRITE] __attribute__((aligned(PAGE)));

	fill_sectors(buffer, offset, size, generation);
	if ((size_t)MUST(pwrite(fd, buffer, size, offset)) != size)
		errx(1, "%s: short write at %zu", path, offset);
}

static inline void store_sectors(int fd, size_t offset, size_t size, uint64_t generation)
{
	size_t skip = offset % PAGE;
	char *data = map_file(fd, offset - skip, size + skip, PROT_READ | PROT_WRITE);

	fill_sectors(data + skip, offset, size, generation);
	munmap(data, size + skip);
}

#endif
