// SPDX-License-Identifier: BSD-3-Clause
/*
 * A stack algorithm: a cache of size n holds the top n slots of one stack. A
 * page that leaves makes its slot a hole, and a write pushes slots down only as
 * far as the topmost hole. A page's depth thus never falls, and its depth when
 * its stay ends is the smallest cache that it would not have overflowed from.
 */
#include "analysis/replay.h"

#include "lib/alloc.h"
#include "lib/recency.h"

#define ENOUGH_WITHIN_PERCENT 1

struct file {
	struct map slots; /* by page */
	bool listed;
};

struct slot {
	uint64_t time; /* when it was last put on top */
	/* Of stays that ended at the depth of this slot's number, plus 1; later, up to it. */
	uint64_t ended, absorbed;
};

struct replay {
	struct recency stack; /* of slot numbers */
	struct slot *slots;
	size_t slot_count, slot_capacity;
	uint64_t *holes; /* a heap of slot numbers, the topmost first */
	size_t hole_count, hole_capacity;
	struct file *files;
	size_t file_capacity;
	uint32_t *unsynced;
	size_t unsynced_count, unsynced_capacity;
	uint64_t writes;
};

struct replay *replay_new(void)
{
	struct replay *replay = xcalloc(1, sizeof(*replay));

	replay->stack.count_consecutive = true;
	return replay;
}

void replay_free(struct replay *replay)
{
	if (!replay)
		return;
	for (size_t i = 0; i < replay->file_capacity; i++)
		map_free(&replay->files[i].slots);
	recency_free(&replay->stack);
	free(replay->slots);
	free(replay->holes);
	free(replay->files);
	free(replay->unsynced);
	free(replay);
}

static bool is_above(const struct replay *replay, uint64_t slot, uint64_t other)
{
	return replay->slots[slot].time > replay->slots[other].time;
}

static void add_hole(struct replay *replay, uint64_t slot)
{
	size_t place = replay->hole_count;

	(void)ARRAY_APPEND(replay->holes, replay->hole_count, replay->hole_capacity);
	for (; place && is_above(replay, slot, replay->holes[(place - 1) / 2]);
	     place = (place - 1) / 2)
		replay->holes[place] = replay->holes[(place - 1) / 2];
	replay->holes[place] = slot;
}

static uint64_t take_topmost_hole(struct replay *replay)
{
	uint64_t *holes = replay->holes, topmost = holes[0], last = holes[--replay->hole_count];
	size_t place = 0;

	for (size_t child = 1; child < replay->hole_count; child = 2 * place + 1) {
		if (child + 1 < replay->hole_count &&
		    is_above(replay, holes[child + 1], holes[child]))
			child++;
		if (is_above(replay, last, holes[child]))
			break;
		holes[place] = holes[child];
		place = child;
	}
	holes[place] = last;
	return topmost;
}

static void end_stay(struct replay *replay, uint64_t slot, bool absorbed)
{
	struct slot *tally = &replay->slots[recency_depth(&replay->stack, slot) - 1];

	tally->ended++;
	tally->absorbed += absorbed;
	add_hole(replay, slot);
}

static void end_absorbed(void *replay, uint64_t slot)
{
	end_stay(replay, slot, true);
}

static void end_synced(void *replay, uint64_t slot)
{
	end_stay(replay, slot, false);
}

static struct file *file_of(struct replay *replay, uint32_t file)
{
	replay->files = xgrow(replay->files, &replay->file_capacity, (size_t)file + 1,
			      sizeof(*replay->files));
	return &replay->files[file];
}

void replay_write(struct replay *replay, uint32_t file, uint64_t page)
{
	struct file *written = file_of(replay, file);
	bool added;
	uint64_t *slot = map_insert(&written->slots, page, &added);

	if (!added)
		end_absorbed(replay, *slot);
	if (replay->hole_count) {
		*slot = take_topmost_hole(replay);
	} else {
		*slot = replay->slot_count;
		(void)ARRAY_APPEND(replay->slots, replay->slot_count, replay->slot_capacity);
	}
	replay->slots[*slot].time = ++replay->writes;
	recency_access(&replay->stack, *slot);

	if (!written->listed)
		*ARRAY_APPEND(replay->unsynced, replay->unsynced_count, replay->unsynced_capacity) =
			file;
	written->listed = true;
}

void replay_delete(struct replay *replay, uint32_t file, uint64_t page, uint64_t pages)
{
	map_take_range(&file_of(replay, file)->slots, page, pages, end_absorbed, replay);
}

void replay_sync(struct replay *replay, uint32_t file)
{
	map_take_range(&file_of(replay, file)->slots, 0, UINT64_MAX, end_synced, replay);
}

void replay_sync_all(struct replay *replay)
{
	while (replay->unsynced_count) {
		uint32_t file = replay->unsynced[--replay->unsynced_count];

		replay_sync(replay, file);
		replay->files[file].listed = false;
	}
}

void replay_finish(struct replay *replay)
{
	replay_sync_all(replay);
	for (size_t i = 1; i < replay->slot_count; i++) {
		replay->slots[i].ended += replay->slots[i - 1].ended;
		replay->slots[i].absorbed += replay->slots[i - 1].absorbed;
	}
}

struct replay_outcome replay_at(const struct replay *replay, uint64_t size)
{
	size_t depth = min_t(uint64_t, size, replay->slot_count);
	struct slot within = depth ? replay->slots[depth - 1] : (struct slot){ 0 };

	return (struct replay_outcome){ .disk = replay->writes - within.absorbed,
					.overflow = replay->writes - within.ended };
}

uint64_t replay_enough(const struct replay *replay)
{
	uint64_t least = replay_at(replay, replay->slot_count).disk, size = 0;

	while (replay_at(replay, size).disk > least + least * ENOUGH_WITHIN_PERCENT / 100)
		size++;
	return size;
}

uint64_t replay_peak(const struct replay *replay)
{
	return replay->slot_count;
}
