// SPDX-License-Identifier: BSD-3-Clause
/* The notes that Go's linker writes: its own in PT_NOTE and, with GNU_ID, one outside. */
	.section .note.go.buildid, "a", %note
	.balign	4
	.long	4, 2f - 1f, 4
	.ascii	"Go\0\0"
1:	.ascii	"an-action-of-the-link/an-action-of-main/the-content-of-main/the-content-of-all"
2:	.balign	4

#ifdef GNU_ID
	.section .note.unlisted, "", %note
	.balign	4
	.long	4, 20, 3
	.ascii	"GNU\0"
	.ascii	"twenty bytes of hash"
#endif

	.section .note.GNU-stack, "", %progbits
