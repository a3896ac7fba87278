# SPDX-License-Identifier: BSD-3-Clause
# Work must grow no faster than the input. It is counted in instructions, which repeat exactly.

# instructions ARGUMENT...: those of amp.
instructions() {
	valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts amp "$@" &>log ||
		fail "amp $*: $(<log)"
	sed -n 's/^summary: //p' counts
}

# assert_linear ARGUMENT...: on a trace with ten times the contexts. Sorting may add a fifth.
assert_linear() {
	crowded_trace few 300 2
	crowded_trace many 3000 2
	assert_le "$(instructions "$@" many)" $((12 * $(instructions "$@" few))) "amp $*"
}

test_sim_grows_as_its_input() {
	assert_linear sim -all -sizes 10%,50% --threads 1
}

test_report_grows_as_its_input() {
	assert_linear report -o page.html
}
