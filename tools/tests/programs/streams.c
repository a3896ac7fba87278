// SPDX-License-Identifier: BSD-3-Clause
/*
 * Usage: streams SEED KIND,FILE,KIB,RECORD_KIB...
 *
 * Interleaves streams of accesses, each with a call stack of its own, so that they end together.
 * A stream moves KIB in records of RECORD_KIB, and its KIND says where:
 *
 *   loop       through the file, round and round; a scan is a loop that stops after one pass
 *   uniform    anywhere in the file
 *   skewed     by Zipf's law; a file's popular records are the same whatever the seed
 *   drifting   in a quarter of the file that moves along
 *   temporary  writes KIB to a new file, reads it back and deletes it
 *   starting   runs FILE, a program, in place of each record
 *
 * The first four go through a mapping if KIND begins with "mapped-".
 */
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "access.h"

#define MOST_STREAMS 4
#define MAPPED "mapped-"
/* The streams take this many turns each. */
#define TURNS 256

struct stream {
	const struct kind *kind;
	const char *path;
	struct file file;
	const char *map;
	struct popularity popularity;
	long record, blocks, step, steps;
};

struct kind {
	const char *name;
	void (*start)(struct stream *stream);
	void (*step)(const struct stream *stream);
};

static void start_reading(struct stream *stream)
{
	stream->file = open_file(stream->path, POSIX_FADV_NORMAL);
	stream->blocks = stream->file.size / stream->record;
	if (!stream->blocks)
		errx(1, "%s is smaller than a record", stream->path);
}

static void start_skewed(struct stream *stream)
{
	start_reading(stream);
	random_state = stream->blocks;
	stream->popularity = rank_blocks(stream->blocks);
}

static void start_temporary(struct stream *stream)
{
	stream->file.fd = create_file(stream->path);
	stream->blocks = stream->steps;
	stream->steps *= 2;
}

static void start_nothing(struct stream *stream)
{
	stream->file.fd = -1;
}

INLINE void use_record(const struct stream *stream, long index)
{
	if (stream->map)
		load_pages(stream->map + index * stream->record, stream->record);
	else
		read_block(stream->file, index, stream->record);
}

STREAM void loop(const struct stream *stream)
{
	use_record(stream, stream->step % stream->blocks);
}

STREAM void uniform(const struct stream *stream)
{
	use_record(stream, random_below(stream->blocks));
}

STREAM void skewed(const struct stream *stream)
{
	use_record(stream, popular_block(&stream->popularity));
}

STREAM void drifting(const struct stream *stream)
{
	use_record(stream, drifting_block(stream->blocks, stream->step, stream->steps));
}

STREAM void temporary(const struct stream *stream)
{
	if (stream->step < stream->blocks)
		append(stream->file.fd, stream->record);
	else
		read_block(stream->file, stream->step - stream->blocks, stream->record);
	if (stream->step == stream->steps - 1 && unlink(stream->path))
		err(1, "%s", stream->path);
}

STREAM void starting(const struct stream *stream)
{
	char *arguments[] = { (char *)stream->path, NULL };
	int status;
	pid_t child;

	if (posix_spawnp(&child, stream->path, NULL, NULL, arguments, environ) ||
	    waitpid(child, &status, 0) < 0 || status)
		errx(1, "%s does not run", stream->path);
}

static const struct kind *kind_called(const char *name)
{
	static const struct kind kinds[] = {
		{ "loop", start_reading, loop },
		{ "uniform", start_reading, uniform },
		{ "skewed", start_skewed, skewed },
		{ "drifting", start_reading, drifting },
		{ "temporary", start_temporary, temporary },
		{ "starting", start_nothing, starting },
		{ 0 },
	};

	for (const struct kind *kind = kinds; kind->name; kind++)
		if (!strcmp(name, kind->name))
			return kind;
	errx(2, "no kind of stream is called '%s'", name);
}

static char *next_field(char **rest)
{
	if (!*rest)
		errx(2, "a stream is KIND,FILE,KIB,RECORD_KIB");
	return strsep(rest, ",");
}

static void start_stream(struct stream *stream, char *fields)
{
	bool mapped = !strncmp(fields, MAPPED, strlen(MAPPED));
	long kib, record_kib;

	if (mapped)
		fields += strlen(MAPPED);
	stream->kind = kind_called(next_field(&fields));
	stream->path = next_field(&fields);
	kib = number(next_field(&fields));
	record_kib = number(next_field(&fields));
	if (record_kib > CHUNK / KIB || record_kib > kib)
		errx(2, "a record of %ld KiB is too large", record_kib);
	stream->record = record_kib * KIB;
	stream->steps = kib / record_kib;
	stream->kind->start(stream);
	if (mapped && !stream->file.size)
		errx(2, "a %s stream cannot be mapped", stream->kind->name);
	if (mapped)
		stream->map = map_whole(stream->file);
}

/* Each use is a return address, which tells the stacks of two streams of one kind apart. */
INLINE void take_turn(struct stream *stream, long turn)
{
	for (; stream->step < stream->steps * turn / TURNS; stream->step++)
		stream->kind->step(stream);
}

int main(int argc, char **argv)
{
	static struct stream streams[MOST_STREAMS];
	long seed;

	if (argc < 3 || argc - 2 > MOST_STREAMS)
		errx(2, "takes a seed, and 1 to %d of KIND,FILE,KIB,RECORD_KIB", MOST_STREAMS);
	seed = number(argv[1]);
	for (int i = 2; i < argc; i++)
		start_stream(&streams[i - 2], argv[i]);
	random_state = seed;
	for (long turn = 1; turn <= TURNS; turn++) {
		take_turn(&streams[0], turn);
		take_turn(&streams[1], turn);
		take_turn(&streams[2], turn);
		take_turn(&streams[3], turn);
	}
	return 0;
}
