# SPDX-License-Identifier: BSD-3-Clause
# What every shell test may call. See Documentation/hacking.md.

readonly SKIP_STATUS=77

# fail MESSAGE
fail() {
	echo "$*" >&2
	exit 1
}

# skip REASON
skip() {
	echo "$*" >&2
	exit "$SKIP_STATUS"
}

# assert_eq A B [WHAT]
assert_eq() {
	[[ $1 == "$2" ]] || fail "${3:+$3: }'$1' is not '$2'"
}

# assert_le A B [WHAT], for whole or decimal numbers.
assert_le() {
	local number='^-?[0-9]+(\.[0-9]+)?$'

	[[ $1 =~ $number && $2 =~ $number ]] || fail "${3:+$3: }'$1' and '$2' are not both numbers"
	if [[ $1$2 == *.* ]]; then
		awk "BEGIN { exit !($1 <= $2) }"
	else
		[ "$1" -le "$2" ]
	fi || fail "${3:+$3: }$1 is more than $2"
}

# assert_match PATTERN TEXT [WHAT]: a line of TEXT matches the extended regular expression.
assert_match() {
	grep -qE -e "$1" <<<"$2" || fail "${3:+$3: }nothing matches '$1' in: $2"
}

# assert_fails COMMAND...: it fails, but not by a signal or for want of the program.
# What it prints passes through.
assert_fails() {
	local status=0

	"$@" || status=$?
	((status != 0)) || fail "this should have failed: $*"
	((status < 126)) || fail "status $status from: $*"
}
