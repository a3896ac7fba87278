// SPDX-License-Identifier: GPL-2.0
/* The cache of executables and their rules. */

#include <kunit/test.h>
#include <linux/sizes.h>

#include "../context/objects.h"

#define LIMIT	SZ_256K
#define FLOOD	1000

static struct amp_objects cache = AMP_OBJECTS_INIT(cache);

static struct amp_object_key key_of(uid_t user, u64 inode)
{
	return (struct amp_object_key){ .inode = inode, .user = KUIDT_INIT(user) };
}

static int add(struct kunit *test, uid_t user, u64 inode)
{
	struct amp_object *object = amp_object_alloc("/lib/sample.so", GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, object);
	object->key = key_of(user, inode);
	return amp_object_add(&cache, object, GFP_KERNEL);
}

static bool has(uid_t user, u64 inode)
{
	struct amp_object_key key = key_of(user, inode);

	guard(rcu)();
	return amp_object_find(&cache, &key);
}

static void users_share_nothing(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, add(test, 1, 7), 0);
	KUNIT_EXPECT_TRUE(test, has(1, 7));
	KUNIT_EXPECT_FALSE(test, has(2, 7));
}

static void a_flood_pushes_out_only_its_own(struct kunit *test)
{
	for (int inode = 0; inode < 50; inode++)
		KUNIT_ASSERT_EQ(test, add(test, 1, inode), 0);
	for (int inode = 0; inode < FLOOD; inode++) {
		add(test, 2, inode);
		KUNIT_ASSERT_LE(test, cache.bytes + atomic_long_read(&cache.dying), LIMIT * 4 / 3);
	}
	KUNIT_EXPECT_GT(test, cache.evictions, 0);
	for (int inode = 0; inode < 50; inode++)
		KUNIT_EXPECT_TRUE(test, has(1, inode));
	KUNIT_EXPECT_EQ(test, add(test, 3, 0), 0);
	KUNIT_EXPECT_TRUE(test, has(3, 0));
}

static void an_object_with_too_many_rules_starts_afresh(struct kunit *test)
{
	struct amp_object_key key = key_of(1, 7);
	struct amp_unwind_rule rule = {};

	KUNIT_ASSERT_EQ(test, add(test, 1, 7), 0);
	for (u32 offset = 0; offset < AMP_OBJECT_MAX_RULES; offset++)
		KUNIT_ASSERT_EQ(test, 0,
				amp_object_add_rule(&cache, &key, offset, &rule, GFP_KERNEL));
	KUNIT_EXPECT_FALSE(test, has(1, 7));
	KUNIT_EXPECT_EQ(test, cache.bytes, 0);
}

static void a_closed_cache_takes_nothing(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, add(test, 1, 7), 0);
	amp_objects_close(&cache);
	KUNIT_EXPECT_EQ(test, add(test, 1, 8), -ENOMEM);
	KUNIT_EXPECT_EQ(test, cache.bytes + atomic_long_read(&cache.dying), 0);
}

static int open_cache(struct kunit *test)
{
	amp_objects_open(&cache, LIMIT);
	return 0;
}

static void close_cache(struct kunit *test)
{
	amp_objects_close(&cache);
}

static struct kunit_case objects_cases[] = {
	KUNIT_CASE(users_share_nothing),
	KUNIT_CASE(a_flood_pushes_out_only_its_own),
	KUNIT_CASE(an_object_with_too_many_rules_starts_afresh),
	KUNIT_CASE(a_closed_cache_takes_nothing),
	{}
};

static struct kunit_suite objects_suite = {
	.name = "amp_unwind_objects",
	.init = open_cache,
	.exit = close_cache,
	.test_cases = objects_cases,
};

kunit_test_suite(objects_suite);
