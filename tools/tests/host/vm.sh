# SPDX-License-Identifier: BSD-3-Clause
# What the other tests trust scripts/vm to do.

test_streams_files_and_status_come_back() {
	local status=0

	mkdir data
	echo content >data/file
	"$REPO/scripts/vm" --disk xfs,from=data --output 'out, put' -- \
		'cat; echo error >&2; cp /scratch/file /output; exit 3' <<<input >out 2>errors || status=$?
	assert_eq "$status $(<out) $(<'out, put/file')" '3 input content'
	assert_match '^error$' "$(<errors)"
}

test_a_kernel_warning_fails_the_run() {
	local status=0

	"$REPO/scripts/vm" -- 'echo "<4>WARNING: from a test" >/dev/kmsg' 2>errors || status=$?
	assert_eq "$status" 125
	assert_match 'WARNING: from a test' "$(<errors)"
}

test_a_guest_is_stopped_in_time() {
	local status=0

	"$REPO/scripts/vm" --timeout 1 -- sleep 600 2>errors || status=$?
	assert_eq "$status" 124
}
