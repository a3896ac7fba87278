// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Finds an ELF file's segments, build ID and unwind tables. */

#include "../portable.h"
#include "unwind_cursor.h"

#ifdef __KERNEL__
#include <linux/elf.h>
#else
#include <elf.h>
#endif

#define ELF_MAGIC		0x464c457f
#define NOTE_OWNER_GNU		0x00554e47
#define NOTE_BUILD_ID		3
#define NOTE_OWNER_GO		0x00006f47
#define NOTE_GO_BUILD_ID	4
#define SEGMENT_EH_FRAME_HDR	0x6474e550
#define EH_FRAME_HDR_VERSION	1
#define INDEX_ENTRY_SIZE	8

#define MAX_PROGRAM_HEADERS	256
#define MAX_SECTIONS		256
#define MAX_NOTES		32
#define MAX_GO_ID_SIZE		256

struct parser {
	struct amp_image *image;
	struct amp_elf *elf;
	u64 go_id, go_id_size;
};

/* Fetches @member of the Elf32_@type or Elf64_@type at @base. */
#define FIELD(parser, base, type, member)						\
	fetch_field(parser, base,							\
		    offsetof(Elf32_##type, member), sizeof(((Elf32_##type *)0)->member),	\
		    offsetof(Elf64_##type, member), sizeof(((Elf64_##type *)0)->member))

static u64 fetch_field(const struct parser *parser, u64 base, size_t offset32, size_t size32,
		       size_t offset64, size_t size64)
{
	if (parser->elf->word_size == 4)
		return amp_image_fetch(parser->image, base + offset32, size32);
	return amp_image_fetch(parser->image, base + offset64, size64);
}

static struct amp_elf_segment make_segment(u64 address, u64 offset, u64 size)
{
	if (offset > U32_MAX)
		return (struct amp_elf_segment){};
	return (struct amp_elf_segment){ address, offset, min_t(u64, size, U32_MAX - offset) };
}

static struct amp_elf_segment read_segment(const struct parser *parser, u64 header)
{
	u64 address = FIELD(parser, header, Phdr, p_vaddr);
	u64 offset = FIELD(parser, header, Phdr, p_offset);

	return make_segment(address, offset, FIELD(parser, header, Phdr, p_filesz));
}

static void read_build_id(const struct parser *parser, u64 offset, u64 size)
{
	if (size > AMP_BUILD_ID_MAX)
		return;
	for (unsigned int i = 0; i < size; i++)
		parser->elf->build_id[i] = amp_image_fetch(parser->image, offset + i, 1);
	if (!parser->image->error)
		parser->elf->build_id_size = size;
}

/* Go's is text, and longer than ours. */
static void fold_go_id(const struct parser *parser)
{
	struct amp_elf *elf = parser->elf;

	for (unsigned int i = 0; i < parser->go_id_size; i++) {
		u8 *byte = &elf->build_id[i % AMP_BUILD_ID_MAX];

		*byte = *byte * 31 + amp_image_fetch(parser->image, parser->go_id + i, 1);
	}
	if (parser->image->error)
		return;
	elf->build_id_size = AMP_BUILD_ID_MAX;
	elf->id_is_gos = true;
}

static void read_notes(struct parser *parser, struct amp_elf_segment notes, u64 alignment)
{
	u64 padding = alignment == 8 ? 7 : 3;
	u64 note = notes.offset, end = note + notes.size;

	for (int i = 0; i < MAX_NOTES && note + sizeof(Elf32_Nhdr) <= end; i++) {
		u64 owner_size = FIELD(parser, note, Nhdr, n_namesz);
		u64 size = FIELD(parser, note, Nhdr, n_descsz);
		u64 owner = note + sizeof(Elf32_Nhdr);
		u64 contents = (owner + owner_size + padding) & ~padding;
		u64 type = FIELD(parser, note, Nhdr, n_type);

		if (type == NOTE_BUILD_ID && owner_size == 4 &&
		    amp_image_fetch(parser->image, owner, 4) == NOTE_OWNER_GNU) {
			read_build_id(parser, contents, size);
			return;
		}
		if (type == NOTE_GO_BUILD_ID && owner_size == 4 && size <= MAX_GO_ID_SIZE &&
		    amp_image_fetch(parser->image, owner, 4) == NOTE_OWNER_GO) {
			parser->go_id = contents;
			parser->go_id_size = size;
		}
		note = (contents + size + padding) & ~padding;
	}
}

/* Returns the place of .eh_frame_hdr, which is empty if there is none. */
static struct amp_elf_segment read_program_headers(struct parser *parser)
{
	u64 count = min_t(u64, FIELD(parser, 0, Ehdr, e_phnum), MAX_PROGRAM_HEADERS);
	u64 header = FIELD(parser, 0, Ehdr, e_phoff);
	u64 size = FIELD(parser, 0, Ehdr, e_phentsize);
	struct amp_elf_segment index = {};
	struct amp_elf *elf = parser->elf;

	for (; count && !parser->image->error; count--, header += size) {
		u64 type = FIELD(parser, header, Phdr, p_type);

		if (type == PT_LOAD && elf->segment_count < AMP_ELF_SEGMENTS)
			elf->segments[elf->segment_count++] = read_segment(parser, header);
		else if (type == PT_NOTE && !elf->build_id_size)
			read_notes(parser, read_segment(parser, header),
				   FIELD(parser, header, Phdr, p_align));
		else if (type == SEGMENT_EH_FRAME_HDR)
			index = read_segment(parser, header);
	}
	return index;
}

/* The loaded bytes from @address to the end of their segment. */
static struct amp_elf_segment rest_of_segment(const struct amp_elf *elf, u64 address)
{
	for (int i = 0; i < elf->segment_count; i++) {
		const struct amp_elf_segment *segment = &elf->segments[i];
		u64 skip = address - segment->address;

		if (skip < segment->size)
			return make_segment(address, segment->offset + skip, segment->size - skip);
	}
	return (struct amp_elf_segment){};
}

static void read_index(const struct parser *parser, const struct amp_elf_segment *index)
{
	struct amp_elf *elf = parser->elf;
	struct amp_cursor cursor = {
		parser->image, index->offset, index->address - index->offset, elf->word_size
	};
	u8 version = amp_cursor_fixed(&cursor, 1);
	u8 frames_encoding = amp_cursor_fixed(&cursor, 1);
	u8 count_encoding = amp_cursor_fixed(&cursor, 1);
	u8 table_encoding = amp_cursor_fixed(&cursor, 1);
	u64 count, end = (u64)index->offset + index->size;

	if (version != EH_FRAME_HDR_VERSION)
		return;
	elf->frames = rest_of_segment(elf, amp_cursor_pointer(&cursor, frames_encoding));

	/* Linkers write this encoding or no table. */
	if (table_encoding != (EH_PE_DATAREL | EH_PE_S32))
		return;
	count = amp_cursor_pointer(&cursor, count_encoding);
	if (cursor.offset > end || count > (end - cursor.offset) / INDEX_ENTRY_SIZE)
		return;
	elf->index_address = index->address;
	elf->index_offset = cursor.offset;
	elf->index_count = count;
}

static bool names_eh_frame(struct amp_image *image, u64 name)
{
	static const char wanted[] = ".eh_frame";

	for (size_t i = 0; i < sizeof(wanted); i++) {
		if (amp_image_fetch(image, name + i, 1) != (u8)wanted[i])
			return false;
	}
	return true;
}

/* A static link leaves .eh_frame_hdr out, so only the section table knows. */
static void find_frames_section(const struct parser *parser)
{
	u64 count = min_t(u64, FIELD(parser, 0, Ehdr, e_shnum), MAX_SECTIONS);
	u64 header = FIELD(parser, 0, Ehdr, e_shoff);
	u64 size = FIELD(parser, 0, Ehdr, e_shentsize);
	u64 names = header + size * FIELD(parser, 0, Ehdr, e_shstrndx);

	if (!count)
		return;
	names = FIELD(parser, names, Shdr, sh_offset);
	for (; count && !parser->image->error; count--, header += size) {
		struct amp_elf_segment *frames = &parser->elf->frames;

		if (!names_eh_frame(parser->image, names + FIELD(parser, header, Shdr, sh_name)))
			continue;
		*frames = rest_of_segment(parser->elf, FIELD(parser, header, Shdr, sh_addr));
		size = FIELD(parser, header, Shdr, sh_size);
		frames->size = min_t(u64, frames->size, size);
		return;
	}
}

/* A linker may have left the GNU note out of PT_NOTE. Older Go has only a note of its own. */
static void find_other_id(struct parser *parser)
{
	u64 count = min_t(u64, FIELD(parser, 0, Ehdr, e_shnum), MAX_SECTIONS);
	u64 header = FIELD(parser, 0, Ehdr, e_shoff);
	u64 size = FIELD(parser, 0, Ehdr, e_shentsize);
	struct amp_elf *elf = parser->elf;

	for (; count && !parser->image->error && !elf->build_id_size; count--, header += size) {
		struct amp_elf_segment notes;

		if (FIELD(parser, header, Shdr, sh_type) != SHT_NOTE)
			continue;
		notes = make_segment(0, FIELD(parser, header, Shdr, sh_offset),
				     FIELD(parser, header, Shdr, sh_size));
		read_notes(parser, notes, FIELD(parser, header, Shdr, sh_addralign));
	}
	if (!elf->build_id_size && parser->go_id_size)
		fold_go_id(parser);
}

static enum amp_machine machine_of(const struct parser *parser)
{
	switch (FIELD(parser, 0, Ehdr, e_machine)) {
	case EM_X86_64:
		return AMP_MACHINE_X86_64;
	case EM_386:
		return AMP_MACHINE_I386;
	case EM_AARCH64:
		return AMP_MACHINE_ARM64;
	default:
		return AMP_MACHINE_OTHER;
	}
}

static void find_frames(const struct parser *parser, const struct amp_elf_segment *index)
{
	if (index->size)
		read_index(parser, index);
	else
		find_frames_section(parser);
	if (parser->image->error)
		parser->elf->frames.size = 0;
}

int amp_elf_parse(struct amp_image *image, struct amp_elf *elf)
{
	struct parser parser = { .image = image, .elf = elf };
	struct amp_elf_segment index;

	memset(elf, 0, sizeof(*elf));
	if (amp_image_fetch(image, 0, 4) != ELF_MAGIC ||
	    amp_image_fetch(image, EI_DATA, 1) != ELFDATA2LSB) {
		amp_image_reject(image);
		return image->error;
	}
	elf->word_size = amp_image_fetch(image, EI_CLASS, 1) == ELFCLASS32 ? 4 : 8;
	elf->machine = machine_of(&parser);

	index = read_program_headers(&parser);
	if (elf->machine != AMP_MACHINE_OTHER)
		find_frames(&parser, &index);
	if (!elf->build_id_size)
		find_other_id(&parser);
	return image->error;
}
