# SPDX-License-Identifier: BSD-3-Clause
# Choices of workloads that cross the groups. A set and a group of one name are chosen together.
# shellcheck disable=SC2034 # For scripts/bench.

declare -gA WORKLOAD_SETS=(
	[peers]='experts thrashing tight-compiler'
	# The tables of Documentation/evaluation.md, in their order.
	[manual]='rg sqlite postgres postgres-backup rocksdb-mixed ycsb-c ycsb-shuffled ycsb-b
		get-scan lmdb experts thrashing tight-compiler jvm link'
)
