// SPDX-License-Identifier: GPL-2.0
/*
 * Walks the current task's user stack and names it.
 *
 * The name is a hash of up to AMP_CONTEXT_DEPTH pairs of object and file
 * offset, so it does not depend on where anything is mapped. Each function
 * counts only where it is innermost, which folds recursion.
 *
 * A walk that ends for a lasting reason, such as a word that points at no code,
 * gives a name. One that lacks something for now, such as a rule that is still
 * on disk, gives none: a partial name would split the context in two.
 *
 * Inside this file -ENOENT means the former and -EAGAIN the latter.
 */

#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "loader.h"
#include "walk.h"

/* Fetches from unwind tables in one walk. A new stack typically takes 2,000. */
#define LOAD_BUDGET	(1U << 15)
/* A larger step is taken for garbage. */
#define MAX_FRAME_SIZE	SZ_4M

/* A mapping of code. @object is NULL for a JIT's. */
struct region {
	unsigned long start, end;
	u64 offset;
	const struct amp_object *object;
};

struct place {
	const struct amp_object *object;
	u64 offset;
	struct amp_unwind_rule rule;
};

struct walker {
	struct amp_walk_request *request;
	struct amp_walk *walk;
	u32 budget;

	unsigned long sp, bp;
	bool innermost;
	/* With a link register, a frame record does not tell where its frame ends. */
	bool sp_is_guessed;
	/* bp is read only when a rule needs it: until then it is in the register or a slot. */
	enum { BP_IN_REGISTER, BP_IN_SLOT, BP_READ, BP_LOST } bp_state;

	unsigned int depth;
	unsigned int jit_frames, depth_at_jit;
	u64 name_at_jit;
	u64 functions[AMP_CONTEXT_DEPTH];
	struct region regions[AMP_WALK_MAPPINGS];
};

static int lacks(struct walker *walker, unsigned long address)
{
	walker->request->missing = address;
	return -EAGAIN;
}

static u64 hash_mapping(u64 hash, const struct amp_mapping *mapping)
{
	if (mapping->kind != AMP_MAPPING_OBJECT)
		return amp_name_mix(hash, mapping->kind);
	return amp_name_mix(hash + mapping->start - mapping->offset,
			    amp_object_key_hash(&mapping->key));
}

bool amp_walk_mappings_hold(const struct amp_walk *walk)
{
	struct amp_mapping mapping;
	u64 hash = 0;

	if (walk->mapping_count > AMP_WALK_MAPPINGS)
		return false;
	for (int i = 0; i < walk->mapping_count; i++) {
		if (amp_mapping_find(walk->mappings[i], &mapping))
			return false;
		hash = hash_mapping(hash, &mapping);
	}
	return hash == walk->mappings_hash;
}

static int find_object(struct walker *walker, unsigned long address,
		       const struct amp_mapping *mapping, const struct amp_object **object)
{
	struct amp_unwind_rule rule;

	*object = NULL;
	if (mapping->kind == AMP_MAPPING_JIT)
		return 0;
	if (mapping->kind != AMP_MAPPING_OBJECT)
		return -ENOENT;

	*object = amp_object_find(&amp_objects, &mapping->key);
	if (!*object && !amp_load_cached(address, &walker->budget, &rule))
		*object = amp_object_find(&amp_objects, &mapping->key);
	return *object ? 0 : lacks(walker, address);
}

static int find_region(struct walker *walker, unsigned long address, struct region **region)
{
	struct amp_walk *walk = walker->walk;
	unsigned int known = min_t(unsigned int, walk->mapping_count, AMP_WALK_MAPPINGS);
	const struct amp_object *object;
	struct amp_mapping mapping;
	int error;

	for (*region = walker->regions; *region < walker->regions + known; ++*region) {
		if (address >= (*region)->start && address < (*region)->end)
			return 0;
	}
	if (address >= TASK_SIZE_MAX || address < PAGE_SIZE)
		return -ENOENT;
	if (amp_mapping_find(address, &mapping))
		return lacks(walker, address);
	error = find_object(walker, address, &mapping, &object);
	if (error)
		return error;

	/* Further mappings share the last entry, and a count beyond it says so. */
	walk->mapping_count = known + 1;
	known = min(known, AMP_WALK_MAPPINGS - 1);
	walk->mappings[known] = address;
	walk->mappings_hash = hash_mapping(walk->mappings_hash, &mapping);
	*region = &walker->regions[known];
	**region = (struct region){ mapping.start, mapping.end, mapping.offset, object };
	return 0;
}

static int locate(struct walker *walker, unsigned long address, struct place *place)
{
	struct region *region;
	int error;

	error = find_region(walker, address, &region);
	if (error)
		return error;
	place->object = region->object;
	place->offset = region->offset + (address - region->start);
	place->rule = (struct amp_unwind_rule){ .function = place->offset, .cfa = AMP_CFA_NO_RULE };

	if (!place->object || !place->object->elf.frames.size || place->offset > U32_MAX ||
	    amp_object_rule(place->object, place->offset, &place->rule))
		return 0;
	return amp_load_cached(address, &walker->budget, &place->rule) ? lacks(walker, address) : 0;
}

static void add_frame(struct walker *walker, const struct amp_frame *frame, u64 function)
{
	struct amp_stack *stack = walker->request->stack;
	struct amp_walk *walk = walker->walk;

	function += frame->object;
	for (unsigned int i = 0; i < walker->depth; i++) {
		if (walker->functions[i] == function)
			return;
	}
	if (stack)
		stack->frames[stack->depth++] = *frame;
	walker->functions[walker->depth++] = function;
	walk->name = amp_name_mix(walk->name + frame->object, frame->offset);
}

static void add_label(struct walker *walker, const char *label)
{
	u64 name = amp_name_of_text(label);

	add_frame(walker, &(struct amp_frame){ name, 0, label, "" }, 0);
}

static void add_jit_frame(struct walker *walker)
{
	add_label(walker, AMP_PATH_JIT);
	if (!walker->jit_frames++) {
		walker->depth_at_jit = walker->depth;
		walker->name_at_jit = walker->walk->name;
	}
}

/* Java's stacks are a hundred frames that all fold, on top of the same thread start. */
static void cut_at_jit(struct walker *walker)
{
	walker->depth = walker->depth_at_jit;
	walker->walk->name = walker->name_at_jit;
	if (walker->request->stack)
		walker->request->stack->depth = walker->depth;
}

static void add_place(struct walker *walker, const struct place *place)
{
	const struct amp_object *object = place->object;

	if (!object || object->naming == AMP_NAMING_JIT)
		add_jit_frame(walker);
	else if (object->naming == AMP_NAMING_VDSO)
		add_label(walker, object->path);
	else
		add_frame(walker, &(struct amp_frame){ object->name, place->offset, object->path,
						       object->build_id },
			  place->rule.function);
}

static bool peek(unsigned long address, unsigned int size, unsigned long *word)
{
	bool read;

	pagefault_disable();
	if (size == sizeof(u32))
		read = !get_user(*word, (const u32 __user *)address);
	else
		read = !get_user(*word, (const unsigned long __user *)address);
	pagefault_enable();
	return read;
}

static int read_stack(struct walker *walker, unsigned long address, unsigned long *word)
{
	long offset = address - walker->request->regs.sp;
	unsigned int size = walker->request->word_size;
	struct amp_walk *walk = walker->walk;
	struct amp_mapping mapping;

	if (!IS_ALIGNED(address, size) || address >= TASK_SIZE_MAX || offset != (s32)offset)
		return -ENOENT;
	if (!peek(address, size, word)) {
		if (amp_mapping_find(address, &mapping) || mapping.kind == AMP_MAPPING_DATA)
			return lacks(walker, address);
		walk->repeatable = false;
		return -ENOENT;
	}

	if (walk->word_count == AMP_WALK_WORDS || size != sizeof(*word)) {
		walk->repeatable = false;
	} else {
		walk->offsets[walk->word_count] = offset;
		walk->words[walk->word_count++] = *word;
	}
	return 0;
}

static int read_bp(struct walker *walker)
{
	int error = 0;

	if (walker->bp_state == BP_LOST)
		return -ENOENT;
	if (walker->bp_state == BP_IN_REGISTER)
		walker->walk->uses_bp = true;
	else if (walker->bp_state == BP_IN_SLOT)
		error = read_stack(walker, walker->bp, &walker->bp);
	walker->bp_state = BP_READ;
	if (!error && walker->bp - walker->sp > MAX_FRAME_SIZE)
		return -ENOENT;
	return error;
}

static int find_cfa(struct walker *walker, const struct amp_unwind_rule *rule, unsigned long *cfa)
{
	int error;

	if (rule->cfa == AMP_CFA_END)
		return -ENOENT;
	if (rule->cfa == AMP_CFA_SP && walker->sp_is_guessed) {
		/* bp points to where this function saved its caller's. */
		error = rule->bp == AMP_BP_AT_CFA ? read_bp(walker) : -ENOENT;
		*cfa = walker->bp - rule->bp_offset;
		return error;
	}
	if (rule->cfa != AMP_CFA_SP || rule->bp == AMP_BP_AT_BP) {
		error = read_bp(walker);
		if (error)
			return error;
	}
	*cfa = (rule->cfa == AMP_CFA_SP ? walker->sp : walker->bp) + rule->cfa_offset;
	return rule->cfa == AMP_CFA_AT_BP ? read_stack(walker, *cfa, cfa) : 0;
}

/* Moves to the caller's frame, and gives the address that it resumes at. */
static int follow_rule(struct walker *walker, const struct amp_unwind_rule *rule, unsigned long *ip)
{
	bool in_link = AMP_ARCH_HAS_LINK && !rule->return_offset;
	unsigned long cfa;
	int error;

	if (in_link && !walker->innermost)
		return -ENOENT;
	error = find_cfa(walker, rule, &cfa);
	if (error)
		return error;
	/* Every step but one through the link register goes up the stack, so a walk ends. */
	if ((cfa == walker->sp && !in_link) || cfa - walker->sp > MAX_FRAME_SIZE)
		return -ENOENT;
	walker->sp = cfa;

	if (rule->bp == AMP_BP_LOST) {
		walker->bp_state = BP_LOST;
	} else if (rule->bp != AMP_BP_SAME) {
		walker->bp = (rule->bp == AMP_BP_AT_CFA ? cfa : walker->bp) + rule->bp_offset;
		walker->bp_state = BP_IN_SLOT;
	}
	*ip = walker->request->regs.link;
	return in_link ? 0 : read_stack(walker, cfa + rule->return_offset, ip);
}

/* A call can be a function's last instruction, so look inside it and not behind it. */
static int locate_call(struct walker *walker, unsigned long return_address, struct place *place)
{
	return locate(walker, amp_arch_return_address(return_address) - 1, place);
}

/* A saved bp only leads to a return address, so a repeated walk checks that alone. */
static void keep_last_word(struct amp_walk *walk, unsigned int index)
{
	if (!walk->repeatable || walk->word_count == index)
		return;
	walk->offsets[index] = walk->offsets[walk->word_count - 1];
	walk->words[index] = walk->words[walk->word_count - 1];
	walk->word_count = index + 1;
}

/* On arm64 it has no rule, and its frame record leads to wherever the signal struck. */
static bool is_signal_return(const struct place *place)
{
	return AMP_ARCH_HAS_LINK && place->object && place->object->naming == AMP_NAMING_VDSO;
}

static int step(struct walker *walker, struct place *place)
{
	int word_size = walker->request->word_size;
	const struct amp_unwind_rule frame_record = {
		.cfa = AMP_CFA_BP, .cfa_offset = 2 * word_size,
		.bp = AMP_BP_AT_CFA, .bp_offset = -2 * word_size,
		.return_offset = -word_size,
	};
	bool guessed = place->rule.cfa == AMP_CFA_NO_RULE;
	unsigned int words = walker->walk->word_count;
	unsigned long ip;
	int error;

	if (!word_size || (guessed && is_signal_return(place)))
		return -ENOENT;
	error = follow_rule(walker, guessed ? &frame_record : &place->rule, &ip) ?:
		locate_call(walker, ip, place);
	if (error)
		return error;
	keep_last_word(walker->walk, words);
	walker->innermost = false;
	walker->sp_is_guessed = AMP_ARCH_HAS_LINK && guessed;
	if (guessed)
		walker->walk->method = AMP_METHOD_FRAME_POINTERS;
	return 0;
}

/*
 * The faulting instruction wanders, so a fault counts as its function's start.
 * A function without a frame is left out: memcpy() and its like differ by CPU.
 */
static void add_innermost(struct walker *walker, struct place *place)
{
	const struct amp_unwind_rule *rule = &place->rule;
	s32 pushed_by_call = AMP_ARCH_HAS_LINK ? 0 : walker->request->word_size;

	if (walker->request->entry != AMP_ENTRY_CALL || !walker->request->in_syscall) {
		if (rule->cfa == AMP_CFA_NO_RULE || rule->cfa == AMP_CFA_END ||
		    (rule->cfa == AMP_CFA_SP && rule->cfa_offset == pushed_by_call))
			return;
		place->offset = rule->function;
	}
	add_place(walker, place);
}

/* Without a rule it may be a leaf, whose return address is in the register. If not, that folds. */
static int add_link(struct walker *walker, const struct place *innermost)
{
	struct place place;
	int error;

	if (!AMP_ARCH_HAS_LINK || !walker->request->word_size ||
	    innermost->rule.cfa != AMP_CFA_NO_RULE)
		return 0;
	error = locate_call(walker, walker->request->regs.link, &place);
	if (!error)
		add_place(walker, &place);
	return error == -EAGAIN ? error : 0;
}

static int add_executable(struct walker *walker)
{
	struct region *region;
	int error;

	error = find_region(walker, current->mm->start_code, &region);
	if (!error)
		add_place(walker, &(struct place){ .object = region->object });
	return error == -EAGAIN ? error : 0;
}

/* Returns -ENOENT if not even one caller can be found. */
static int add_stack(struct walker *walker)
{
	const struct amp_walk_request *request = walker->request;
	struct place place;
	int error;

	error = locate(walker, request->regs.ip - request->in_syscall, &place);
	if (error)
		return error;
	add_innermost(walker, &place);
	error = add_link(walker, &place) ?: step(walker, &place);
	if (error)
		return error;

	for (int frames = 2; !error; frames++) {
		add_place(walker, &place);
		if (walker->jit_frames > AMP_WALK_MAX_JIT_FRAMES) {
			cut_at_jit(walker);
			return add_executable(walker);
		}
		if (walker->depth == AMP_CONTEXT_DEPTH || frames == AMP_WALK_MAX_FRAMES)
			break;
		error = step(walker, &place);
	}
	return error == -EAGAIN ? error : 0;
}

int amp_walk(struct amp_walk_request *request, struct amp_walk *walk)
{
	struct walker walker = {
		.request = request,
		.walk = walk,
		.budget = LOAD_BUDGET,
		.sp = request->regs.sp,
		.bp = request->regs.bp,
		.innermost = true,
	};
	int error;

	lockdep_assert_in_rcu_read_lock();

	memset(walk, 0, offsetof(struct amp_walk, offsets));
	walk->mappings_hash = 0;
	walk->repeatable = true;
	if (request->stack)
		request->stack->depth = 0;

	/* In an exec, the registers may be the old program's and the memory the new one's. */
	if (current->in_execve || request->entry == AMP_ENTRY_CODE_FAULT) {
		add_label(&walker, current->in_execve ? "[exec]" : "[code]");
		walk->method = AMP_METHOD_CALL_SITE;
		walk->repeatable = false;
		return 0;
	}

	if (current->flags & PF_USER_WORKER) {
		add_label(&walker, "[worker]");
		error = -ENOENT;
	} else {
		error = add_stack(&walker);
	}
	if (error == -ENOENT) {
		walk->method = AMP_METHOD_CALL_SITE;
		error = add_executable(&walker);
	}
	if (walk->name == AMP_CONTEXT_UNKNOWN)
		walk->name++;
	return error;
}
