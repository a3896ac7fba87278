/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The encoding of records, in the kernel's rings and in trace files alike.
 *
 *	u8	kind
 *	le16	mask of the fields that follow
 *	varint	nanoseconds since the stream's previous record
 *	varint	for each of those fields, its zigzag distance from the prediction
 *	bytes	the payload, if any
 *
 * A field is predicted to be as in the stream's previous record of the same
 * kind, except that an offset continues where that record ended, or starts at 0
 * in another file. A sequential read thus takes 5 or 6 bytes.
 */
#ifndef _MM_AMP_TRACE_RECORD_H
#define _MM_AMP_TRACE_RECORD_H

#include "../portable.h"
#include "trace_format.h"

#define AMP_VARINT_MAX		10
/* The longest record, without its payload. */
#define AMP_RECORD_MAX		(3 + AMP_VARINT_MAX * (1 + AMP_MAX_FIELDS))

struct amp_trace_record {
	u64 field[AMP_MAX_FIELDS];
};

/* What both ends of a stream remember. It starts as zeroes. */
struct amp_record_stream {
	u64 time;
	struct amp_trace_record last[AMP_RECORD_MAX_KINDS];
};

/*
 * Reading /proc/tracectl yields chunks: this header, then @size bytes of one
 * CPU's stream. A mark has no bytes, and says that every record up to @time has
 * been delivered, and how many events were @dropped so far.
 */
struct amp_chunk {
	u32 cpu;
	u32 size;
	u64 time;
	u64 dropped;
};

#define AMP_CHUNK_MARK		0xffffffffU

static inline u8 *amp_put_varint(u8 *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (u8)(value | 0x80);
	*out++ = (u8)value;
	return out;
}

/* The same, with eight bytes at once for the distance between two hashes. */
static __always_inline u8 *amp_put_long_varint(u8 *out, u64 value)
{
	if (value >> 56) {
		u64 bytes = (value & 0xfffffff) | (value & 0xfffffff0000000) << 4;

		bytes = (bytes & 0x00003fff00003fff) | (bytes & 0x0fffc0000fffc000) << 2;
		bytes += bytes & 0x3f803f803f803f80;
		put_unaligned_le64(bytes | 0x8080808080808080, out);
		out += 8;
		value >>= 56;
	}
	return amp_put_varint(out, value);
}

static inline const u8 *amp_get_varint(const u8 *in, u64 *value)
{
	u64 result = *in & 0x7f;

	for (unsigned int shift = 7; *in++ & 0x80 && shift < 64; shift += 7)
		result |= (u64)(*in & 0x7f) << shift;
	*value = result;
	return in;
}

static inline void amp_predict_offset(struct amp_trace_record *last, bool other_file)
{
	last->field[AMP_FIELD_OFFSET] =
		other_file ? 0 : last->field[AMP_FIELD_OFFSET] + last->field[AMP_FIELD_BYTES];
}

/*
 * Appends a record to @stream and returns its end; @out has room for
 * AMP_RECORD_MAX bytes. Only the first @count fields are looked at, at least up
 * to the offset: use one @count for each kind, and the others decode as 0.
 */
static __always_inline u8 *amp_record_encode(struct amp_record_stream *stream, u8 *out,
					     unsigned int kind, u64 time,
					     const u64 *field, unsigned int count)
{
	struct amp_trace_record *last = &stream->last[kind];
	u8 *end = amp_put_varint(out + 3, time - stream->time);
	unsigned int mask = 0;

	/* Or the compiler works out each field's address from the kind again. */
	OPTIMIZER_HIDE_VAR(last);
	stream->time = time;
	amp_predict_offset(last, field[AMP_FIELD_FILE] != last->field[AMP_FIELD_FILE]);
#pragma GCC unroll 16
	for (unsigned int i = 0; i < count; i++) {
		u64 distance = field[i] - last->field[i];

		if (!distance)
			continue;
		last->field[i] = field[i];
		mask |= 1U << i;
		distance = distance << 1 ^ -(distance >> 63);
		if (i == AMP_FIELD_FILE || i == AMP_FIELD_CONTEXT)
			end = amp_put_long_varint(end, distance);
		else
			end = amp_put_varint(end, distance);
	}
	out[0] = (u8)kind;
	out[1] = (u8)mask;
	out[2] = (u8)(mask >> 8);
	return end;
}

/*
 * Decodes a record into @stream->time and @stream->last[*@in], and returns its
 * end, or NULL for an impossible kind. AMP_RECORD_MAX bytes must be readable,
 * whatever they hold; the caller checks that the end lies within its data.
 */
static inline const u8 *amp_record_decode(struct amp_record_stream *stream, const u8 *in)
{
	unsigned int mask = get_unaligned_le16(in + 1);
	struct amp_trace_record *last;
	u64 value;

	if (*in >= AMP_RECORD_MAX_KINDS)
		return NULL;
	last = &stream->last[*in];
	in = amp_get_varint(in + 3, &value);
	stream->time += value;
	amp_predict_offset(last, mask & 1U << AMP_FIELD_FILE);
	for (; mask; mask &= mask - 1) {
		in = amp_get_varint(in, &value);
		last->field[__builtin_ctz(mask)] += value >> 1 ^ -(value & 1);
	}
	return in;
}

#endif /* _MM_AMP_TRACE_RECORD_H */
