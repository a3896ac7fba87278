# SPDX-License-Identifier: BSD-3-Clause
# How amp cold runs, stops and reports a command. Only the test's own file is evicted.

# shellcheck source=../support/cold.sh
. "$REPO/tools/tests/support/cold.sh"

cold() {
	echo data >file
	echo file >list
	amp cold --files-from list "$@"
}

# assert_gone FILE: no process whose number is in FILE is alive.
assert_gone() {
	local pid

	[[ -s $1 ]] || fail "no process was started"
	while read -r pid; do
		[[ ! -e /proc/$pid ]] || fail "process $pid is still there"
	done <"$1"
}

test_runs_are_announced_and_counted() {
	cold -n 3 --prepare 'printf p >>runs' -- sh -c 'printf r >>runs' >report 2>log
	assert_eq "$(<runs)" prprprprprpr
	assert_match 'sh will run 6 times' "$(<log)"
	assert_match '^Medians of 3 runs' "$(<report)"
	assert_eq "$(cold --cold-only echo once | grep -c once)" 1
}

test_help_is_ours_up_to_the_commands_name() {
	assert_match '^Usage: amp cold' "$(amp cold -n 5 --help)"
	assert_eq "$(amp cold --top 3 --version)" "$(amp --version)"
	assert_match '^mine --help$' "$(cold -n 1 echo mine --help)"
}

test_the_status_is_the_commands() {
	assert_status 7 cold -- sh -c 'exit 7'
	assert_status 143 cold -- sh -c 'kill $$'
	assert_status 127 cold --quiet -- ./absent 2>log
	assert_match 'cannot run ./absent: No such file' "$(<log)"
	assert_status 126 cold -- ./file
	assert_status 125 cold --prepare false -- true
	assert_status 125 amp cold --files-from absent -- true
	assert_status 125 amp cold --files-from /dev/null -- true
	assert_status 125 cold --save absent/list -- touch ran
	[[ ! -e ran ]] || fail "the command ran although its list could not be saved"
	assert_status 7 env --ignore-signal=CHLD amp cold -f list -- sh -c 'exit 7'
}

test_wrong_command_lines_are_refused() {
	assert_status 2 cold
	assert_status 2 cold -n many true
	assert_status 2 cold -n 0 true
	assert_status 2 cold --timeout soon true
	assert_status 2 cold --discover ptrace true
	assert_status 2 amp evict --range 4M-1M file
	assert_status 2 amp incore
	assert_status 2 amp warm --trace trace file
}

test_json_stands_alone_on_standard_output() {
	cold --json -- echo $'noise\xff' >report 2>log
	assert_json report '.command == ["echo", "noise\\xff"]' '.warm.runs | length == 1'
	assert_eq "$(grep -ac ^noise log)" 2
}

test_every_run_gets_the_same_input() {
	printf 'one\ntwo\n' >input
	cold -- sh -c 'cat >>seen' <input
	assert_eq "$(xargs <seen)" 'one two one two'
	cold -- cat <<<lost 2>log
	assert_match 'redirect from a file' "$(<log)"
}

test_a_time_out_stops_every_descendant() {
	cold --json --cold-only --timeout 2 -- \
		sh -c 'setsid sleep 1000 & echo $! >>pids; echo $$ >>pids; exec sleep 1000' >report
	assert_json report '.cold.runs[0].ended_by == "timeout"' '.cold.time_ns >= 2e9' '.warm == null'
	assert_gone pids
}

test_what_a_command_leaves_behind_is_stopped_and_nothing_else() {
	echo data >file
	# shellcheck disable=SC2016
	bash -c 'sleep 1000 & echo $! >other; exec "$@"' - \
		amp cold -f <(echo file) -- sh -c 'sleep 1000 & echo $! >>pids' 2>log
	kill "$(<other)" || fail "a child that amp inherited was stopped"
	assert_gone pids
	assert_match 'stopped 1 process' "$(<log)"
}

test_readiness_that_cannot_be_trusted_is_an_error() {
	assert_status 124 cold --ready false --timeout 200ms -- sleep 1000
	assert_status 3 cold --ready false -- sh -c 'exit 3' 2>log
	assert_match 'before it was ready' "$(<log)"
	assert_status 125 cold --ready 'test -e ready' -- sh -c ': >ready; exec sleep 1000' 2>log
	assert_match 'succeeds before sh has started.*--prepare' "$(<log)"
	assert_status 125 cold --ready ./absent -- sleep 1000
}

test_no_service_outlives_amp() {
	local signal amp

	echo data >file
	for signal in TERM KILL; do
		rm -f pids
		amp cold -f <(echo file) -- sh -c 'echo $$ >pids; exec sleep 1000' &
		amp=$!
		until [[ -s pids ]]; do sleep 0.05; done
		kill "-$signal" "$amp"
		assert_status $((128 + $(kill -l "$signal"))) wait "$amp"
		timeout 60 tail --sleep-interval 0.05 --pid "$(<pids)" -f /dev/null
	done
}
