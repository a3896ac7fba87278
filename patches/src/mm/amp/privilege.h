/* SPDX-License-Identifier: GPL-2.0 */
/* Who may use AMP's /proc files. */
#ifndef _MM_AMP_PRIVILEGE_H
#define _MM_AMP_PRIVILEGE_H

#include <linux/capability.h>
#include <linux/user_namespace.h>

/*
 * Call it in open, read and write alike. The caller's own privilege stops a
 * descriptor that was inherited or passed on; the opener's stops a privileged
 * program that was handed one as its output. Root in a user namespace has
 * neither.
 */
static inline bool amp_privileged(const struct file *file)
{
	return file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN) && capable(CAP_SYS_ADMIN);
}

#endif /* _MM_AMP_PRIVILEGE_H */
