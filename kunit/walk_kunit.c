// SPDX-License-Identifier: GPL-2.0
/* Walks of made-up stacks in a real address space, and the cache of them. */

#include <linux/file.h>
#include <linux/mman.h>
#include <linux/shmem_fs.h>
#include <linux/sizes.h>

#include "../compat.h"
#include "../context/loader.h"
#include "../context/walk_cache.h"
#include "sample_elf.h"

#define STACK_SIZE	SZ_16K
/* Each function's calls return to here or later. */
#define CALL		16

/* All but these reserve one word. */
enum { LEAF, START, FRAMED, FIRST, SECOND, NO_RULES = SAMPLE_FUNCTIONS };

struct process {
	struct file *file;
	unsigned long code, stack, top;
	struct amp_walk_request request;
	struct amp_walk walk;
	struct amp_stack frames;
};

static unsigned long map(struct kunit *test, struct file *file, size_t size, unsigned long prot)
{
	unsigned long address = kunit_vm_mmap(test, file, 0, size, PROT_READ | prot,
					      MAP_PRIVATE | (file ? 0 : MAP_ANONYMOUS), 0);

	KUNIT_ASSERT_TRUE(test, address && !IS_ERR_VALUE(address));
	return address;
}

static void push(struct kunit *test, unsigned long word)
{
	struct process *process = test->priv;

	KUNIT_ASSERT_EQ(test, put_user(word, (unsigned long __user *)process->top), 0);
	process->top += sizeof(word);
}

/* Stacks are built from the innermost frame outwards. */
static void begin_stack(struct process *process)
{
	process->top = process->stack;
	process->request = (struct amp_walk_request){
		.regs = { .ip = process->code + SAMPLE_CODE(LEAF, CALL), .sp = process->stack },
		.word_size = sizeof(long),
		.in_syscall = true,
		.stack = &process->frames,
	};
}

static void called_from(struct kunit *test, int function, int call)
{
	struct process *process = test->priv;

	push(test, process->code + SAMPLE_CODE(function, CALL + call));
	/* A frame record, for those that have one, follows the next return address. */
	push(test, process->top + 2 * sizeof(long));
}

static int try_walk(struct process *process)
{
	guard(rcu)();
	return amp_walk(&process->request, &process->walk);
}

static u64 end_stack(struct kunit *test)
{
	struct process *process = test->priv;

	called_from(test, START, 0);
	KUNIT_ASSERT_EQ(test, try_walk(process), 0);
	return process->walk.name;
}

static u64 name_of_recursion(struct kunit *test, int depth, int outer_call)
{
	begin_stack(test->priv);
	called_from(test, FIRST, 0);
	while (depth--)
		called_from(test, FIRST, 1 + depth % 2);
	called_from(test, SECOND, outer_call);
	return end_stack(test);
}

static void finds_each_frame(struct kunit *test)
{
	static const int functions[] = { LEAF, FIRST, SECOND, START };
	struct process *process = test->priv;

	name_of_recursion(test, 0, 0);
	KUNIT_EXPECT_EQ(test, process->walk.method, AMP_METHOD_EH_FRAME);
	KUNIT_ASSERT_EQ(test, process->frames.depth, ARRAY_SIZE(functions));
	for (int i = 0; i < ARRAY_SIZE(functions); i++)
		KUNIT_EXPECT_EQ(test, process->frames.frames[i].offset,
				SAMPLE_CODE(functions[i], CALL - 1));
	KUNIT_EXPECT_STREQ(test, process->frames.frames[0].build_id, "0102030405060708");
}

/* Saved policies hold names, so the way that they are made is an interface. */
static void names_never_change(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, name_of_recursion(test, 0, 0), 0x92b95b3b77b0d4bfULL);
}

static void names_do_not_depend_on_addresses(struct kunit *test)
{
	struct process *process = test->priv;
	u64 name = name_of_recursion(test, 0, 0);

	process->code = map(test, process->file, PAGE_SIZE, PROT_EXEC);
	process->stack += SZ_1K;
	KUNIT_EXPECT_EQ(test, name_of_recursion(test, 0, 0), name);
	KUNIT_EXPECT_NE(test, name_of_recursion(test, 0, 1), name);
}

static void folds_recursion(struct kunit *test)
{
	u64 name = name_of_recursion(test, 0, 0);

	KUNIT_EXPECT_EQ(test, name_of_recursion(test, 1, 0), name);
	KUNIT_EXPECT_EQ(test, name_of_recursion(test, 200, 0), name);
	KUNIT_EXPECT_NE(test, name_of_recursion(test, 200, 1), name);
	KUNIT_EXPECT_EQ(test, name_of_recursion(test, 300, 0), name_of_recursion(test, 400, 1));
}

static void stops_at_the_depth_limit(struct kunit *test)
{
	struct process *process = test->priv;

	begin_stack(process);
	for (int function = FIRST; function < SAMPLE_FUNCTIONS; function++)
		called_from(test, function, 0);
	end_stack(test);
	KUNIT_EXPECT_EQ(test, process->frames.depth, AMP_CONTEXT_DEPTH);
}

static void follows_frame_pointers(struct kunit *test)
{
	struct process *process = test->priv;

	begin_stack(process);
	process->request.regs.bp = process->stack + sizeof(long);
	called_from(test, FRAMED, 0);
	called_from(test, NO_RULES, 0);
	end_stack(test);
	KUNIT_EXPECT_EQ(test, process->frames.depth, 4);
	KUNIT_EXPECT_EQ(test, process->walk.method, AMP_METHOD_FRAME_POINTERS);
	KUNIT_EXPECT_EQ(test, process->walk.word_count, 3);
}

static void ignores_where_a_leaf_faults(struct kunit *test)
{
	struct process *process = test->priv;
	u64 name;

	name_of_recursion(test, 0, 0);
	process->request.entry = AMP_ENTRY_FAULT;
	process->request.in_syscall = false;
	KUNIT_ASSERT_EQ(test, try_walk(process), 0);
	name = process->walk.name;
	process->request.regs.ip += 7;
	KUNIT_ASSERT_EQ(test, try_walk(process), 0);
	KUNIT_EXPECT_EQ(test, process->walk.name, name);
}

static void falls_back_to_the_call_site(struct kunit *test)
{
	struct process *process = test->priv;
	const unsigned long stacks[] = { 0, process->stack + 1, TASK_SIZE_MAX - 8, ULONG_MAX - 7 };

	for (int i = 0; i < ARRAY_SIZE(stacks); i++) {
		begin_stack(process);
		process->request.regs.sp = stacks[i];
		KUNIT_ASSERT_EQ(test, try_walk(process), 0);
		KUNIT_EXPECT_EQ(test, process->walk.method, AMP_METHOD_CALL_SITE);
		KUNIT_EXPECT_EQ(test, process->frames.depth, 1);
	}
}

static void gives_no_partial_name(struct kunit *test)
{
	struct process *process = test->priv;

	begin_stack(process);
	KUNIT_ASSERT_EQ(test, try_walk(process), -EAGAIN);
	KUNIT_ASSERT_EQ(test, process->request.missing, process->stack);
	KUNIT_ASSERT_EQ(test, amp_load(process->request.missing), 0);
	KUNIT_EXPECT_EQ(test, try_walk(process), 0);
}

static u64 recall(struct amp_walk_cache *cache, const struct amp_walk_key *key)
{
	struct amp_walk_entry *entry = amp_walk_cache_peek(cache, key);

	entry = amp_walk_cache_find(cache, key, entry);
	return entry ? entry->walk.name : AMP_CONTEXT_UNKNOWN;
}

static void repeats_a_walk_only_while_it_holds(struct kunit *test)
{
	struct amp_walk_cache *cache = amp_walk_cache_create(8);
	struct process *process = test->priv;
	u64 name = name_of_recursion(test, 9, 0);
	struct amp_walk_key key = { 1, process->request.regs };

	KUNIT_ASSERT_NOT_NULL(test, cache);
	amp_walk_cache_add(cache, &key, amp_mappings_generation(current->mm), &process->walk);
	KUNIT_EXPECT_EQ(test, recall(cache, &key), name);

	name_of_recursion(test, 9, 1);
	KUNIT_EXPECT_EQ(test, recall(cache, &key), AMP_CONTEXT_UNKNOWN);
	name_of_recursion(test, 9, 0);
	map(test, NULL, PAGE_SIZE, PROT_WRITE);
	KUNIT_EXPECT_EQ(test, recall(cache, &key), name);

	vm_munmap(process->code, PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, recall(cache, &key), AMP_CONTEXT_UNKNOWN);
	amp_walk_cache_destroy(cache);
}

static void tells_callers_at_one_depth_apart(struct kunit *test)
{
	struct amp_walk_cache *cache = amp_walk_cache_create(10);
	struct process *process = test->priv;
	struct amp_walk_key key = { 1 };
	u64 names[6];

	KUNIT_ASSERT_NOT_NULL(test, cache);
	for (int call = 0; call < ARRAY_SIZE(names); call++) {
		names[call] = name_of_recursion(test, 9, call);
		key.regs = process->request.regs;
		amp_walk_cache_add(cache, &key, amp_mappings_generation(current->mm),
				   &process->walk);
		KUNIT_EXPECT_NOT_NULL(test, amp_walk_cache_peek(cache, &key));
	}
	for (int call = 0; call < ARRAY_SIZE(names); call++) {
		u64 name;

		name_of_recursion(test, 9, call);
		name = recall(cache, &key);
		/* A slow machine may have let an idle entry go; a wrong name is never right. */
		KUNIT_EXPECT_TRUE(test, name == names[call] || name == AMP_CONTEXT_UNKNOWN);
	}
	KUNIT_EXPECT_EQ(test, recall(cache, &key), names[ARRAY_SIZE(names) - 1]);

	key.space++;
	KUNIT_EXPECT_EQ(test, recall(cache, &key), AMP_CONTEXT_UNKNOWN);
	amp_walk_cache_destroy(cache);
}

KUNIT_DEFINE_ACTION_WRAPPER(put_file, fput, struct file *);

static int create_process(struct kunit *test)
{
	struct process *process = kunit_kzalloc(test, sizeof(*process), GFP_KERNEL);
	struct sample_elf *elf = sample_elf_create(test);

	KUNIT_ASSERT_NOT_NULL(test, process);
	SAMPLE_PROGRAM(elf, START, SAMPLE_OUTERMOST);
	SAMPLE_PROGRAM(elf, FRAMED, SAMPLE_PUSHES_BP);
	for (int function = FIRST; function < SAMPLE_FUNCTIONS; function++)
		SAMPLE_PROGRAM(elf, function, SAMPLE_RESERVES_A_WORD);

	process->file = shmem_file_setup("sample", PAGE_SIZE, AMP_NO_VMA_FLAGS);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, process->file);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, put_file, process->file), 0);
	KUNIT_ASSERT_EQ(test, kernel_write(process->file, elf, sizeof(*elf), &(loff_t){ 0 }),
			sizeof(*elf));
	process->code = map(test, process->file, PAGE_SIZE, PROT_EXEC);
	process->stack = map(test, NULL, STACK_SIZE, PROT_WRITE);
	test->priv = process;
	return 0;
}

static int start_naming(struct kunit_suite *suite)
{
	return amp_context_start();
}

static void stop_naming(struct kunit_suite *suite)
{
	amp_context_stop();
}

static struct kunit_case walk_cases[] = {
	KUNIT_CASE(finds_each_frame),
	KUNIT_CASE(names_never_change),
	KUNIT_CASE(names_do_not_depend_on_addresses),
	KUNIT_CASE(folds_recursion),
	KUNIT_CASE(stops_at_the_depth_limit),
	KUNIT_CASE(follows_frame_pointers),
	KUNIT_CASE(ignores_where_a_leaf_faults),
	KUNIT_CASE(falls_back_to_the_call_site),
	KUNIT_CASE(gives_no_partial_name),
	KUNIT_CASE(repeats_a_walk_only_while_it_holds),
	KUNIT_CASE(tells_callers_at_one_depth_apart),
	{}
};

static struct kunit_suite walk_suite = {
	.name = "amp_unwind_walks",
	.suite_init = start_naming,
	.suite_exit = stop_naming,
	.init = create_process,
	.test_cases = walk_cases,
};

kunit_test_suite(walk_suite);
