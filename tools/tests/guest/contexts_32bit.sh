# SPDX-License-Identifier: BSD-3-Clause
# vm: --kernel debug --arch x86_64
# Program contexts in the one kernel that runs 32-bit programs.

# shellcheck source=../support/contexts.sh
. "$REPO/tools/tests/support/contexts.sh"

# Not the faults: glibc's tables for the i386 memcpy() forget a push.
test_32_bit_programs() {
	make_data
	assert_tells_paths_apart call_paths-32bit scan lookup recursion mutual alloca thread signal
}
