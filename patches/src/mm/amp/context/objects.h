/* SPDX-License-Identifier: GPL-2.0 */
/* A bounded cache of executables and libraries, with the unwind rules that walks needed. */
#ifndef _MM_AMP_OBJECTS_H
#define _MM_AMP_OBJECTS_H

#include <linux/atomic.h>
#include <linux/hash.h>
#include <linux/hashtable.h>
#include <linux/spinlock.h>
#include <linux/uidgid.h>

#include "name.h"
#include "unwind.h"

#define AMP_OBJECT_MAX_RULES	4096
#define AMP_OBJECT_RULE_BITS	6
#define AMP_OBJECT_HASH_BITS	8

/*
 * Rules belong to one version of one file, as one user sees it. A build ID
 * would not do, since anyone can copy one into a file with other rules.
 */
struct amp_object_key {
	u64 inode;
	u64 version;
	dev_t device;
	kuid_t user;
};

static inline u64 amp_object_key_hash(const struct amp_object_key *key)
{
	return amp_name_mix(key->version + key->inode,
			    (u64)key->device << 32 | __kuid_val(key->user));
}

/* Offsets stay out of names where they differ between runs or between kernels. */
enum amp_naming {
	AMP_NAMING_OFFSETS,
	AMP_NAMING_JIT,
	AMP_NAMING_VDSO,
};

/**
 * struct amp_object - an executable or library; it holds no reference to the file
 * @key: Finds it in the cache.
 * @name: Its part in context names.
 * @naming: Whether offsets in it count.
 * @elf: Where its tables are.
 * @build_id: In hexadecimal.
 * @path: Where it was first seen.
 */
struct amp_object {
	struct amp_object_key key;
	u64 name;
	enum amp_naming naming;
	struct amp_elf elf;
	char build_id[2 * AMP_BUILD_ID_MAX + 1];

	/* private: */
	bool used;
	unsigned int rule_count;
	struct hlist_node hash;
	struct list_head age;
	struct amp_objects *cache;
	struct amp_object_user *user;
	struct rcu_head rcu;
	struct amp_rule_node __rcu *rules[1 << AMP_OBJECT_RULE_BITS];

	/* public: */
	char path[];
};

/* Readers need only RCU. @lock covers every change but to @dying and an object's @used. */
struct amp_objects {
	spinlock_t lock;
	DECLARE_HASHTABLE(table, AMP_OBJECT_HASH_BITS);
	struct list_head users;
	size_t limit;		/* 0 while closed */
	size_t bytes;
	atomic_long_t dying;	/* bytes evicted, and waiting for RCU */
	unsigned long object_count, rule_count, evictions;
};

#define AMP_OBJECTS_INIT(name) {			\
	.lock = __SPIN_LOCK_UNLOCKED((name).lock),	\
	.users = LIST_HEAD_INIT((name).users),		\
}

void amp_objects_open(struct amp_objects *cache, size_t limit);
/* Frees everything. Sleeps. */
void amp_objects_close(struct amp_objects *cache);

/* Under rcu_read_lock(). */
struct amp_object *amp_object_find(struct amp_objects *cache, const struct amp_object_key *key);
bool amp_object_rule(const struct amp_object *object, u32 offset, struct amp_unwind_rule *rule);

/* The caller fills in the public fields, and amp_object_add() takes the object in any case. */
struct amp_object *amp_object_alloc(const char *path, gfp_t gfp);
int amp_object_add(struct amp_objects *cache, struct amp_object *object, gfp_t gfp);
int amp_object_add_rule(struct amp_objects *cache, const struct amp_object_key *key, u32 offset,
			const struct amp_unwind_rule *rule, gfp_t gfp);

#endif /* _MM_AMP_OBJECTS_H */
