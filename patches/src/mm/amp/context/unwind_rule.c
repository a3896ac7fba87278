// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Finds one instruction's rule in .eh_frame.
 *
 * Each function has a frame description entry (FDE), which points to a common
 * information entry (CIE). Both hold programs that say, instruction by
 * instruction, where the caller's registers are. We run them up to the wanted
 * instruction and follow only what finds the next frame: the canonical frame
 * address, bp and the return address.
 */

#include "../portable.h"
#include "unwind_cursor.h"

#define MAX_REMEMBERED		8
#define MAX_AUGMENTATION	8
/* Without an index every lookup reads the table from its start. */
#define MAX_UNINDEXED_SIZE	(16U << 20)

enum {
	CFA_NOP			= 0x00,
	CFA_SET_LOC		= 0x01,
	CFA_ADVANCE_LOC1	= 0x02,
	CFA_ADVANCE_LOC2	= 0x03,
	CFA_ADVANCE_LOC4	= 0x04,
	CFA_OFFSET_EXTENDED	= 0x05,
	CFA_RESTORE_EXTENDED	= 0x06,
	CFA_UNDEFINED		= 0x07,
	CFA_SAME_VALUE		= 0x08,
	CFA_REGISTER		= 0x09,
	CFA_REMEMBER_STATE	= 0x0a,
	CFA_RESTORE_STATE	= 0x0b,
	CFA_DEF_CFA		= 0x0c,
	CFA_DEF_CFA_REGISTER	= 0x0d,
	CFA_DEF_CFA_OFFSET	= 0x0e,
	CFA_DEF_CFA_EXPRESSION	= 0x0f,
	CFA_EXPRESSION		= 0x10,
	CFA_OFFSET_EXTENDED_SF	= 0x11,
	CFA_DEF_CFA_SF		= 0x12,
	CFA_DEF_CFA_OFFSET_SF	= 0x13,
	CFA_VAL_OFFSET		= 0x14,
	CFA_VAL_OFFSET_SF	= 0x15,
	CFA_VAL_EXPRESSION	= 0x16,
	CFA_NEGATE_RA_STATE	= 0x2d,
	CFA_GNU_ARGS_SIZE	= 0x2e,
	/* These three carry an operand in their low bits. */
	CFA_ADVANCE_LOC		= 0x40,
	CFA_OFFSET		= 0x80,
	CFA_RESTORE		= 0xc0,
	CFA_OPERAND		= 0x3f,

	OP_DEREF		= 0x06,
	OP_BREG0		= 0x70,
};

/* DWARF's numbers for the registers, and what a call pushes: 0 with a link register. */
struct abi {
	u8 sp, bp, pushed, link;
};

static const struct abi abis[AMP_MACHINE_OTHER] = {
	[AMP_MACHINE_X86_64] = { .sp = 7, .bp = 6, .pushed = 8 },
	[AMP_MACHINE_I386] = { .sp = 4, .bp = 5, .pushed = 4 },
	[AMP_MACHINE_ARM64] = { .sp = 31, .bp = 29, .link = 30 },
};

struct cie {
	u64 offset;
	u64 program, end;
	u64 code_factor, data_factor;
	u64 return_register;
	u8 encoding;
	bool augmented;
};

struct fde {
	u64 address, size;
	u64 program, end;
};

struct row {
	s32 cfa_offset;
	s32 bp_offset;
	s32 return_offset;
	u8 cfa;
	u8 bp;
	bool returns;		/* @return_offset holds */
};

struct search {
	struct amp_cursor cursor;
	const struct amp_elf *elf;
	const struct abi *abi;
	u64 wanted;
	struct cie cie;
	struct fde fde;

	u64 location;
	struct row row, initial, remembered[MAX_REMEMBERED];
	unsigned int depth;
};

static bool failed(const struct search *search)
{
	return search->cursor.image->error;
}

static void reject(struct search *search)
{
	amp_image_reject(search->cursor.image);
}

static u64 frames_end(const struct search *search)
{
	return (u64)search->elf->frames.offset + search->elf->frames.size;
}

/* Moves past the length of the entry at @offset, and returns the entry's end. */
static u64 open_entry(struct search *search, u64 offset)
{
	u64 end;

	search->cursor.offset = offset;
	end = offset + 4 + amp_cursor_fixed(&search->cursor, 4);
	if (offset < search->elf->frames.offset || end < offset || end > frames_end(search))
		reject(search);
	return end;
}

/* @letters holds the augmentation string after its "z", first letter lowest. */
static void read_augmentation(struct search *search, u64 letters)
{
	struct amp_cursor *cursor = &search->cursor;
	u64 size = amp_cursor_uleb(cursor);
	u64 end = cursor->offset + size;

	for (; letters; letters >>= 8) {
		u8 letter = letters;

		if (letter == 'R')
			search->cie.encoding = amp_cursor_fixed(cursor, 1);
		else if (letter == 'P')
			amp_cursor_pointer(cursor, amp_cursor_fixed(cursor, 1) & EH_PE_FORMAT);
		else if (letter == 'L')
			cursor->offset++;
		else if (letter != 'S')
			break;
	}
	cursor->offset = end;
}

static void read_cie(struct search *search, u64 offset)
{
	struct amp_cursor *cursor = &search->cursor;
	struct cie *cie = &search->cie;
	u64 id, version, letter, letters = 0;

	cie->offset = offset;
	cie->end = open_entry(search, offset);
	id = amp_cursor_fixed(cursor, 4);
	version = amp_cursor_fixed(cursor, 1);
	for (int i = 0; (letter = amp_cursor_fixed(cursor, 1)); i++) {
		if (i == MAX_AUGMENTATION) {
			reject(search);
			return;
		}
		letters |= letter << (8 * i);
	}
	cie->augmented = (u8)letters == 'z';
	if (id || (version != 1 && version != 3) || (letters && !cie->augmented))
		reject(search);

	cie->code_factor = amp_cursor_uleb(cursor);
	cie->data_factor = amp_cursor_sleb(cursor);
	cie->return_register = version == 1 ? amp_cursor_fixed(cursor, 1) : amp_cursor_uleb(cursor);
	cie->encoding = EH_PE_WORD;
	if (cie->augmented)
		read_augmentation(search, letters >> 8);
	cie->program = cursor->offset;
}

/* Whether the entry at @offset is the wanted address's FDE. Sets fde.end in any case. */
static bool read_fde(struct search *search, u64 offset)
{
	struct amp_cursor *cursor = &search->cursor;
	struct fde *fde = &search->fde;
	u64 distance, skip;

	fde->end = open_entry(search, offset);
	if (fde->end == cursor->offset) {
		/* An empty entry ends the table. */
		fde->end = frames_end(search);
		return false;
	}
	distance = amp_cursor_fixed(cursor, 4);
	if (!distance)
		return false;
	if (!search->cie.end || search->cie.offset != offset + 4 - distance)
		read_cie(search, offset + 4 - distance);

	cursor->offset = offset + 8;
	fde->address = amp_cursor_pointer(cursor, search->cie.encoding);
	fde->size = amp_cursor_pointer(cursor, search->cie.encoding & EH_PE_FORMAT);
	if (search->wanted < fde->address || search->wanted - fde->address >= fde->size)
		return false;
	skip = search->cie.augmented ? amp_cursor_uleb(cursor) : 0;
	fde->program = cursor->offset + skip;
	return !failed(search);
}

/* The index is a sorted table of pairs: a function's address, then its FDE's. */
static u64 index_address(const struct search *search, u32 pair, unsigned int column)
{
	u64 offset = search->elf->index_offset + 8ULL * pair + 4ULL * column;

	return search->elf->index_address + (s32)amp_image_fetch(search->cursor.image, offset, 4);
}

static bool find_fde_by_index(struct search *search)
{
	u32 low = 0, high = search->elf->index_count;

	while (high - low > 1) {
		u32 middle = low + (high - low) / 2;

		if (index_address(search, middle, 0) <= search->wanted)
			low = middle;
		else
			high = middle;
	}
	return read_fde(search, index_address(search, low, 1) - search->cursor.bias);
}

static bool find_fde_by_scan(struct search *search)
{
	const struct amp_elf_segment *frames = &search->elf->frames;
	u64 end = (u64)frames->offset + min_t(u32, frames->size, MAX_UNINDEXED_SIZE);

	for (u64 entry = frames->offset; entry < end && !failed(search); entry = search->fde.end) {
		if (read_fde(search, entry))
			return true;
	}
	return false;
}

static void set_cfa_register(struct search *search, u64 reg)
{
	if (reg == search->abi->sp)
		search->row.cfa = AMP_CFA_SP;
	else
		search->row.cfa = reg == search->abi->bp ? AMP_CFA_BP : AMP_CFA_END;
}

static void set_cfa_offset(struct search *search, u64 offset)
{
	search->row.cfa_offset = (s32)offset;
	if (search->row.cfa_offset != (s64)offset)
		reject(search);
}

static bool can_return(const struct search *search, enum amp_bp place, s64 offset)
{
	const struct abi *abi = search->abi;

	if (abi->pushed)
		return place == AMP_BP_AT_CFA && offset == -abi->pushed;
	if (place == AMP_BP_SAME)
		return search->cie.return_register == abi->link;
	return place == AMP_BP_AT_CFA && offset < 0 && offset == (s32)offset;
}

/* Notes where the caller's @reg is. The places of enum amp_bp serve for any register. */
static void set_place(struct search *search, u64 reg, enum amp_bp place, u64 offset)
{
	struct row *row = &search->row;

	if (reg == search->cie.return_register) {
		row->return_offset = (s32)offset;
		row->returns = can_return(search, place, (s64)offset);
	} else if (reg == search->abi->bp) {
		row->bp_offset = (s32)offset;
		row->bp = row->bp_offset == (s64)offset ? place : AMP_BP_LOST;
	}
}

static void restore_place(struct search *search, u64 reg)
{
	if (reg == search->cie.return_register) {
		search->row.returns = search->initial.returns;
		search->row.return_offset = search->initial.return_offset;
	} else {
		set_place(search, reg, search->initial.bp, search->initial.bp_offset);
	}
}

/*
 * Skips an expression, and tells whether it is bp + @offset, dereferenced if
 * @deref. Compilers write these two for a function that realigns its stack.
 */
static bool read_bp_expression(struct search *search, bool deref, u64 *offset)
{
	struct amp_cursor *cursor = &search->cursor;
	u64 size = amp_cursor_uleb(cursor);
	u64 end = cursor->offset + size;
	bool matches = size && amp_cursor_fixed(cursor, 1) == (u64)OP_BREG0 + search->abi->bp;

	*offset = matches ? amp_cursor_sleb(cursor) : 0;
	if (matches && deref)
		matches = amp_cursor_fixed(cursor, 1) == OP_DEREF;
	matches = matches && cursor->offset == end;
	cursor->offset = end;
	return matches;
}

static void run_register_instruction(struct search *search, u8 opcode, u64 reg)
{
	struct amp_cursor *cursor = &search->cursor;
	u64 offset, factor = search->cie.data_factor;

	switch (opcode) {
	case CFA_OFFSET:
	case CFA_OFFSET_EXTENDED:
		set_place(search, reg, AMP_BP_AT_CFA, amp_cursor_uleb(cursor) * factor);
		return;
	case CFA_OFFSET_EXTENDED_SF:
		set_place(search, reg, AMP_BP_AT_CFA, amp_cursor_sleb(cursor) * factor);
		return;
	case CFA_RESTORE:
	case CFA_RESTORE_EXTENDED:
		restore_place(search, reg);
		return;
	case CFA_SAME_VALUE:
		set_place(search, reg, AMP_BP_SAME, 0);
		return;
	case CFA_EXPRESSION:
		if (!read_bp_expression(search, false, &offset))
			break;
		set_place(search, reg, AMP_BP_AT_BP, offset);
		return;
	case CFA_VAL_EXPRESSION:
		read_bp_expression(search, false, &offset);
		break;
	case CFA_REGISTER:
	case CFA_VAL_OFFSET:
	case CFA_VAL_OFFSET_SF:
		amp_cursor_uleb(cursor);
		break;
	case CFA_UNDEFINED:
		break;
	default:
		reject(search);
	}
	set_place(search, reg, AMP_BP_LOST, 0);
}

static void run_cfa_instruction(struct search *search, u8 opcode)
{
	struct amp_cursor *cursor = &search->cursor;
	u64 offset;

	if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_CFA_SF || opcode == CFA_DEF_CFA_REGISTER)
		set_cfa_register(search, amp_cursor_uleb(cursor));

	if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_CFA_OFFSET) {
		set_cfa_offset(search, amp_cursor_uleb(cursor));
	} else if (opcode == CFA_DEF_CFA_SF || opcode == CFA_DEF_CFA_OFFSET_SF) {
		set_cfa_offset(search, amp_cursor_sleb(cursor) * search->cie.data_factor);
	} else if (opcode == CFA_DEF_CFA_EXPRESSION) {
		search->row.cfa = AMP_CFA_END;
		if (read_bp_expression(search, true, &offset)) {
			search->row.cfa = AMP_CFA_AT_BP;
			set_cfa_offset(search, offset);
		}
	}
}

static void run_instruction(struct search *search)
{
	struct amp_cursor *cursor = &search->cursor;
	u8 byte = amp_cursor_fixed(cursor, 1);
	u8 opcode = byte > CFA_OPERAND ? byte & ~CFA_OPERAND : byte;

	switch (opcode) {
	case CFA_NOP:
		break;
	case CFA_NEGATE_RA_STATE:
		/* Signed or not, a return address is stripped. */
		if (search->elf->machine != AMP_MACHINE_ARM64)
			reject(search);
		break;
	case CFA_GNU_ARGS_SIZE:
		amp_cursor_uleb(cursor);
		break;
	case CFA_SET_LOC:
		search->location = amp_cursor_pointer(cursor, search->cie.encoding);
		break;
	case CFA_ADVANCE_LOC:
		search->location += (byte & CFA_OPERAND) * search->cie.code_factor;
		break;
	case CFA_ADVANCE_LOC1 ... CFA_ADVANCE_LOC4:
		search->location += amp_cursor_fixed(cursor, 1U << (opcode - CFA_ADVANCE_LOC1)) *
				    search->cie.code_factor;
		break;
	case CFA_REMEMBER_STATE:
		if (search->depth < MAX_REMEMBERED)
			search->remembered[search->depth++] = search->row;
		else
			reject(search);
		break;
	case CFA_RESTORE_STATE:
		if (search->depth)
			search->row = search->remembered[--search->depth];
		else
			reject(search);
		break;
	case CFA_DEF_CFA ... CFA_DEF_CFA_EXPRESSION:
	case CFA_DEF_CFA_SF:
	case CFA_DEF_CFA_OFFSET_SF:
		run_cfa_instruction(search, opcode);
		break;
	case CFA_OFFSET:
	case CFA_RESTORE:
		run_register_instruction(search, opcode, byte & CFA_OPERAND);
		break;
	default:
		run_register_instruction(search, opcode, amp_cursor_uleb(cursor));
	}
}

static void run_program(struct search *search, u64 start, u64 end)
{
	search->cursor.offset = start;
	while (search->cursor.offset < end && search->location <= search->wanted && !failed(search))
		run_instruction(search);
}

static bool address_of(const struct amp_elf *elf, u32 offset, u64 *address)
{
	for (int i = 0; i < elf->segment_count; i++) {
		const struct amp_elf_segment *segment = &elf->segments[i];

		if (offset - segment->offset < segment->size) {
			*address = segment->address + (offset - segment->offset);
			return true;
		}
	}
	return false;
}

int amp_rule_find(struct amp_image *image, const struct amp_elf *elf, u32 offset,
		  struct amp_unwind_rule *rule)
{
	struct search search = {
		.cursor = { image, 0, elf->frames.address - elf->frames.offset, elf->word_size },
		.elf = elf,
		.row = { .cfa = AMP_CFA_END },
	};

	*rule = (struct amp_unwind_rule){ .function = offset, .cfa = AMP_CFA_NO_RULE };
	if (!elf->frames.size || !address_of(elf, offset, &search.wanted))
		return image->error;
	search.abi = &abis[elf->machine];
	if (!(elf->index_count ? find_fde_by_index(&search) : find_fde_by_scan(&search)))
		return image->error;

	search.location = search.fde.address;
	search.row.returns = can_return(&search, AMP_BP_SAME, 0);
	run_program(&search, search.cie.program, search.cie.end);
	search.initial = search.row;
	run_program(&search, search.fde.program, search.fde.end);
	if (image->error)
		return image->error;

	rule->function = offset - (search.wanted - search.fde.address);
	rule->cfa = search.row.returns ? search.row.cfa : AMP_CFA_END;
	rule->cfa_offset = search.row.cfa_offset;
	rule->bp = search.row.bp;
	rule->bp_offset = search.row.bp_offset;
	rule->return_offset = search.row.return_offset;
	return 0;
}
