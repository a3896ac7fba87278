/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
#ifndef _MM_AMP_TRIAL_H
#define _MM_AMP_TRIAL_H

#include "fetch.h"

bool amp_trial_goes_on(const struct amp_fetch *fetch, const struct amp_evidence *evidence);
void amp_trial_demoted(struct amp_fetch *fetch);
void amp_trial_saved(struct amp_cache *cache, const struct amp_partition *partition, s64 reads);

#endif /* _MM_AMP_TRIAL_H */
