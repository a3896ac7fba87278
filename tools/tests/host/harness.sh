# SPDX-License-Identifier: BSD-3-Clause
# That a test can fail, and runs where it belongs. No guest is booted.

# verdict BODY: what run-file prints for a test of these commands.
verdict() {
	printf 'test_it() {\n%s\n}\n' "$1" >case.sh
	"$REPO/scripts/lib/run-file" "$PWD/case.sh" "$PWD" ''
}

# shellcheck disable=SC2016 # for the inner test
test_a_failure_inside_an_argument_counts() {
	verdict 'assert_match oops "$(assert_fails sh -c "echo oops; exit 1" 2>&1)"' >out
	assert_match '^ok - test_it' "$(<out)"
	verdict 'assert_match oops "$(assert_fails echo oops 2>&1)"' >out
	assert_match '^not ok - test_it' "$(<out)"
	assert_match 'should have failed: echo oops' "$(<out)"
}

test_a_redirection_does_not_hide_the_cause() {
	assert_match "'0' is not '2'" "$(verdict 'assert_status 2 true 2>log')"
}

test_a_failure_names_the_line_of_the_test() {
	assert_match 'case.sh:3: 1 is more than 0' "$(verdict $'assert_le 0 1\nassert_le 1 0')"
	assert_match 'case.sh:2: the status' "$(verdict 'assert_status 2 true')"
	assert_match 'case.sh:2: why' "$(verdict 'fail why')"
}

test_a_skip_does_not_hide_a_failure() {
	assert_match '^ok - test_it # SKIP why$' "$(verdict 'skip why')"
	assert_match '^not ok' "$(verdict '(fail early) || skip why')"
}

test_json_must_be_one_document() {
	assert_match '^ok' "$(verdict 'echo 1 >json; assert_json json ". == 1"')"
	assert_match 'not true: \. == 2' "$(verdict 'echo 1 >json; assert_json json ". == 1" ". == 2"')"
	assert_match '^not ok' "$(verdict ': >json; assert_json json ". == 1"')"
	assert_match '^not ok' "$(verdict 'echo 1 1 >json; assert_json json ". == 1"')"
}

test_no_names_are_not_one_name_each() {
	# shellcheck disable=SC2016 # for the inner test
	local support='. "$REPO/tools/tests/support/contexts.sh"'

	assert_match '^ok' "$(verdict "$support; echo scan 1 >names; assert_one_name_each names")"
	assert_match '^not ok' "$(verdict "$support; : >names; assert_one_name_each names")"
	assert_match '^not ok' "$(verdict "$support; echo 1 a >pages; : \$(name_of_page 2)")"
}

test_a_guest_test_is_booted_wherever_the_checkout_lies() {
	local copy=host/amp

	mkdir -p $copy/scripts $copy/tools/tests/guest
	cp -r "$REPO"/scripts/{run-tests,lib} $copy/scripts
	cp "$REPO"/tools/tests/{lib.sh,known-failures} $copy/tools/tests
	echo 'tools programs:' >$copy/Makefile
	printf '#!/bin/sh\necho "ok - booted"; echo 1..1\n' >$copy/scripts/vm
	chmod +x $copy/scripts/vm
	echo 'test_it() { fail "this ran on the host"; }' >$copy/tools/tests/guest/one.sh
	assert_match '^ok +guest/one.sh: booted$' "$($copy/scripts/run-tests guest)"
}

test_a_variable_for_the_guest_needs_a_value() {
	assert_status 2 "$REPO/scripts/vm" --env NAME --kernel absent -- true 2>log
	assert_match "NAME=VALUE, not 'NAME'" "$(<log)"
}

test_the_summary_repeats_why_a_test_failed() {
	mkdir host
	printf '%s\n' 'test_it() { seq 300; fail "the cause"; }' >host/case.sh
	# The tools are built already, and other tests are using them.
	MAKEFLAGS=--dry-run assert_fails "$REPO/scripts/run-tests" host/case.sh >out
	assert_match 'the cause' "$(tail -n 12 out | sed -n '/^host.case.sh said:$/,$p')"
	assert_eq "$(tail -n 1 out)" '0 passed, 1 failed'
}

# run_with_list LINE: runs a failing test, with that line as the list of known failures.
run_with_list() {
	mkdir -p host
	echo 'test_it() { fail why; }' >host/case.sh
	echo "$1" >list
	KNOWN_FAILURES=list MAKEFLAGS=--dry-run "$REPO/scripts/run-tests" host/case.sh
}

test_a_known_failure_is_reported_and_fails_no_run() {
	run_with_list 'host/case.sh:test_it host Its cause' >out
	assert_match '^known to fail: host/case.sh: test_it: Its cause$' "$(<out)"
	assert_fails run_with_list 'host/case.sh:test_it module-* Its cause'
	assert_fails run_with_list 'host/case.sh:test_other host Its cause'
}

test_each_known_failure_has_a_test_a_kernel_and_a_cause() {
	local name kernel cause

	while read -r name kernel cause; do
		[[ -n $name && $name != '#'* ]] || continue
		assert_match "^${name#*:}\\(" "$(find "$REPO/tools/tests" -path "*/${name%:*}" -exec cat {} +)" "$name"
		assert_match '^(host|(patched|module|\*)-([0-9.]+|\*)) .' "$kernel $cause" "$name"
	done <"$REPO/tools/tests/known-failures"
}

# packages_of MAKE_ARGUMENT...: those that the target would install.
packages_of() {
	local area

	for area in $(make -n -C "$REPO" "$@" | sed -n 's|^scripts/setup ||p'); do
		cut -f1 "$REPO/scripts/packages/$area.txt"
	done
}

test_the_demos_install_no_database_and_no_python() {
	{ packages_of demo && packages_of demo KERNEL=stock; } >packages
	assert_match '^ripgrep$' "$(<packages)"
	assert_fails grep -E '^(python|postgres|rocksdb|sqlite)' packages
}
