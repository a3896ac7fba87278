/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The only system header of the files that also build outside the kernel,
 * where they are fuzzed and simulated.
 */
#ifndef _MM_AMP_PORTABLE_H
#define _MM_AMP_PORTABLE_H

#ifdef __KERNEL__
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/cache.h>
#include <linux/compiler.h>
#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/math.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/mm_types.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>
#include <linux/string.h>
#include <linux/types.h>
#include <linux/unaligned.h>

/* Sizes are tuned in pages of 4 KiB, of which one of the kernel's is 1 << this many. */
#define AMP_PAGE_ORDER	(PAGE_SHIFT - 12)
#else
#include "lib/kernel_compat.h"

#define AMP_PAGE_ORDER	0
#endif

#endif /* _MM_AMP_PORTABLE_H */
