# SPDX-License-Identifier: BSD-3-Clause
# How a trace starts and ends, in good order and in bad; and who may make one.
# vm: --cpus 2

# shellcheck source=../support/tracing.sh
. "$REPO/tools/tests/support/tracing.sh"

# refused PATTERN COMMAND...: it fails, with one line.
refused() {
	local said

	said=$(assert_fails "${@:2}" 2>&1)
	assert_match "$1" "$said"
	[[ $said != *$'\n'* ]] || fail "more than one line: $said"
}

test_a_key_stops_it_and_a_second_tracer_is_told() {
	local tracer

	cold_file file 64
	mkfifo keys
	amptrace 16 trace1 <>keys 2>log &
	tracer=$!
	await test -s trace1.dat
	assert_eq "$(awk '/^bytes_(used|free)/ { sum += $2 } END { print sum }' /proc/tracectl)" $((16 << 20))
	refused "held by amptrace \(process $tracer\)" amp trace 16 trace1
	known_io file scan 4096
	echo -n x >keys
	wait $tracer
	assert_match 'trace1.dat: [0-9]+ events in .*, none dropped' "$(<log)"
	assert_eq "$(tally trace1 file read)" '16 65536 16'
	assert_eq "$(tracer_status state) $(held_memory)" 'idle 0'
}

test_signals_leave_a_whole_trace() {
	local tracer status=0

	cold_file file 64
	amp trace -q 1 t </dev/null &
	tracer=$!
	await test -s t.dat
	known_io file scan 4096
	kill -INT $tracer
	wait $tracer
	assert_eq "$(tally t file read 2>&1)" '16 65536 16'

	amp trace -q 1 u -- bash -c 'known_io file scan 4096; echo >ready; exec sleep 600' &
	tracer=$!
	await test -s ready
	kill -TERM $tracer
	wait $tracer || status=$?
	assert_eq "$status $(tally u file read 2>&1)" '143 16 65536 0'
}

test_a_killed_tracer_frees_its_buffer() {
	amp trace -q 32 t </dev/null &
	await test -s t.dat
	assert_le $((32 << 20)) "$(held_memory)"
	kill -KILL $!
	wait $! 2>/dev/null || true
	assert_eq "$(tracer_status state) $(held_memory)" 'idle 0'
	assert_match 't.dat ends early' "$(amp dump t 2>&1)"
}

test_a_trace_is_longer_than_its_buffer_and_in_order() {
	cold_file file 1024
	amp trace -q -e cache 256K t -- known_io file mixed 4 12000 >/dev/null
	assert_le $((256 << 10)) "$(tracer_status bytes_recorded)"
	amp dump --csv t >t.csv
	assert_eq "$(awk -F, '$8 ~ /\/file$/ && $5 == "read" { reads++ } NR > 2 && $1 < time { back++ }
		{ time = $1 } END { print reads, back + 0 }' t.csv)" '48000 0'
}

test_a_full_buffer_drops_and_counts() {
	local kept dropped

	cold_file file 1024
	known_io file scan 131072
	# shellcheck disable=SC2016 # the traced shell's parent is the tracer
	amp trace -q -e cache 64K t -- bash -c 'kill -STOP $PPID; known_io file scan 4096 60
		kill -CONT $PPID' 2>log
	kept=$(tracer_status events_kept) dropped=$(tracer_status events_dropped)
	assert_match "t.dat: $kept events kept and $dropped dropped" "$(<log)"
	assert_le 15360 $((kept + dropped))
	assert_le 5000 "$dropped"
	assert_match "$dropped events dropped" "$(amp dump -o /dev/null t 2>&1)"
}

test_a_full_disk_leaves_a_readable_trace() {
	cold_file file 1024
	mkdir small
	mount -t tmpfs -o size=96K tmpfs small
	refused 'cannot write small/t.*No space left on device' amp trace -e cache small/t -- bash -c '
		sleep 1.5; head -c 1M /dev/zero >small/filler 2>/dev/null
		known_io file mixed 1 10000 >/dev/null; echo >finished'
	[[ -e finished ]] || fail 'the command was cut short'
	assert_match ' fault ' "$(amp dump small/t 2>/dev/null)"
	umount small
}

test_refusals_keep_an_older_trace() {
	local status=0

	amp trace -q t -- sh -c 'exit 3' || status=$?
	assert_eq $status 3
	cp t.dat before
	refused 'the buffer takes from 64 KiB to [0-9]+ MiB' amp trace 100000 t
	refused 'there is no process 99999' amp trace --pid 99999 t
	refused "there is no cgroup 'absent'" amp trace --cgroup absent t
	refused 'cannot create absent/t.dat' amp trace absent/t -- true
	status=0
	amp trace t -- no-such-program 2>log || status=$?
	assert_eq "$status $(<log)" '127 amp: cannot run no-such-program: command not found'
	cmp t.dat before
}

test_commands_by_hand() {
	local bad

	exec 3<>/proc/tracectl
	for bad in frobnicate 'size' 'size 1' 'size 65536 7' 'events some' 'pid x' 'context xyz'; do
		assert_fails printf '%s' "$bad" >&3
		[[ $(tracer_status refusal) != none ]] || fail "no cause for '$bad'"
	done
	assert_fails dd if="$BASH" bs=5000 count=1 status=none >&3
	assert_match 'at most 4096 bytes' "$(tracer_status refusal)"
	assert_fails echo start >/proc/tracectl
	printf 'SIZE\t1048576\r\n\nevents fds latency\nstart' >&3
	assert_eq "$(tracer_status state): $(tracer_status events)" 'tracing: cache fds latency'
	echo stop >/proc/tracectl
	assert_eq "$(tracer_status state)" stopped
	assert_le "$(tracer_status bytes_used)" "$(wc -c <&3)"
	exec 3>&-
	assert_eq "$(tracer_status state) $(held_memory)" 'idle 0'
}

test_only_root_may_use_it() {
	local file

	refused 'only root may use /proc/tracectl' as_nobody amp trace /tmp/t
	refused 'only root may use /proc/amp_profile' as_nobody amp top
	for file in /proc/tracectl /proc/amp_profile; do
		exec 3<>$file
		refused 'not permitted' as_nobody cat <&3
		refused 'not permitted' as_nobody sh -c '/bin/echo off >&3'
		refused 'not permitted' unshare --user --map-root-user cat $file
		refused 'not permitted' unshare --user --map-root-user cat <&3
	done
}
