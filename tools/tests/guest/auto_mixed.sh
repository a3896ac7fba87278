# SPDX-License-Identifier: BSD-3-Clause
# Writers and mixed work cost no more than under stock, and the status tells the truth.
# vm: --disk ext4 --disk ext4 --swap 64

SCALE=4
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

test_a_temporary_file_is_left_to_stock() {
	local lru

	begin_trials temp-rounds
	for lru in "${LRUS[@]}"; do
		amp_trial temp-rounds auto "$lru"
		assert_le 1 "$(partition_sum demoted ' comm=patterns$')" "$lru, the scan"
		assert_le 1 "$(partition_sum fetched ' comm=dd$')" "$lru"
		assert_eq "$(partition_sum demoted ' comm=dd$')" 0 "$lru"
	done
}

test_a_lagging_consumer_reads_no_more_than_under_stock() {
	local lru stock

	begin_trials lagging
	for lru in "${LRUS[@]}"; do
		run_trial lagging stock "$lru"
		stock=${trial[read_kib]}
		amp_trial lagging auto "$lru"
		assert_le "${trial[read_kib]}" $((stock + 1024)) "$lru"
		assert_le "${trial[saved_read_kib]}" "$stock" "$lru"
	done
}

# In each a new loop would fit, after work that makes it look like a scan.
test_seeded_mixes() {
	assert_no_worse 10 auto mix-17 mix-34
}

# Classic LRU keeps this set by itself, and MGLRU does not.
workload set-and-scan like=temp-rounds about='A set of 16 is read twice, and again after a scan of 70'
run_set_and_scan() { patterns loop 2 file16 && patterns other-loop 1 file70 && patterns loop 1 file16; }

test_the_saving_and_its_prediction_are_against_the_lru_in_use() {
	local lru mode stock saved claim claims

	begin_trials set-and-scan
	for lru in "${LRUS[@]}"; do
		run_trial set-and-scan stock "$lru"
		stock=${trial[read_kib]} claims=()
		for mode in observe auto; do
			amp_trial set-and-scan $mode "$lru"
			claims+=("${trial[saved_read_kib]}" $((trial[saved_requests] * 128)))
		done
		saved=$((stock - trial[read_kib]))
		echo "$lru: saved $saved KiB; claimed ${claims[*]}"
		for claim in "${claims[@]}"; do
			assert_le $((claim > saved ? claim - saved : saved - claim)) $((16 * MIB / 4)) "$lru"
		done
	done
}
