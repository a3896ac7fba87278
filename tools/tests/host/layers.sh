# SPDX-License-Identifier: BSD-3-Clause
# The shape of the tools' source.

# A module is a .c file and its header.
test_no_modules_include_each_other_in_a_circle() {
	(cd "$REPO/tools" && grep -r '^#include "' --include='*.[ch]' .) |
		sed -E 's|^\./(.*)\.[ch]:#include "(.*)\.h".*|\1 \2|' >edges
	assert_match '^sim/workload sim/spool$' "$(<edges)"
	tsort edges >/dev/null
}

test_no_folders_include_each_other_in_a_circle() {
	(cd "$REPO/tools" && grep -r '^#include "' --include='*.[ch]' -- */) |
		sed -nE 's|^([a-z]+)/.*:#include "([a-z]+)/.*|\1 \2|p' | sort -u >edges
	assert_match '^record profile$' "$(<edges)"
	assert_fails grep -xE 'trace profile|profile trace' edges
	tsort edges >/dev/null
}
