/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Reads the little-endian numbers of ELF and DWARF from an image. */
#ifndef _MM_AMP_UNWIND_CURSOR_H
#define _MM_AMP_UNWIND_CURSOR_H

#include "unwind.h"

/* Pointer encodings: a format, plus what the value is relative to. */
enum {
	EH_PE_WORD	= 0x00,
	EH_PE_ULEB	= 0x01,
	EH_PE_U16	= 0x02,
	EH_PE_U32	= 0x03,
	EH_PE_U64	= 0x04,
	EH_PE_SLEB	= 0x09,
	EH_PE_S16	= 0x0a,
	EH_PE_S32	= 0x0b,
	EH_PE_S64	= 0x0c,
	EH_PE_FORMAT	= 0x0f,
	EH_PE_PCREL	= 0x10,
	EH_PE_DATAREL	= 0x30,
};

struct amp_cursor {
	struct amp_image *image;
	u64 offset;
	u64 bias;		/* address minus file offset */
	u8 word_size;
};

static inline void amp_image_reject(struct amp_image *image)
{
	if (!image->error)
		image->error = -ENOEXEC;
}

u64 amp_image_fetch(struct amp_image *image, u64 offset, unsigned int size);

u64 amp_cursor_fixed(struct amp_cursor *cursor, unsigned int size);
u64 amp_cursor_uleb(struct amp_cursor *cursor);
/* Negative numbers come as two's complement, so that sums wrap and never overflow. */
u64 amp_cursor_sleb(struct amp_cursor *cursor);
u64 amp_cursor_pointer(struct amp_cursor *cursor, u8 encoding);

#endif /* _MM_AMP_UNWIND_CURSOR_H */
