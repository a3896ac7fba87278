/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Replays writes against a RAM write cache of every size at once. A page stays
 * in such a cache until it is deleted, synced, or pushed out as the one written
 * longest ago; what remains at the end goes to disk. Counts are in pages.
 */
#ifndef AMP_REPLAY_H
#define AMP_REPLAY_H

#include <stdint.h>

struct replay;

struct replay_outcome {
	uint64_t disk; /* written to disk in all */
	uint64_t overflow; /* of those, for lack of room */
};

struct replay *replay_new(void);
void replay_free(struct replay *replay);

/* File numbers are dense. */
void replay_write(struct replay *replay, uint32_t file, uint64_t page);
void replay_delete(struct replay *replay, uint32_t file, uint64_t page, uint64_t pages);
void replay_sync(struct replay *replay, uint32_t file);
void replay_sync_all(struct replay *replay);
/* Ends the replay; only the functions below may follow. */
void replay_finish(struct replay *replay);

struct replay_outcome replay_at(const struct replay *replay, uint64_t size);
/* The smallest size that writes at most 1% more to disk than any. */
uint64_t replay_enough(const struct replay *replay);
/* The smallest size that never overflows. */
uint64_t replay_peak(const struct replay *replay);

#endif
