/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What to do about a sampled fetch. */
#ifndef _MM_AMP_ADVICE_H
#define _MM_AMP_ADVICE_H

#include "fetch.h"

void amp_advice_update(struct amp_fetch *fetch);

#endif /* _MM_AMP_ADVICE_H */
