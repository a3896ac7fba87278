# SPDX-License-Identifier: BSD-3-Clause
# Fails AMP's allocations one after another. Work must go on, and nothing may leak.
# vm: --kernel debug

readonly FAIL=/sys/kernel/debug/fail_amp PARTITIONS=/proc/amp_partitions EVERY_ONE_UP_TO=18

# fail_allocations FIRST COUNT; a COUNT of -1 is all from FIRST on.
fail_allocations() {
	echo 0 >$FAIL/verbose
	echo "$1" >$FAIL/space
	echo "$2" >$FAIL/times
	echo 100 >$FAIL/probability
}

# for_each_allocation SET_UP ACTION CHECK: fails the first allocation of ACTION, then
# the second, and so on until none is left. CHECK gets the action's status. Past
# EVERY_ONE_UP_TO they repeat, for one unwind rule after another, so a few will do.
for_each_allocation() {
	local nth status left failures=0

	for ((nth = 1; ; nth += nth < EVERY_ONE_UP_TO ? 1 : nth, failures++)); do
		"$1"
		fail_allocations "$nth" 1
		status=0
		"$2" || status=$?
		echo 0 >$FAIL/probability
		read -r left <$FAIL/times
		((left == 0)) || break
		"$3" "$status"
	done
	assert_eq "$status" 0 "$2, with all its memory"
	assert_le 2 "$nth" "allocations of $2"
	echo "$2 survived $failures failures"
	assert_nothing_leaks
}

assert_nothing_leaks() {
	turn_off
	for _ in {1..100}; do
		grep -q '^memory .* current=[^0]' $PARTITIONS || return 0
		sleep 0.1
	done
	fail "memory is still in use: $(<$PARTITIONS)"
}

turn_off() {
	echo off >$PARTITIONS
}

turn_on() {
	echo auto >$PARTITIONS
}

load_policy() {
	printf '%s\n' 'amp-policy 1' 'context 1234 loop' 'only-cgroup /covered' end >$PARTITIONS
}

# assert_mode MODE STATUS: a failure is reported, and changes nothing.
assert_mode() {
	local mode

	read -r _ mode <$PARTITIONS
	(($2 != 0)) || fail 'a failed allocation was not reported'
	assert_eq "$mode" "$1" 'the mode after a failure'
}

is_still_off() {
	assert_mode off "$1"
}

is_still_auto() {
	assert_mode auto "$1"
}

test_auto_stays_off_without_memory() {
	for_each_allocation true turn_on is_still_off
}

test_a_policy_leaves_the_old_state_without_memory() {
	mkdir /sys/fs/cgroup/covered
	turn_on
	for_each_allocation true load_policy is_still_auto
}

forget_contexts() {
	turn_off
	turn_on
}

read_data() {
	stress_read loop 1 0.1 data
}

went_on() {
	assert_eq "$1" 0 'the status of the reader'
	echo recount >$PARTITIONS
}

test_a_reader_goes_on_without_its_unwind_rules() {
	stress_read make data 1
	for_each_allocation forget_contexts read_data went_on
}

test_a_reader_goes_on_without_any_memory() {
	stress_read make data 1
	turn_on
	fail_allocations 1 -1
	read_data
	echo 0 >$FAIL/probability
	assert_match '^mode: auto' "$(<$PARTITIONS)"
	assert_nothing_leaks
}

trace_reader() {
	rm -f trace.*
	amp trace --quiet 1 trace -- stress_read loop 1 0.1 data 2>errors
}

# Either the tracer does not start, or only a name is lost.
tracer_coped() {
	if (($1)); then
		assert_match 'memory' "$(<errors)" 'the complaint'
	else
		amp dump trace.dat >/dev/null
	fi
}

test_the_tracer_refuses_or_goes_on_without_memory() {
	stress_read make data 1
	for_each_allocation true trace_reader tracer_coped
}
