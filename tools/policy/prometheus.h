/* SPDX-License-Identifier: BSD-3-Clause */
/* The kernel's status in the text format of Prometheus. */
#ifndef AMP_POLICY_PROMETHEUS_H
#define AMP_POLICY_PROMETHEUS_H

#include "policy/cgroup_paths.h"
#include "policy/control.h"

void prometheus_write(const struct status *status, const struct cgroup_paths *paths, FILE *out);

#endif
