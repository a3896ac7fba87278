# SPDX-License-Identifier: BSD-3-Clause
# What auto gains on real programs.
# vm: --disk ext4 --disk ext4

: "${SCALE:=4}"
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

# With two threads, the order of the files depends on the speed of the host.
test_ripgrep_and_cscope_come_within_15_percent_of_their_floor() {
	assert_near_floor 15 auto rg-single cscope
}

test_sqlite_and_rocksdb_come_within_35_percent() {
	assert_near_floor 35 auto sqlite rocksdb-scan
}
