# SPDX-License-Identifier: BSD-3-Clause
# The profile's counters for known work, and traces of the contexts that it finds.
# A quick host would end a request before anybody could wait for it, so the disk is slow.
# vm: --throttle 25000000,100

# shellcheck source=../support/tracing.sh
. "$REPO/tools/tests/support/tracing.sh"

# figures FUNCTION KEY...: of the busiest context in the file "report" that has this frame.
figures() {
	jq -r --arg frame "$1" '[.contexts[] | select(.stack | test("[ :]" + $frame + "[. ]"))] |
		max_by(.accesses) as $context | [$context[$ARGS.positional[]]] | join(" ")' \
		--args "${@:2}" <report
}

test_data_read_once_shows_no_reuse() {
	local accesses hits misses ahead disk waited

	cold_file once 4096
	cold_file picked 1024
	cold_file mapped 1024
	amp top --json -- bash -ec 'known_io once scan 1000; known_io picked pick
		known_io mapped load_mapped' >report
	read -r accesses hits misses ahead disk waited \
		<<<"$(figures scan accesses hits misses readahead disk_bytes io_wait_ns)"
	assert_eq "$hits $misses $ahead $disk" "0 1 1023 $((4 << 20))"
	assert_le 3000 "$accesses"
	assert_le "$accesses" 5400
	assert_eq "$(figures pick accesses hits misses readahead disk_bytes samples threads)" \
		'128 0 128 0 524288 0 1'
	assert_le 1 "$waited" "the scan's wait for the disk"
	assert_le 1 "$(figures pick io_wait_ns)" "the picker's wait for the disk"
	assert_eq "$(figures load_mapped hits misses readahead)" '0 1 255'
	assert_eq "$(head -n 1 /proc/amp_profile) $(held_memory)" 'state: off 0'
}

test_samples_threads_and_lock_waits() {
	local accesses hits misses threads

	cold_file file 1024
	cold_file page 4
	known_io file scan 131072
	amp top --on
	known_io file mixed 5 8000 >/dev/null
	known_io page want_lock 30
	amp top --total --json >report
	assert_match '^CONTEXT +~ACCESSES +~HITS +MISSES' "$(amp top --total)"
	amp top --off
	read -r accesses hits misses threads <<<"$(figures busy_read accesses hits misses threads)"
	assert_eq "$hits $misses $threads" "$accesses 0 5"
	# The estimate's standard deviation is 2.3%.
	assert_le 35000 "$accesses" accesses
	assert_le "$accesses" 45000 accesses
	assert_le 1 "$(figures want_lock lock_wait_ns)" 'the wait for a lock'
	assert_eq "$(figures busy_read lock_wait_ns io_wait_ns)" '0 0'
	assert_match 'the profile is off' "$(assert_fails amp top --total 2>&1)"
}

test_one_user_cannot_crowd_the_others_out() {
	cp "$REPO/build/programs/odd_stacks" .
	truncate -s 16M holes
	cold_file picked 64
	amp top --on
	as_nobody ./odd_stacks holes many 4096 4096 >/dev/null
	known_io picked pick
	grep '^context' /proc/amp_profile >contexts
	assert_le "$(held_memory)" $((8 << 20))
	amp top --off
	assert_le 2000 "$(wc -l <contexts)"
	assert_match ' misses=8 readahead=0 disk_bytes=32768 .* comm=known_io$' "$(grep known_io contexts)"
	assert_eq "$(held_memory)" 0
}

test_a_chosen_context_is_traced_whole_and_alone() {
	local function

	cold_file file 1024
	amp trace -q -e cache all -- known_io file mixed 1 2000 >/dev/null
	# The second shares its site with the busy context.
	for function in rare_read twin_read; do
		amp trace -q --context "$(context_of all $function)" t -- known_io file mixed 2 5000 >/dev/null
		assert_eq "$(query t '{ print c["op"], c["context"], (c["latency_ns"] > 0) }' | uniq -c | xargs)" \
			"10 read $(context_of all $function) 1" $function
	done
}

test_hottest_does_both_steps() {
	cold_file file 1024
	amp trace --hottest 1 t -- bash -c 'until grep -q picked log || ((SECONDS > 120)); do
		known_io file mixed 1 5000; done; known_io file mixed 1 1000' >/dev/null 2>log
	assert_match "picked context $(context_of t busy_read) of known_io" "$(<log)"
	assert_eq "$(query t '{ print c["context"] }' | uniq)" "$(context_of t busy_read)"
	assert_le 998 "$(tracer_status events_kept)"
	assert_match 'before the hottest' "$(assert_fails amp trace -q --hottest 1 --warm-up 1h u -- true 2>&1)"
}

test_an_interrupted_command_is_reported_and_is_no_success() {
	local status=0

	amp top --json -- sh -c ': >ready; exec sleep 600' >report &
	await test -e ready
	kill -TERM $!
	wait $! || status=$?
	assert_eq "$status" 143
	assert_json report '.interval_ns > 0'
	assert_status 3 amp top -- sh -c 'exit 3' >/dev/null
}

test_the_live_screen_fits_and_obeys_keys() {
	local screen

	mkfifo keys
	script -qec 'stty cols 80 rows 12; amp top --interval 200ms' /dev/null <>keys >screen &
	await grep -qs 'by disk' screen
	echo -n s >keys
	await grep -q 'by accesses' screen
	await grep -q '^CONTEXT' screen
	echo -n q >keys
	wait $!
	screen=$(sed 's/\x1b\[[0-9]*[HJ]//g; s/\r//' screen)
	assert_le "$(wc -L <<<"$screen")" 80
	assert_eq "$(held_memory)" 0
}
