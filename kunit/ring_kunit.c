// SPDX-License-Identifier: GPL-2.0
/* Tests of the tracer's ring, and of the records that pass through it. */
#include <kunit/test.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/prandom.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "../trace/ring.h"
#include "../trace/trace_record.h"

/* Neither is a power of two, or divides the other. */
#define RING_SIZE	1000
#define LONGEST		AMP_RECORD_MAX
#define RACED_BYTES	200000

static void destroy_ring(void *ring)
{
	amp_ring_destroy(ring);
}

static struct amp_ring *new_ring(struct kunit *test, size_t size)
{
	struct amp_ring *ring = kunit_kzalloc(test, sizeof(*ring), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, ring);
	KUNIT_ASSERT_EQ(test, amp_ring_init(ring, size, LONGEST, NUMA_NO_NODE), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, destroy_ring, ring), 0);
	return ring;
}

/* Each byte follows from its place in the stream, so a lost or doubled one shows. */
static u8 byte_at(size_t position)
{
	return position % 251;
}

static bool write_bytes(struct amp_ring *ring, size_t count)
{
	u8 *at = amp_ring_reserve(ring, count);

	if (!at)
		return false;
	for (size_t i = 0; i < count; i++)
		at[i] = byte_at(ring->written + i);
	amp_ring_commit(ring, at + count);
	return true;
}

/* Returns how many of the bytes were wrong. */
static size_t read_bytes(struct amp_ring *ring, size_t until)
{
	size_t count, wrong = 0;
	const u8 *bytes;

	while ((count = amp_ring_peek(ring, until, &bytes))) {
		for (size_t i = 0; i < count; i++)
			wrong += bytes[i] != byte_at(ring->consumed + i);
		amp_ring_consume(ring, count);
	}
	return wrong;
}

static void a_zeroed_ring_is_full_and_has_nothing(struct kunit *test)
{
	struct amp_ring ring = {};
	const u8 *bytes;

	KUNIT_EXPECT_NULL(test, amp_ring_reserve(&ring, 1));
	KUNIT_EXPECT_EQ(test, amp_ring_peek(&ring, amp_ring_written(&ring), &bytes), 0);
	amp_ring_destroy(&ring);
}

static void a_full_ring_refuses_and_keeps_the_oldest(struct kunit *test)
{
	struct amp_ring *ring = new_ring(test, RING_SIZE);

	for (int i = 0; i < RING_SIZE / 100; i++)
		KUNIT_EXPECT_TRUE(test, write_bytes(ring, 100));
	KUNIT_EXPECT_EQ(test, amp_ring_used(ring), RING_SIZE);
	KUNIT_EXPECT_FALSE(test, write_bytes(ring, 1));

	KUNIT_EXPECT_EQ(test, read_bytes(ring, 30), 0);
	KUNIT_EXPECT_FALSE(test, write_bytes(ring, 31));
	KUNIT_EXPECT_TRUE(test, write_bytes(ring, 30));
	KUNIT_EXPECT_EQ(test, read_bytes(ring, amp_ring_written(ring)), 0);
	KUNIT_EXPECT_EQ(test, amp_ring_used(ring), 0);
}

static void only_what_is_committed_is_read(struct kunit *test)
{
	struct amp_ring *ring = new_ring(test, RING_SIZE);
	u8 *at = amp_ring_reserve(ring, LONGEST);

	KUNIT_ASSERT_NOT_NULL(test, at);
	KUNIT_EXPECT_EQ(test, amp_ring_written(ring), 0);
	amp_ring_commit(ring, at + 5);
	KUNIT_EXPECT_EQ(test, amp_ring_written(ring), 5);
	KUNIT_EXPECT_PTR_EQ(test, amp_ring_reserve(ring, LONGEST), at + 5);
}

/* The two sizes have no common factor, so a record starts at every place. */
static void records_cross_the_end_at_every_place(struct kunit *test)
{
	struct amp_ring *ring = new_ring(test, RING_SIZE);

	for (int i = 0; i < RING_SIZE; i++) {
		KUNIT_ASSERT_TRUE(test, write_bytes(ring, LONGEST));
		KUNIT_ASSERT_EQ(test, read_bytes(ring, amp_ring_written(ring)), 0);
	}
}

static void a_large_ring_is_not_contiguous(struct kunit *test)
{
	struct amp_ring *ring = new_ring(test, SZ_4M);

	KUNIT_ASSERT_TRUE(test, is_vmalloc_addr(ring->data));
	KUNIT_EXPECT_FALSE(test, is_vm_area_hugepages(ring->data));
}

static int write_until_stopped(void *ring)
{
	for (size_t count = 1; !kthread_should_stop(); count = count % LONGEST + 1) {
		if (!write_bytes(ring, count))
			schedule();
	}
	return 0;
}

static void a_reader_races_a_writer(struct kunit *test)
{
	struct amp_ring *ring = new_ring(test, SZ_16K + 1);
	struct task_struct *writer = kthread_run(write_until_stopped, ring, "amp-ring-test");
	size_t wrong = 0;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, writer);
	while (ring->consumed < RACED_BYTES) {
		wrong += read_bytes(ring, amp_ring_written(ring));
		schedule();
	}
	kthread_stop(writer);
	KUNIT_EXPECT_EQ(test, wrong, 0);
}

static struct amp_record_stream *new_stream(struct kunit *test)
{
	struct amp_record_stream *stream = kunit_kzalloc(test, sizeof(*stream), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, stream);
	return stream;
}

static void any_record_decodes_as_it_was(struct kunit *test)
{
	struct amp_record_stream *writer = new_stream(test), *reader = new_stream(test);
	u8 bytes[AMP_RECORD_MAX] = {};
	struct rnd_state random;
	u64 time = 0;

	prandom_seed_state(&random, 1);
	for (int i = 0; i < 500; i++) {
		unsigned int kind = prandom_u32_state(&random) % AMP_RECORD_KINDS;
		struct amp_trace_record record;
		const u8 *end;

		prandom_bytes_state(&random, &record, sizeof(record));
		for (int field = 0; field < AMP_MAX_FIELDS; field++)
			record.field[field] >>= prandom_u32_state(&random) % 64;
		time += prandom_u32_state(&random);
		end = amp_record_encode(writer, bytes, kind, time, record.field, AMP_MAX_FIELDS);
		KUNIT_ASSERT_PTR_EQ(test, amp_record_decode(reader, bytes), end);
		KUNIT_ASSERT_EQ(test, reader->time, time);
		KUNIT_ASSERT_MEMEQ(test, &reader->last[kind], &record, sizeof(record));
	}
}

static void a_sequential_read_takes_five_bytes(struct kunit *test)
{
	struct amp_record_stream *stream = new_stream(test);
	u64 field[AMP_MAX_FIELDS] = {
		[AMP_FIELD_FILE] = U64_MAX / 3,
		[AMP_FIELD_BYTES] = PAGE_SIZE,
		[AMP_FIELD_CONTEXT] = U64_MAX / 5,
	};
	u8 bytes[AMP_RECORD_MAX], *end;

	amp_record_encode(stream, bytes, AMP_RECORD_READ, 1000, field, AMP_MAX_FIELDS);
	field[AMP_FIELD_OFFSET] += PAGE_SIZE;
	end = amp_record_encode(stream, bytes, AMP_RECORD_READ, 3000, field, AMP_MAX_FIELDS);
	KUNIT_EXPECT_EQ(test, end - bytes, 5);
}

static struct kunit_case ring_test_cases[] = {
	KUNIT_CASE(a_zeroed_ring_is_full_and_has_nothing),
	KUNIT_CASE(a_full_ring_refuses_and_keeps_the_oldest),
	KUNIT_CASE(only_what_is_committed_is_read),
	KUNIT_CASE(records_cross_the_end_at_every_place),
	KUNIT_CASE(a_large_ring_is_not_contiguous),
	KUNIT_CASE_SLOW(a_reader_races_a_writer),
	KUNIT_CASE(any_record_decodes_as_it_was),
	KUNIT_CASE(a_sequential_read_takes_five_bytes),
	{}
};

static struct kunit_suite ring_test_suite = {
	.name = "amp_ring",
	.test_cases = ring_test_cases,
};

kunit_test_suite(ring_test_suite);
