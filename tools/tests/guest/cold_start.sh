# SPDX-License-Identifier: BSD-3-Clause
# amp cold on a real disk, under a kernel without AMP.
# vm: --kernel plain

# shellcheck source=../support/cold.sh
. "$REPO/tools/tests/support/cold.sh"

test_fanotify_finds_exactly_the_commands_files() {
	check_discovery fanotify
}

test_files_of_a_sandbox_and_of_standard_input_are_found() {
	make_file boxed 4
	make_file input 4
	amp cold -n 0 --save list -- unshare --mount sh -c 'exec <boxed; sleep 0.5' <input
	assert_match "^$PWD/boxed\$" "$(<list)"
	assert_match "^$PWD/input\$" "$(<list)"
}

test_a_daemon_is_measured_until_it_is_ready() {
	make_file state 256
	make_file shutdown 512
	printf '%s\n' state shutdown >list
	amp cold --json -n 2 --files-from list --prepare 'rm -f ready' --ready 'test -e ready' -- \
		setsid --fork sh -c 'trap "cat shutdown >/dev/null; exit" TERM
			cat state >/dev/null; : >ready; sleep 1000 & wait' >report
	assert_json report '[.cold.runs[].ended_by] == ["ready", "ready"]' \
		'all(.cold.runs[].read_bytes; . >= 1048576 and . < 2097152)' '.warm.read_bytes < 100000'
	assert_fails pgrep -x sleep
}

test_a_list_from_strace_needs_no_root() {
	install_program
	strace -f -o list ./app
	chown -R 65534 .
	assert_status 125 amp_as_nobody cold -- ./app 2>log
	assert_match 'run as root.*--files-from' "$(<log)"
	amp_as_nobody cold --files-from list -- ./app >report
	assert_match '^ *1.0 MiB +[0-9.]+% +1.0 MiB +.*data/input$' "$(<report)"
	assert_match '^cold .* MiB +[1-9][0-9]*$' "$(<report)"
	assert_match 'libc.so.6: unknown' "$(<report)"
}

# amp links zlib too, and must not be what keeps it cached.
test_amps_own_libraries_are_evicted() {
	mkdir lib
	cp "$(ldd "$(command -v amp)" | grep -o '/[^ ]*/libz\.so[^ ]*')" lib
	LD_LIBRARY_PATH=$PWD/lib amp evict --strict lib
	assert_eq "$(resident lib/*)" 0
}
