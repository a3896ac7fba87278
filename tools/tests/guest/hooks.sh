# SPDX-License-Identifier: BSD-3-Clause
# One case for each hook and each action, which fails if that is broken. The engine's decisions
# are tested on the host, and how near it comes to the floor by make check.
# vm: --disk ext4 --disk ext4
# vm: --disk ext4 --disk ext4 --kernel stock
# vm: --disk ext4 --disk ext4 --kernel stock --linux 7.3

# At full size, so that readahead takes little of the cache on any Linux.
SCALE=1 RUNS=1
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"
# shellcheck source=../support/counting.sh
. "$REPO/tools/tests/support/counting.sh"

test_pages_join_when_they_are_read_and_leave_when_they_are_removed() {
	start_counting cached
	counted cat file
	assert_file_is_counted read
	rm file
	assert_le "$(counted_kib)" $((FILE_KIB / 10)) removed
}

test_pages_join_when_they_are_written() {
	start_counting cached
	counted dd if=/dev/zero of=file bs=64K count=$((FILE_KIB / 64)) conv=notrunc status=none
	assert_file_is_counted written
}

test_pages_join_when_they_are_faulted_in() {
	start_counting cached
	counted patterns mapped 1 file
	assert_file_is_counted mapped
}

test_pages_leave_when_they_are_collapsed() {
	local status=0

	start_counting
	counted cat file
	patterns collapse file || status=$?
	((status != 3)) || skip 'this kernel makes no huge pages of files'
	assert_eq "$status" 0
	rm file
	assert_le "$(counted_kib)" $((FILE_KIB / 10)) removed
}

# assert_no_hits COMMAND...: it reads files in "tree" once, and may write "copy".
assert_no_hits() {
	rm -f copy
	amp evict tree
	set_mode auto
	"$@"
	assert_le 12000 "$(partition_sum fetched "comm=$1")" "$*"
	assert_le "$(partition_sum near "comm=$1")" 128 "$*"
}

# Calls end inside pages and cross windows. Of so many files, some hash as the archive does.
test_one_pass_has_no_hits() {
	local size

	mkdir tree
	patterns fill 64 tree/{1..400}
	patterns fill 51200 tree/large
	assert_no_hits tar -cf copy tree
	assert_no_hits patterns mapped 1 tree/large
	for size in 3000 16K 70000; do
		assert_no_hits dd if=tree/large of=copy bs=$size status=none
	done
}

# assert_half_the_gap_is_closed WORKLOAD LRU: from stock to the floor.
assert_half_the_gap_is_closed() {
	local stock

	begin_trials "$1"
	average_trials "$1" stock "$2"
	stock=${mean[read_kib]}
	assert_le $((mean[floor_kib] * 11 / 10)) "$stock" "$1, $2: stock leaves something to gain"
	average_trials "$1" auto "$2"
	assert_le "${mean[read_kib]}" $(((stock + mean[floor_kib]) / 2)) "$1, $2"
}

workload short-loop like=cat data=file96 limit=68 about='cat 8 times over 96'
run_short_loop() { for _ in {1..8}; do cat file96; done; }
floor_short_loop() { loop_floor $((96 * MIB)) 8 "$1"; }

test_a_loop_keeps_part_of_its_pages() {
	assert_half_the_gap_is_closed short-loop classic
	assert_half_the_gap_is_closed short-loop mglru
}

workload short-mapped like=short-loop data=file96 limit=68 about='8 passes over a mapped 96'
run_short_mapped() { patterns mapped 8 file96; }

test_a_mapped_loop_keeps_part_of_its_pages() {
	assert_half_the_gap_is_closed short-mapped classic
}

test_a_siblings_scan_leaves_first_under_a_shared_limit() {
	assert_half_the_gap_is_closed read-scans-1 mglru
	assert_le 1 "$(status_of evicted_pages)"
}

test_a_log_is_flushed_to_make_room_for_a_loop() {
	assert_half_the_gap_is_closed log-writer mglru
}

# Reclaim wakes the flusher for the same reason, but only when it has run out of clean pages.
test_demoting_dirty_pages_wakes_the_flusher() {
	local tracing=/sys/kernel/tracing mode wakes=()

	mountpoint -q $tracing || mount -t tracefs tracefs $tracing || skip 'this kernel has no tracing'
	begin_trials log-writer
	echo 1 >$tracing/events/writeback/writeback_start/enable
	for mode in stock auto; do
		: >$tracing/trace
		run_trial log-writer $mode mglru
		wakes+=("$(awk '/reason=vmscan/ { count++ } END { print count + 0 }' $tracing/trace)")
	done
	echo 0 >$tracing/events/writeback/writeback_start/enable
	echo "woken ${wakes[0]} times under stock, and ${wakes[1]} under auto"
	assert_le $((wakes[0] + trial[written_kib] / 8192)) "${wakes[1]}" 'once in 8 MiB'
}

# assert_windows_save WORKLOAD KEY PERCENT: of stock's figure.
assert_windows_save() {
	local stock

	begin_trials "$1"
	average_trials "$1" stock classic
	stock=${mean[$2]}
	average_trials "$1" auto classic
	assert_le "${mean[$2]}" $((stock * (100 - $3) / 100)) "$1, $2"
}

test_a_fault_gets_a_narrower_window() {
	# The number of lookups follows the scale.
	SCALE=4 assert_windows_save lookups read_kib 50
}

test_a_read_gets_a_wider_window() {
	assert_windows_save records requests 15
}

pages_of() {
	partition_sum pages " cgroup=$(stat -c %i "$CGROUPS/$1") "
}

# use_in_every_way NAME: 1,024 pages by each.
use_in_every_way() {
	in_cgroup "$1" dd if=/dev/zero of="$1.written" bs=1M count=4 status=none
	in_cgroup "$1" cat "$1.read"
	in_cgroup "$1" patterns mapped 1 "$1.mapped"
}

# assert_woken_by NAME COMMAND...
assert_woken_by() {
	local file seconds=/sys/module/amp/parameters/seconds_until_rest

	echo off >$PROC
	for file in "$1".{read,mapped}; do in_cgroup "$1" dd if=/dev/zero of="$file" bs=1M count=4 status=none; done
	echo 0 >$seconds
	echo auto >$PROC
	# What the test itself runs has to be cached too.
	use_in_every_way "$1" && pages_of "$1" >/dev/null && service_count "$1" used >/dev/null
	echo auto >$PROC
	sleep 2
	echo 60 >$seconds
	use_in_every_way "$1"
	assert_le "$(pages_of "$1")" 256 'pages seen at rest'
	assert_le 900 "$(service_count "$1" used)" "pages that count for the service's need"
	assert_le "$(service_count "$1" used)" 1300 'the same'
	"${@:2}"
	use_in_every_way "$1"
	assert_le 2800 "$(pages_of "$1")" 'pages seen afterwards'
}

test_the_hooks_rest_until_a_page_is_read_from_disk() {
	dd if=/dev/zero of=cold bs=64K count=1 oflag=direct status=none
	assert_woken_by fetching in_cgroup backup cat cold
}

evict_victim() {
	echo 64K >"$CGROUPS/victim/memory.reclaim"
}

test_the_hooks_rest_until_a_page_is_evicted() {
	in_cgroup victim dd if=/dev/zero of=victim bs=1M count=1 conv=fsync status=none
	assert_woken_by evicting evict_victim
}
