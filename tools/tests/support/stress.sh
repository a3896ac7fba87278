# SPDX-License-Identifier: BSD-3-Clause
# For tests that keep the output of scripts/stress in ./summary.

# summed NAME...
summed() {
	awk -F ': ' -v names=" $* " 'index(names, " " $1 " ") { sum += $2 } END { print sum + 0 }' summary
}
