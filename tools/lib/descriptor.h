/* SPDX-License-Identifier: BSD-3-Clause */
/* From an open file back to its name. */
#ifndef AMP_LIB_DESCRIPTOR_H
#define AMP_LIB_DESCRIPTOR_H

/* A path that leads to the file behind @fd, for the caller to free; or NULL. */
char *path_of_descriptor(int fd);

#endif
