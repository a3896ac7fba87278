// SPDX-License-Identifier: GPL-2.0
/* What the tracer and the profile share: their start, the tasks' notes, packed stacks. */

#include <linux/mutex.h>

#include "../backend.h"
#include "../context/walk_arch.h"
#include "../memory.h"
#include "access.h"
#include "trace_record.h"

#define NOTES_PER_LINE	(64 / sizeof(struct amp_note))
#define NOTE_LINES	(AMP_NOTES / NOTES_PER_LINE)

DEFINE_STATIC_KEY_FALSE(amp_observe_key);
EXPORT_SYMBOL_GPL(amp_observe_key);

/* Covers @observers, and the coming and going of @notes. */
static DEFINE_MUTEX(observers_lock);
static unsigned int observers;
static struct amp_note *notes __read_mostly;

static void free_notes(void)
{
	amp_free(AMP_MEMORY_TRACE_TABLES, notes, AMP_NOTES * sizeof(*notes));
}

static int start_hooks(void)
{
	int error = amp_context_start();

	if (error)
		return error;
	error = amp_attach(AMP_CLIENT_OBSERVERS);
	if (error)
		amp_context_stop();
	else
		static_branch_enable(&amp_observe_key);
	return error;
}

int amp_observe_start(void)
{
	int error;

	guard(mutex)(&observers_lock);
	if (!observers) {
		notes = amp_alloc(AMP_MEMORY_TRACE_TABLES, AMP_NOTES * sizeof(*notes), GFP_KERNEL);
		error = notes ? start_hooks() : -ENOMEM;
		if (error) {
			free_notes();
			return error;
		}
	}
	observers++;
	return 0;
}

void amp_observe_stop(void)
{
	guard(mutex)(&observers_lock);
	if (--observers)
		return;
	static_branch_disable(&amp_observe_key);
	amp_detach(AMP_CLIENT_OBSERVERS);
	amp_context_stop();
	free_notes();
}

void amp_notes_clear(void)
{
	for (unsigned int i = 0; i < AMP_NOTES; i++)
		WRITE_ONCE(notes[i].tid, 0);
}

struct amp_note *amp_note(void)
{
	unsigned int tid = current->pid;
	/* Neighbouring threads get different cache lines. */
	struct amp_note *note = &notes[tid % NOTE_LINES * NOTES_PER_LINE +
				       tid / NOTE_LINES % NOTES_PER_LINE];

	if (unlikely(note->tid != tid))
		*note = (struct amp_note){ .tid = tid, .fault_entry = AMP_ENTRY_FAULT };
	return note;
}

enum amp_entry amp_current_entry(void)
{
	if (!current->mm || amp_arch_in_syscall())
		return AMP_ENTRY_CALL;
	return amp_note()->fault_entry;
}

bool amp_write_reads_page(const struct amp_access *access, pgoff_t index)
{
	loff_t start = (loff_t)index << PAGE_SHIFT;
	loff_t end = min_t(loff_t, start + PAGE_SIZE, i_size_read(access->file->f_mapping->host));

	return access->kind == AMP_RECORD_WRITE && start < end &&
	       (access->pos > start || access->end < end);
}

size_t amp_stack_pack(const struct amp_stack *stack, u8 *out, size_t size)
{
	size_t length = 0;

	for (unsigned int i = 0; i < stack->depth; i++) {
		const struct amp_frame *frame = &stack->frames[i];
		size_t id_size = strlen(frame->build_id) + 1, path_size = strlen(frame->path) + 1;
		u8 offset[AMP_VARINT_MAX];
		size_t offset_size = amp_put_varint(offset, frame->offset) - offset;

		if (length + offset_size + id_size + path_size > size)
			break;
		if (out) {
			memcpy(out + length, offset, offset_size);
			memcpy(out + length + offset_size, frame->build_id, id_size);
			memcpy(out + length + offset_size + id_size, frame->path, path_size);
		}
		length += offset_size + id_size + path_size;
	}
	return length;
}
