# SPDX-License-Identifier: BSD-3-Clause
# Slab shrinks as it does without AMP.
# vm: --disk ext4 --disk ext4 --memory 160

SCALE=1 RUNS=1
# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

test_dead_dentries_make_room_for_a_loop() {
	RUNS=3 assert_no_worse 10 auto dead-dentries
}
