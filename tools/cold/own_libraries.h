/* SPDX-License-Identifier: BSD-3-Clause */
/* Keeps amp itself from holding the libraries that it shares with other programs in the cache. */
#ifndef AMP_COLD_OWN_LIBRARIES_H
#define AMP_COLD_OWN_LIBRARIES_H

#include <sys/stat.h>

/* If @file is one of them, unmaps its pages. They fault back in should amp need them. */
void release_own_library(const struct stat *file);

#endif
