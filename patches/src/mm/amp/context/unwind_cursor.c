// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Reads the little-endian numbers of ELF and DWARF from an image. */

#include "../portable.h"
#include "unwind_cursor.h"

static bool window_holds(const struct amp_image *image, u64 offset, unsigned int size)
{
	return offset >= image->start && offset - image->start + size <= image->length;
}

static u64 fetch_bytewise(struct amp_image *image, u64 offset, unsigned int size)
{
	u64 value = 0;

	for (unsigned int i = 0; i < size; i++, offset++) {
		if (!window_holds(image, offset, 1))
			image->error = image->move(image, offset);
		if (image->error)
			return 0;
		value |= (u64)image->window[offset - image->start] << (8 * i);
	}
	return value;
}

/* The number of @size bytes, at most 8, at @offset. */
u64 amp_image_fetch(struct amp_image *image, u64 offset, unsigned int size)
{
	if (offset > image->size || size > image->size - offset)
		amp_image_reject(image);
	if (!image->error && !image->budget)
		image->error = -E2BIG;
	if (image->error)
		return 0;
	image->budget--;

	if (size == 4 && window_holds(image, offset, size))
		return get_unaligned_le32(image->window + (offset - image->start));
	return fetch_bytewise(image, offset, size);
}

u64 amp_cursor_fixed(struct amp_cursor *cursor, unsigned int size)
{
	u64 value = amp_image_fetch(cursor->image, cursor->offset, size);

	cursor->offset += size;
	return value;
}

static u64 extend_sign(u64 value, unsigned int bits)
{
	u64 sign = 1ULL << (bits - 1);

	return (value ^ sign) - sign;
}

static u64 read_leb(struct amp_cursor *cursor, bool is_signed)
{
	u64 value = 0;

	for (unsigned int bits = 7; bits <= 70; bits += 7) {
		u64 byte = amp_cursor_fixed(cursor, 1);

		value |= (byte & 0x7f) << (bits - 7);
		if (!(byte & 0x80))
			return is_signed && bits < 64 ? extend_sign(value, bits) : value;
	}
	amp_image_reject(cursor->image);
	return 0;
}

u64 amp_cursor_uleb(struct amp_cursor *cursor)
{
	return read_leb(cursor, false);
}

u64 amp_cursor_sleb(struct amp_cursor *cursor)
{
	return read_leb(cursor, true);
}

u64 amp_cursor_pointer(struct amp_cursor *cursor, u8 encoding)
{
	u64 base = 0;

	if ((encoding & ~EH_PE_FORMAT) == EH_PE_PCREL)
		base = cursor->offset + cursor->bias;
	else if (encoding & ~EH_PE_FORMAT)
		amp_image_reject(cursor->image);

	switch (encoding & EH_PE_FORMAT) {
	case EH_PE_WORD:
		return base + amp_cursor_fixed(cursor, cursor->word_size);
	case EH_PE_ULEB:
		return base + amp_cursor_uleb(cursor);
	case EH_PE_SLEB:
		return base + amp_cursor_sleb(cursor);
	case EH_PE_U16:
		return base + amp_cursor_fixed(cursor, 2);
	case EH_PE_S16:
		return base + extend_sign(amp_cursor_fixed(cursor, 2), 16);
	case EH_PE_U32:
		return base + amp_cursor_fixed(cursor, 4);
	case EH_PE_S32:
		return base + extend_sign(amp_cursor_fixed(cursor, 4), 32);
	case EH_PE_U64:
	case EH_PE_S64:
		return base + amp_cursor_fixed(cursor, 8);
	default:
		amp_image_reject(cursor->image);
		return 0;
	}
}
