# SPDX-License-Identifier: BSD-3-Clause
# Windows for faults of every kind, at full size.
# vm: --disk ext4 --disk ext4
# vm: --disk ext4 --disk ext4 --kernel stock
# vm: --disk ext4 --disk ext4 --kernel stock --linux 7.3

SCALE=1 RUNS=1
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

# assert_reads_at_most KIB WORKLOAD
assert_reads_at_most() {
	local lru

	begin_trials "$2"
	for lru in "${LRUS[@]}"; do
		average_trials "$2" auto "$lru"
		assert_le "${mean[read_kib]}" "$1" "$2, $lru"
	done
}

test_a_service_stops_thrashing_on_its_code() {
	assert_reads_at_most $((30 * MIB)) thrashing
	# Twice its hot pages. Stock takes over 15,000.
	assert_le "${mean[requests]}" 1600
}

workload many-places like=lookups about='Lookups from 1,000 places in the code, as in a large program'
run_many_places() { windows many-places 6000 1000 file96; }

test_code_that_seldom_faults_goes_by_its_file() {
	# Thrice the cache and the pages that are asked for.
	assert_reads_at_most $((3 * (24 * MIB + 6000 * 4))) many-places
}

test_a_fault_in_a_system_call_is_judged_like_any_other() {
	assert_reads_at_most $((2 * 64 * MIB)) sender
}

test_a_running_services_code_outlasts_a_siblings_scan() {
	begin_trials code-beside-scan
	average_trials code-beside-scan auto classic
	assert_eq "${mean[victim_read_kib]}" 0
}
