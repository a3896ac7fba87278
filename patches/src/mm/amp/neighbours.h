/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _MM_AMP_NEIGHBOURS_H
#define _MM_AMP_NEIGHBOURS_H

#include "claim.h"

bool amp_fills_hole(struct amp_state *state, const struct amp_use *use);

#endif /* _MM_AMP_NEIGHBOURS_H */
