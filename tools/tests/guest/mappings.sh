# SPDX-License-Identifier: BSD-3-Clause
# Mapped files, with each kernel's own folios and readahead.
# vm: --disk ext4 --disk ext4
# vm: --disk ext4 --disk ext4 --kernel stock
# vm: --disk ext4 --disk ext4 --kernel stock --linux 7.3

SCALE=1
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

test_a_large_mapped_loop_is_near_its_floor_in_no_more_requests() {
	local lru stock

	begin_trials mapped-large
	for lru in "${LRUS[@]}"; do
		RUNS=1 average_trials mapped-large stock "$lru"
		stock=${mean[requests]}
		RUNS=1 average_trials mapped-large auto "$lru"
		assert_le "${mean[read_kib]}" $((mean[floor_kib] * 120 / 100)) "$lru, near the floor"
		assert_le "${mean[requests]}" "$stock" "$lru, requests"
	done
}

# cat's advice doubles Linux's windows.
test_a_loop_that_is_read_is_near_its_floor() {
	RUNS=1 assert_near_floor 15 auto cat
}

workload long-loop like=cat limit=40 about='cat 5 times over a file of five times the cache'
run_long_loop() { for _ in {1..5}; do cat file200; done; }
floor_long_loop() { loop_floor $((200 * MIB)) 5 "$1"; }

# Short windows would save it few bytes, for many requests.
test_a_loop_that_mostly_misses_takes_no_more_requests() {
	RUNS=1 assert_no_worse 3 auto long-loop
}

test_announced_records_stay_or_leave_whole() {
	RUNS=1 assert_no_worse 3 auto experts-advised
}

workload mapped-turning like=back-and-forth about='10 passes over a mapping, back and forth'
run_mapped_turning() { patterns mapped-turning 10 2 file96; }

# assert_turning_costs_no_more KEY
assert_turning_costs_no_more() {
	local lru stock

	begin_trials mapped-turning
	for lru in "${LRUS[@]}"; do
		average_trials mapped-turning stock "$lru"
		stock=${mean[$1]}
		average_trials mapped-turning auto "$lru"
		assert_le "${mean[$1]}" $((stock * 103 / 100)) "$lru, $1"
	done
}

test_a_mapping_that_turns_round_costs_no_more_requests() {
	RUNS=3 assert_turning_costs_no_more requests
}

test_a_mapping_that_turns_round_costs_no_more_bytes() {
	RUNS=3 assert_turning_costs_no_more read_kib
}

workload mapped-far like=mapped-large limit=20 about='3 passes over a mapping of fifteen times the cache'
run_mapped_far() { patterns mapped 3 file300; }
floor_mapped_far() { loop_floor $((300 * MIB)) 3 "$1"; }

workload mapped-once like=mapped-large about='One pass over a mapped file of 300'
run_mapped_once() { patterns mapped 1 file300; }
floor_mapped_once() { echo $((300 * MIB)); }

test_a_mapping_that_auto_cannot_help_costs_no_more() {
	MORE_REQUESTS=3 RUNS=1 assert_no_worse 3 auto mapped-far mapped-once
}

workload watched like=mapped data=file96 limit=68 programs=patterns about='4 passes over a mapped 96'
run_watched() { patterns mapped 4 file96; }
inspect_watched() {
	counter "$TRIAL_CGROUP/memory.stat" pgfault
	trial[faults]=$count
}

workload watched-with-room like=watched data=file96 limit=128 about='The same with room for it all'

# note_runs WORKLOAD MODE LRU: adds five lines to each of the files MODE.KEY.
note_runs() {
	local key SECRET

	for SECRET in {1..5}; do
		amp_trial "$@"
		for key in faults read_kib requests; do echo "${trial[$key]}" >>"$2.$key"; done
	done
}

# Stock's own runs differ, so the test is whether every run that is observed costs more than
# every one that is not. By chance, that happens once in 252.
test_observing_adds_no_faults_bytes_or_requests() {
	local name lru key

	begin_trials watched
	for name in watched watched-with-room; do
		for lru in "${LRUS[@]}"; do
			note_runs "$name" stock "$lru"
			note_runs "$name" observe "$lru"
			for key in faults read_kib requests; do
				assert_le "$(sort -n observe.$key | head -n 1)" \
					$(($(sort -n stock.$key | tail -n 1) * 101 / 100)) "$name, $lru, $key"
			done
			rm stock.* observe.*
		done
	done
}
