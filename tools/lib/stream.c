// SPDX-License-Identifier: BSD-3-Clause
#include "lib/stream.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "lib/alloc.h"
#include "lib/command.h"
#include "lib/kernel_compat.h"

#define PACKED_CHUNK (128 << 10)
#define MAGIC_BYTES 10
#define GZIP_ONLY (16 + MAX_WBITS)

struct window {
	unsigned char *bytes;
	size_t start, end;
};

struct stream {
	char *name;
	int fd;
	bool input_ended, failed;
	uint64_t size, position;
	struct window ahead; /* peeked at, and not yet read */

	/* Takes some of @packed. Returns how many bytes came out, or -1. NULL for a plain file. */
	ssize_t (*unpack)(struct stream *stream, void *buffer, size_t size);
	struct window packed;
	bool inside_frame;
	z_stream gzip;
	ZSTD_DCtx *zstd;
};

static size_t held(const struct window *window)
{
	return window->end - window->start;
}

static ssize_t read_stored(struct stream *stream, void *buffer, size_t size)
{
	ssize_t got;

	if (stream->input_ended)
		return 0;
	do {
		got = read(stream->fd, buffer, size);
	} while (got < 0 && errno == EINTR);
	if (got < 0)
		return failure("cannot read %s: %s", stream->name, strerror(errno));
	stream->input_ended = !got;
	stream->position += got;
	return got;
}

static ssize_t unpack_gzip(struct stream *stream, void *buffer, size_t size)
{
	struct window *packed = &stream->packed;
	z_stream *gzip = &stream->gzip;
	int result;

	if (!stream->inside_frame) {
		/* Like gzip itself, allow padding after a member. */
		while (held(packed) && !packed->bytes[packed->start])
			packed->start++;
		if (!held(packed))
			return 0;
		inflateReset(gzip);
	}
	gzip->next_in = packed->bytes + packed->start;
	gzip->avail_in = held(packed);
	gzip->next_out = buffer;
	gzip->avail_out = min_t(size_t, size, UINT_MAX);
	result = inflate(gzip, Z_NO_FLUSH);
	if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
		return failure("%s: damaged gzip data: %s", stream->name,
			       gzip->msg ? gzip->msg : zError(result));
	stream->inside_frame = result != Z_STREAM_END;
	packed->start = packed->end - gzip->avail_in;
	return gzip->next_out - (unsigned char *)buffer;
}

static ssize_t unpack_zstd(struct stream *stream, void *buffer, size_t size)
{
	ZSTD_inBuffer in = { stream->packed.bytes, stream->packed.end, stream->packed.start };
	ZSTD_outBuffer out = { buffer, size, 0 };
	size_t result;

	if (!stream->inside_frame && !held(&stream->packed))
		return 0;
	result = ZSTD_decompressStream(stream->zstd, &out, &in);
	if (ZSTD_isError(result))
		return failure("%s: damaged zstd data: %s", stream->name,
			       ZSTD_getErrorName(result));
	stream->inside_frame = result;
	stream->packed.start = in.pos;
	return (ssize_t)out.pos;
}

static ssize_t read_unpacked(struct stream *stream, void *buffer, size_t size)
{
	for (;;) {
		ssize_t got = stream->unpack(stream, buffer, size);

		if (got)
			return got;
		if (held(&stream->packed))
			continue;
		got = read_stored(stream, stream->packed.bytes, PACKED_CHUNK);
		if (!got && stream->inside_frame)
			return failure("%s: the compressed data is cut short", stream->name);
		if (got <= 0)
			return got;
		stream->packed.start = 0;
		stream->packed.end = got;
	}
}

static ssize_t read_fully(struct stream *stream, unsigned char *buffer, size_t size)
{
	size_t done = 0;

	while (done < size && !stream->failed) {
		ssize_t got = stream->unpack ? read_unpacked(stream, buffer + done, size - done) :
					       read_stored(stream, buffer + done, size - done);

		if (got <= 0) {
			stream->failed = got < 0;
			break;
		}
		done += got;
	}
	return stream->failed ? -1 : (ssize_t)done;
}

ssize_t stream_read(struct stream *stream, void *buffer, size_t size)
{
	size_t peeked = min(size, held(&stream->ahead));
	ssize_t rest;

	memcpy(buffer, stream->ahead.bytes + stream->ahead.start, peeked);
	stream->ahead.start += peeked;
	rest = read_fully(stream, (unsigned char *)buffer + peeked, size - peeked);
	return rest < 0 ? -1 : (ssize_t)peeked + rest;
}

ssize_t stream_peek(struct stream *stream, const void **bytes, size_t size)
{
	struct window *ahead = &stream->ahead;

	size = min_t(size_t, size, STREAM_MAX_PEEK);
	if (held(ahead) < size) {
		ssize_t got;

		memmove(ahead->bytes, ahead->bytes + ahead->start, held(ahead));
		ahead->end = held(ahead);
		ahead->start = 0;
		got = read_fully(stream, ahead->bytes + ahead->end, size - ahead->end);
		if (got < 0)
			return -1;
		ahead->end += got;
	}
	*bytes = ahead->bytes + ahead->start;
	return (ssize_t)min(size, held(ahead));
}

static const char *unsupported_packing(const unsigned char *magic)
{
	if (!memcmp(magic, "\3757zXZ", 6))
		return "xz";
	if (!memcmp(magic, "BZh", 3) && !memcmp(magic + 4, "1AY&SY", 6))
		return "bzip2";
	if (!memcmp(magic, "PK\3\4", 4))
		return "zip";
	return NULL;
}

static bool is_zstd(const unsigned char *magic)
{
	uint32_t word = get_unaligned_le32(magic);

	return word == ZSTD_MAGICNUMBER ||
	       (word & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static int choose_unpacker(struct stream *stream)
{
	unsigned char magic[MAGIC_BYTES] = { 0 };
	const void *start;
	ssize_t got = stream_peek(stream, &start, sizeof(magic));

	if (got < 0)
		return -1;
	memcpy(magic, start, got);
	if (unsupported_packing(magic))
		return failure("%s is packed with %s: unpack it first, or use gzip or zstd",
			       stream->name, unsupported_packing(magic));
	if (!memcmp(magic, "\x1f\x8b\x08", 3)) {
		if (inflateInit2(&stream->gzip, GZIP_ONLY) != Z_OK)
			out_of_memory();
		stream->unpack = unpack_gzip;
	} else if (is_zstd(magic)) {
		stream->zstd = allocated(ZSTD_createDCtx());
		/* Large traces are often packed with --long. */
		ZSTD_DCtx_setParameter(stream->zstd, ZSTD_d_windowLogMax,
				       ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
		stream->unpack = unpack_zstd;
	} else {
		return 0;
	}
	stream->packed.bytes = memcpy(xmalloc(PACKED_CHUNK), magic, got);
	stream->packed.end = got;
	stream->ahead.end = 0;
	return 0;
}

struct stream *stream_open(const char *path)
{
	bool standard = !strcmp(path, "-");
	int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			    open(path, O_RDONLY | O_CLOEXEC);
	const char *name = standard ? "standard input" : path;
	struct stream *stream;
	struct stat status;

	if (fd < 0) {
		failure("cannot open %s: %s", name, strerror(errno));
		return NULL;
	}
	stream = xcalloc(1, sizeof(*stream));
	stream->fd = fd;
	stream->name = xstrdup(name);
	stream->ahead.bytes = xmalloc(STREAM_MAX_PEEK);
	if (!fstat(fd, &status) && S_ISREG(status.st_mode))
		stream->size = status.st_size;
	if (choose_unpacker(stream)) {
		stream_close(stream);
		return NULL;
	}
	return stream;
}

void stream_close(struct stream *stream)
{
	if (!stream)
		return;
	if (stream->unpack == unpack_gzip)
		inflateEnd(&stream->gzip);
	ZSTD_freeDCtx(stream->zstd);
	close(stream->fd);
	free(stream->packed.bytes);
	free(stream->ahead.bytes);
	free(stream->name);
	free(stream);
}

const char *stream_name(const struct stream *stream)
{
	return stream->name;
}

bool stream_is_compressed(const struct stream *stream)
{
	return stream->unpack;
}

uint64_t stream_stored_size(const struct stream *stream)
{
	return stream->size;
}

uint64_t stream_stored_position(const struct stream *stream)
{
	return stream->position;
}
