/* SPDX-License-Identifier: BSD-3-Clause */
/* A record of libCacheSim's oracleGeneral format. */
#ifndef AMP_SIM_ORACLE_RECORD_H
#define AMP_SIM_ORACLE_RECORD_H

#include <stdint.h>

struct oracle_record {
	uint32_t time; /* in seconds */
	uint64_t id;
	uint32_t size;
	int64_t next; /* the place of the next access to the object, from 1; or -1 */
} __attribute__((packed));

#endif
