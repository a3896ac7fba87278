# SPDX-License-Identifier: BSD-3-Clause
# The seeded mixes, and the programs that play mixed work, make the accesses that they claim to.

# shellcheck source=../../../scripts/lib/workloads.sh
. "$REPO/scripts/lib/workloads.sh"

every_plan() {
	local seed

	for ((seed = 1; seed <= MIX_COUNT; seed++)); do plan_mix $seed; done
}

# offsets_read FILE COMMAND...: in KiB, a line for each read.
offsets_read() {
	strace -qq -s 0 -o calls -P "$PWD/$1" -e trace=pread64 "${@:2}"
	awk -F '[,)]' '{ print $4 / 1024 }' calls
}

# Figures of one release are compared with the next's.
test_a_seed_always_means_the_same_mix() {
	assert_eq "$(plan_mix 6)" \
		'new_cgroup uniform,pool/96,98304,16 loop,pool/8,16384,128 skewed,pool/48,49152,64'
}

test_the_mixes_have_every_pattern_in_every_layout() {
	every_plan | awk '{ for (i = 2; i <= NF; i++) { sub(/,.*/, "", $i); print $1, $i } }' |
		sort -u >pairs
	assert_eq "$(grep -vc mapped- pairs)" $((3 * 6))
	assert_eq "$(grep -o 'mapped-.*' pairs | sort -u | wc -l)" 4
}

test_the_mixes_have_every_combination_of_extras() {
	local seed extra

	for ((seed = 1; seed <= MIX_COUNT; seed++)); do
		for extra in "${!EXTRAS[@]}"; do ! has_extra $seed "$extra" || printf '%s ' "$extra"; done
		echo
	done >combinations
	assert_eq "$(sort -u combinations | wc -l)" 16
}

test_a_mapped_stream_faults_and_never_reads() {
	patterns fill 64 file
	assert_eq "$(offsets_read file streams 1 mapped-loop,file,64,16)" ''
	strace -qq -o calls -P "$PWD/file" -e trace=mmap streams 1 mapped-loop,file,64,16
	assert_match '^mmap\(NULL, 65536,' "$(<calls)"
}

test_a_stream_starts_a_process_for_each_record() {
	assert_eq "$(streams 1 starting,pwd,5,1 | wc -l)" 5
	assert_match 'false does not run' "$(assert_fails streams 1 starting,false,1,1 2>&1)"
}

test_a_server_goes_on_where_it_stopped() {
	patterns fill 384 file
	strace -qq -s 0 -o calls -P "$PWD/file" -e trace=pread64 patterns serve read file <<<$'256\n256' >answers
	assert_eq "$(awk -F '[,)]' '{ print $4 / 1024 }' calls | xargs) $(xargs <answers)" '0 128 256 0 done done'
}

test_a_loop_goes_round_and_a_scan_stops() {
	patterns fill 64 file
	assert_eq "$(offsets_read file streams 1 loop,file,96,16 | xargs)" '0 16 32 48 0 16'
	assert_eq "$(offsets_read file streams 1 loop,file,64,32 | xargs)" '0 32'
}

test_random_reads_follow_the_seed() {
	patterns fill 1024 file
	offsets_read file streams 1 uniform,file,400,4 >first
	assert_eq "$(wc -l <first)" 100
	assert_eq "$(offsets_read file streams 1 uniform,file,400,4)" "$(<first)"
	offsets_read file streams 2 uniform,file,400,4 >second
	assert_fails cmp -s first second
}

# Of 256 records, the first has a sixth of the reads.
test_the_popular_records_do_not_depend_on_the_seed() {
	local seed count offset favourites=()

	patterns fill 1024 file
	for seed in 1 2; do
		offsets_read file streams $seed skewed,file,4000,4 | sort | uniq -c | sort -nr >ranks
		read -r count offset <ranks
		assert_le 120 "$count"
		favourites+=("$offset")
	done
	assert_eq "${favourites[@]}"
}

test_a_temporary_file_is_read_back_and_deleted() {
	assert_eq "$(offsets_read spilled streams 1 temporary,spilled,384,128 | xargs)" '0 128 256'
	assert_fails test -e spilled
}

test_the_broker_sends_its_log_once_and_the_backlog_twice() {
	patterns fill 256 backlog
	strace -qq -y -o calls -e trace=sendfile broker log 384 128 backlog
	assert_eq "$(sed -E 's|.*/(log\|backlog)>, \[([0-9]+)\].*|\1:\2|' calls | xargs)" \
		'backlog:0 backlog:0 log:0 backlog:131072 backlog:131072 log:131072 log:262144'
}

test_bad_streams_are_named() {
	assert_match "called 'lop'" "$(assert_fails streams 1 lop,file,4,4 2>&1)"
	assert_match 'KIND,FILE' "$(assert_fails streams 1 loop,file 2>&1)"
	assert_match 'too large' "$(assert_fails streams 1 loop,file,1024,256 2>&1)"
	assert_match 'file: No such' "$(assert_fails streams 1 loop,file,4,4 2>&1)"
}
