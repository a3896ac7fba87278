/* SPDX-License-Identifier: BSD-3-Clause */
/* Writes policies, with the evidence for each rule in comments. */
#ifndef AMP_POLICY_WRITER_H
#define AMP_POLICY_WRITER_H

#include "lib/bps.h"
#include "policy/control.h"

/*
 * Both return the number of rules, and never write more than the kernel takes.
 * @unlisted is default or auto.
 */
size_t policy_from_bps(const struct bps *bps, enum amp_pattern unlisted, FILE *out);
size_t policy_from_status(const struct status *status, enum amp_pattern unlisted, FILE *out);

#endif
