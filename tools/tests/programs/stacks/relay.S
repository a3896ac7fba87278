// SPDX-License-Identifier: BSD-3-Clause
/*
 * A library with one function, relay(page, callback). FILLERS functions come before
 * it in the unwind tables, and its own entry has PADDING times 16 idle instructions.
 */
	.text
	.rept	FILLERS
	.cfi_startproc
	ret
	.cfi_endproc
	.endr

	.globl	relay
	.type	relay, @function
relay:
	.cfi_startproc
	.rept	PADDING
	.cfi_escape 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
	.endr
#ifdef __aarch64__
	str	x30, [sp, -32]!
	.cfi_def_cfa_offset 32
	.cfi_offset x30, -32
	blr	x1
	ldr	x30, [sp], 32
	.cfi_restore x30
	.cfi_def_cfa_offset 0
#else
	sub	$24, %rsp
	.cfi_def_cfa_offset 32
	call	*%rsi
	add	$24, %rsp
	.cfi_def_cfa_offset 8
#endif
	ret
	.cfi_endproc
	.size	relay, . - relay

	.section .note.GNU-stack, "", @progbits
