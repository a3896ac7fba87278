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
	sub	$24, %rsp
	.cfi_def_cfa_offset 32
	call	*%rsi
	add	$24, %rsp
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
	.size	relay, . - relay

	.section .note.GNU-stack, "", @progbits
