# SPDX-License-Identifier: BSD-3-Clause
# Data that is in use outlives a sibling's scans and loops.
# vm: --disk ext4 --disk ext4

SCALE=2 RUNS=1
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

# assert_rereads_at_most KIB WORKLOAD...: the service, unless it rereads more under stock.
assert_rereads_at_most() {
	local name lru stock

	begin_trials "${@:2}"
	for name in "${@:2}"; do
		for lru in "${LRUS[@]}"; do
			run_trial "$name" stock "$lru"
			stock=${trial[victim_read_kib]}
			amp_trial "$name" auto "$lru"
			assert_le "${trial[victim_read_kib]}" $((stock > $1 ? stock : $1)) "$name, $lru"
		done
	done
}

test_a_hot_set_in_use_outlives_a_backup() {
	assert_near_floor 10 auto sibling-backup
}

test_a_hot_set_that_is_read_outlives_one_to_eight_scans() {
	assert_near_floor 10 auto read-scans-{1,8}
}

test_a_hot_set_that_is_mapped_outlives_one_to_eight_scans() {
	assert_near_floor 10 auto mapped-scans-{1,8}
}

test_a_service_that_only_hits_keeps_its_pages() {
	assert_rereads_at_most $((24 * MIB * 5 / 100)) only-hits
}

test_a_service_that_returns_rereads_its_data_once_at_most() {
	assert_rereads_at_most $((20 * MIB)) gone-quiet
}
