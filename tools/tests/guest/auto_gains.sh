# SPDX-License-Identifier: BSD-3-Clause
# What auto gains, with no trace and no policy.
# vm: --disk ext4 --disk ext4

SCALE=4
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

test_plain_loops_come_within_15_percent_of_their_floor() {
	assert_near_floor 15 auto cat mapped
}

test_shuffled_passes_come_within_35_percent() {
	assert_near_floor 35 auto shuffled
}

test_a_loop_beside_a_log_writer_reads_a_quarter() {
	local lru

	begin_trials log-writer
	for lru in "${LRUS[@]}"; do
		run_trial log-writer auto "$lru"
		# Stock misses on all 12 passes.
		assert_le "${trial[read_kib]}" $((trial[floor_kib] * 12 / 4)) "$lru"
	done
}

workload hot-twice like=hot-set about='tar reads 320, and in it a set of 32 that was read twice'
run_hot_twice() { patterns loop 2 files320/{000..031} && "${TAR[@]}" files320; }
inspect_hot_twice() { note_kept_percent "$DATA"/files320/{000..031}; }

test_a_hot_set_outlasts_tar() {
	local lru

	begin_trials hot-twice
	run_trial hot-twice stock mglru
	assert_le "${trial[kept_percent]}" 50 stock
	for lru in "${LRUS[@]}"; do
		run_trial hot-twice auto "$lru"
		assert_le 95 "${trial[kept_percent]}" "$lru"
	done
}
