/* SPDX-License-Identifier: GPL-2.0 */
/* Context names are made of these and are saved in policies: they must never change. */
#ifndef _MM_AMP_NAME_H
#define _MM_AMP_NAME_H

#include <linux/hash.h>
#include <linux/string.h>

static inline u64 amp_name_mix(u64 hash, u64 value)
{
	hash = (hash ^ value) * GOLDEN_RATIO_64;
	hash = (hash ^ (hash >> 32)) * GOLDEN_RATIO_64;
	return hash ^ (hash >> 29);
}

static inline u64 amp_name_of_bytes(const u8 *bytes, size_t size)
{
	u64 name = size;

	while (size--)
		name = amp_name_mix(name, *bytes++);
	return name;
}

static inline u64 amp_name_of_text(const char *text)
{
	return amp_name_of_bytes((const u8 *)text, strlen(text));
}

#endif /* _MM_AMP_NAME_H */
