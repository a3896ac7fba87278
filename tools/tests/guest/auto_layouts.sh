# SPDX-License-Identifier: BSD-3-Clause
# Loops and backups on two nodes, in memory above 16 TiB, and under cgroup v1.
# vm: --disk ext4 --disk ext4 --nodes 2 --cpus 2
# vm: --disk ext4 --disk ext4 --high-memory 512
# vm: --disk ext4 --disk ext4 --cgroup-v1

SCALE=4 RUNS=1
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

# on_node N COMMAND...: its pages come from that node, if there are two.
on_node() {
	taskset -c $(($1 % $(nproc))) "${@:2}"
}

workload hopping like=parent-turns about='The same, on two nodes in turn'
run_hopping() { for pass in {1..5}; do in_child "$((pass % 2))" on_node "$pass" patterns loop 1 file150; done; }

test_loops_come_within_10_percent_of_their_floor() {
	assert_near_floor 10 auto hopping new-loop
}

workload far-scan like=known-scan about='The same, the scan on another node'
run_far_scan() { on_node 0 patterns loop 2 hot32 && in_child scan on_node 1 cat scan160; }

test_a_hot_set_outlasts_a_siblings_scan() {
	assert_hot_set_kept far-scan
}

# Of /proc/amp_partitions, in KiB.
peak_of() {
	awk -F '[ =]' -v purpose="$1" '$1 == "memory" && $2 == purpose { print int($6 / 1024) }' $PROC
}

test_tables_follow_the_ram_and_not_its_addresses() {
	local count

	counter /proc/meminfo MemTotal:
	echo off >$PROC
	echo auto >$PROC
	# Four bytes a page, for two loads at once, and what does not grow.
	assert_le "$(peak_of page_tags)" $((count / 512 + 512))
	amp trace 1 trace -- cat /etc/passwd >/dev/null
	assert_le "$(peak_of trace_tables)" 1536
}
