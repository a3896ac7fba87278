# SPDX-License-Identifier: BSD-3-Clause
# What auto gains, with no trace and no policy.
# vm: --disk ext4 --disk ext4

: "${SCALE:=4}"
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

test_plain_loops_come_within_15_percent_of_their_floor() {
	assert_near_floor 15 auto cat mapped
}

test_shuffled_passes_come_within_35_percent() {
	assert_near_floor 35 auto shuffled
}

# Stock misses on all 12 passes, so a quarter of that is three times the floor.
test_a_loop_beside_a_log_writer_reads_a_quarter() {
	# At full size: in a smaller cache, readahead and unflushed pages use up the margin.
	# shellcheck disable=SC2034 # The workloads' unit of size.
	MIB=1024
	assert_near_floor 200 auto log-writer
}

workload hot-twice like=hot-set data='files160 files320' \
	about='tar, which has run before, reads 320, and in it a set of 32 that was read twice'
prime_hot_twice() { scan_before work "${TAR[@]}" files160; }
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
