/* SPDX-License-Identifier: BSD-3-Clause */
/* Reads the binary traces whose records have one size: oracleGeneral, lcs and vscsi. */
#ifndef AMP_SIM_RECORDS_H
#define AMP_SIM_RECORDS_H

#include "lib/stream.h"
#include "sim/formats/operation.h"
#include "sim/input.h"

struct record_format {
	enum input_format format;
	size_t header_size, size;
	/* Leaves a request without pages where the record has no bytes. */
	enum operation (*decode)(const unsigned char *record, struct request *request);
};

/* Each returns the format of a file that starts so, or NULL; with @asked, it needs less proof. */
const struct record_format *oracle_recognize(const void *start, size_t size, bool asked);
const struct record_format *lcs_recognize(const void *start, size_t size);
const struct record_format *vscsi_recognize(const void *start, size_t size, bool asked);

/* Takes over @stream. */
struct input *records_open(struct stream *stream, const struct record_format *format);

#endif
