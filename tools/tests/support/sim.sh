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

# accesses ARGUMENT...: "FILE:PAGE" for each, with a w for a write. Only the columns may be
# named beside it.
accesses() {
	amp convert "$@" 2>said | awk -F, 'NR > 1 { print $3 ":" $4 ($5 == "write" ? "w" : "") }' | xargs
	assert_eq "$(sed '/: reading .* with the columns /d' said)" '' warnings
}

# warns PATTERN SHAPE ARGUMENT...
warns() {
	assert_eq "$(shape "${@:3}" 2>said)" "$2"
	assert_match "$1" "$(<said)"
}

# last_time ARGUMENT...
last_time() {
	amp convert "$@" | tail -n 1 | cut -d, -f1
}
