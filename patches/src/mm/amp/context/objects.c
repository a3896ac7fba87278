// SPDX-License-Identifier: GPL-2.0
/*
 * A bounded cache of executables and libraries.
 *
 * A large library has megabytes of unwind tables, of which the stacks that
 * reach the page cache use a few hundred rules. Only those are kept. They
 * outlive processes, because each pass of a loop is often a new process.
 *
 * Users share nothing here. When the cache is full, the user who holds the
 * most loses an object, so nobody can push another below an equal share.
 */

#include <linux/rculist.h>
#include <linux/slab.h>

#include "../memory.h"
#include "objects.h"

/* The heaviest user waits while more than this part of the limit is dying. */
#define DYING_SHARE	4

struct amp_rule_node {
	struct amp_rule_node __rcu *next;
	u32 offset;
	struct amp_unwind_rule rule;
};

struct amp_object_user {
	struct list_head link;
	struct list_head objects;	/* oldest first */
	size_t bytes;
	kuid_t id;
};

/* Sizes are those of the slabs, so that the limit holds for real memory. */
#define RULE_BYTES	kmalloc_size_roundup(sizeof(struct amp_rule_node))

static size_t header_bytes(const char *path)
{
	return kmalloc_size_roundup(struct_size_t(struct amp_object, path, strlen(path) + 1));
}

static size_t object_bytes(const struct amp_object *object)
{
	return header_bytes(object->path) + object->rule_count * RULE_BYTES;
}

struct amp_object *amp_object_alloc(const char *path, gfp_t gfp)
{
	struct amp_object *object = amp_alloc(AMP_MEMORY_UNWIND_RULES, header_bytes(path), gfp);

	if (object)
		memcpy(object->path, path, strlen(path));
	return object;
}

static void free_object(struct amp_object *object)
{
	for (int i = 0; i < ARRAY_SIZE(object->rules); i++) {
		struct amp_rule_node *node, *next;

		for (node = rcu_dereference_raw(object->rules[i]); node; node = next) {
			next = rcu_dereference_raw(node->next);
			amp_free(AMP_MEMORY_UNWIND_RULES, node, RULE_BYTES);
		}
	}
	amp_free(AMP_MEMORY_UNWIND_RULES, object, header_bytes(object->path));
}

static void free_object_rcu(struct rcu_head *rcu)
{
	struct amp_object *object = container_of(rcu, struct amp_object, rcu);

	atomic_long_sub(object_bytes(object), &object->cache->dying);
	free_object(object);
}

struct amp_object *amp_object_find(struct amp_objects *cache, const struct amp_object_key *key)
{
	struct amp_object *object;

	hash_for_each_possible_rcu(cache->table, object, hash, amp_object_key_hash(key),
				   lockdep_is_held(&cache->lock)) {
		if (object->key.inode != key->inode || object->key.version != key->version ||
		    object->key.device != key->device || !uid_eq(object->key.user, key->user))
			continue;
		if (!READ_ONCE(object->used))
			WRITE_ONCE(object->used, true);
		return object;
	}
	return NULL;
}

bool amp_object_rule(const struct amp_object *object, u32 offset, struct amp_unwind_rule *rule)
{
	const struct amp_rule_node *node;

	node = rcu_dereference(object->rules[hash_32(offset, AMP_OBJECT_RULE_BITS)]);
	for (; node; node = rcu_dereference(node->next)) {
		if (node->offset == offset) {
			*rule = node->rule;
			return true;
		}
	}
	return false;
}

static void remove_object(struct amp_objects *cache, struct amp_object *object)
{
	struct amp_object_user *user = object->user;
	size_t bytes = object_bytes(object);

	lockdep_assert_held(&cache->lock);

	hash_del_rcu(&object->hash);
	list_del(&object->age);
	user->bytes -= bytes;
	cache->bytes -= bytes;
	cache->object_count--;
	cache->rule_count -= object->rule_count;
	atomic_long_add(bytes, &cache->dying);
	call_rcu_hurry(&object->rcu, free_object_rcu);

	if (list_empty(&user->objects)) {
		list_del(&user->link);
		amp_free(AMP_MEMORY_UNWIND_RULES, user, sizeof(*user));
	}
}

static struct amp_object_user *heaviest_user(struct amp_objects *cache)
{
	struct amp_object_user *user, *heaviest = NULL;

	lockdep_assert_held(&cache->lock);

	list_for_each_entry(user, &cache->users, link) {
		if (!heaviest || user->bytes > heaviest->bytes)
			heaviest = user;
	}
	return heaviest;
}

/* The oldest object that no walk has used since we last looked. */
static struct amp_object *choose_victim(struct amp_objects *cache, struct amp_object_user *user)
{
	struct amp_object *oldest = list_first_entry(&user->objects, struct amp_object, age);

	lockdep_assert_held(&cache->lock);

	for (unsigned long left = cache->object_count; left && READ_ONCE(oldest->used); left--) {
		WRITE_ONCE(oldest->used, false);
		list_move_tail(&oldest->age, &user->objects);
		oldest = list_first_entry(&user->objects, struct amp_object, age);
	}
	return oldest;
}

static void charge(struct amp_objects *cache, struct amp_object_user *user, size_t bytes)
{
	lockdep_assert_held(&cache->lock);

	user->bytes += bytes;
	cache->bytes += bytes;
	while (cache->bytes > cache->limit) {
		remove_object(cache, choose_victim(cache, heaviest_user(cache)));
		cache->evictions++;
	}
}

static bool may_grow(struct amp_objects *cache, kuid_t id)
{
	struct amp_object_user *heaviest;

	lockdep_assert_held(&cache->lock);

	if (!cache->limit)
		return false;
	if (atomic_long_read(&cache->dying) <= cache->limit / DYING_SHARE)
		return true;
	heaviest = heaviest_user(cache);
	return !heaviest || !uid_eq(heaviest->id, id);
}

/* Takes *@spare if the user is new. */
static struct amp_object_user *find_user(struct amp_objects *cache, kuid_t id,
					 struct amp_object_user **spare)
{
	struct amp_object_user *user;

	lockdep_assert_held(&cache->lock);

	list_for_each_entry(user, &cache->users, link) {
		if (uid_eq(user->id, id))
			return user;
	}
	user = *spare;
	*spare = NULL;
	user->id = id;
	INIT_LIST_HEAD(&user->objects);
	list_add(&user->link, &cache->users);
	return user;
}

int amp_object_add(struct amp_objects *cache, struct amp_object *object, gfp_t gfp)
{
	struct amp_object_user *spare = amp_alloc(AMP_MEMORY_UNWIND_RULES, sizeof(*spare), gfp);
	int error = 0;

	spin_lock(&cache->lock);
	if (!spare || !may_grow(cache, object->key.user)) {
		error = -ENOMEM;
	} else if (!amp_object_find(cache, &object->key)) {
		object->cache = cache;
		object->used = true;
		object->user = find_user(cache, object->key.user, &spare);
		list_add_tail(&object->age, &object->user->objects);
		hash_add_rcu(cache->table, &object->hash, amp_object_key_hash(&object->key));
		cache->object_count++;
		charge(cache, object->user, object_bytes(object));
		object = NULL;
	}
	spin_unlock(&cache->lock);

	amp_free(AMP_MEMORY_UNWIND_RULES, spare, sizeof(*spare));
	if (object)
		free_object(object);
	return error;
}

static void link_rule(struct amp_objects *cache, struct amp_object *object,
		      struct amp_rule_node *node)
{
	struct amp_rule_node __rcu **head;

	lockdep_assert_held(&cache->lock);

	head = &object->rules[hash_32(node->offset, AMP_OBJECT_RULE_BITS)];
	RCU_INIT_POINTER(node->next, rcu_dereference(*head));
	rcu_assign_pointer(*head, node);
	object->rule_count++;
	cache->rule_count++;

	charge(cache, object->user, RULE_BYTES);
	/* Starting afresh keeps the chains short. RCU keeps an evicted object readable. */
	if (object->rule_count >= AMP_OBJECT_MAX_RULES && hash_hashed(&object->hash)) {
		remove_object(cache, object);
		cache->evictions++;
	}
}

int amp_object_add_rule(struct amp_objects *cache, const struct amp_object_key *key, u32 offset,
			const struct amp_unwind_rule *rule, gfp_t gfp)
{
	struct amp_rule_node *node = amp_alloc(AMP_MEMORY_UNWIND_RULES, RULE_BYTES, gfp);
	struct amp_object *object;
	int error = 0;

	if (!node)
		return -ENOMEM;
	node->offset = offset;
	node->rule = *rule;

	rcu_read_lock();
	spin_lock(&cache->lock);
	object = amp_object_find(cache, key);
	if (!object || !may_grow(cache, key->user)) {
		error = -ENOMEM;
	} else if (!amp_object_rule(object, offset, &node->rule)) {
		link_rule(cache, object, node);
		node = NULL;
	}
	spin_unlock(&cache->lock);
	rcu_read_unlock();

	amp_free(AMP_MEMORY_UNWIND_RULES, node, RULE_BYTES);
	return error;
}

void amp_objects_open(struct amp_objects *cache, size_t limit)
{
	spin_lock(&cache->lock);
	cache->limit = limit;
	spin_unlock(&cache->lock);
}

void amp_objects_close(struct amp_objects *cache)
{
	struct amp_object *object;
	struct hlist_node *next;
	int bucket;

	spin_lock(&cache->lock);
	cache->limit = 0;
	hash_for_each_safe(cache->table, bucket, next, object, hash)
		remove_object(cache, object);
	spin_unlock(&cache->lock);
	rcu_barrier();
}
