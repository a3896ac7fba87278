/* SPDX-License-Identifier: BSD-3-Clause */
/* The files that the kernel opens by itself to start a program, unseen by strace. */
#ifndef AMP_COLD_INTERPRETER_H
#define AMP_COLD_INTERPRETER_H

#include "cold/list.h"

/* Adds @path, the interpreter on its #! line, and the dynamic loader. */
void file_list_add_program(struct file_list *list, const char *path);

#endif
