# SPDX-License-Identifier: BSD-3-Clause
# For the tests of amp sim.

# shellcheck disable=SC2034 # for the tests
samples=$REPO/tools/tests/fuzz/foreign_trace

# shape ARGUMENT...: "FORMAT ACCESSES PAGES"
shape() {
	amp sim -lru -sizes 1 --json "$@" | jq -r '"\(.format) \(.accesses) \(.pages)"'
}

# refuses PATTERN ARGUMENT...
refuses() {
	assert_match "$1" "$(assert_fails amp sim "${@:2}" 2>&1 >printed)"
	[[ ! -s printed ]] || fail "printed results beside: $1"
}
