/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads libCacheSim's oracleGeneral. */
#ifndef AMP_SIM_ORACLE_H
#define AMP_SIM_ORACLE_H

#include "lib/stream.h"
#include "sim/input.h"

/* The format has no magic number, so this asks whether the records make sense. */
bool oracle_recognize(const void *start, size_t size);
/* Takes over @stream. */
struct input *oracle_open(struct stream *stream);

#endif
