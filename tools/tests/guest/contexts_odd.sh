# SPDX-License-Identifier: BSD-3-Clause
# Program contexts of odd programs.

# shellcheck source=../support/contexts.sh
. "$REPO/tools/tests/support/contexts.sh"

# Writes "PAGE CONTEXT" for the pages of odd_stacks that must have a name.
list_names() {
	accesses | awk '$1' | sort -u >names
}

test_generated_code_has_names_that_last() {
	make_data
	trace bash -c 'odd_stacks data/file jit; odd_stacks data/file jit'
	list_names
	assert_eq "$(wc -l <names)" 3 'call paths'
	assert_one_name_each names
}

test_a_worker_without_a_stack() {
	make_data
	trace odd_stacks data/file ring
	list_names
	assert_one_name_each names
	assert_match '\[worker\]' "$(<t.bt)"
}

test_garbage_stacks() {
	make_data
	trace odd_stacks data/file garbage
	accesses >pages
	assert_eq "$(wc -l <pages)" 506 reads
	assert_le "$(grep -c $UNKNOWN pages)" 50 'reads without a name'
}

test_huge_tables() {
	local last

	make_data
	trace odd_stacks data/file load "$PROGRAMS"/relay-{huge,unindexed,endless}.so
	accesses | awk '$1' | sed -n '1s/^1/huge/p; 2s/^1/unindexed/p; 3s/^1/endless/p' >names
	assert_eq "$(wc -l <names)" 3 libraries
	assert_one_name_each names
	libdw_stacks "$PWD/data/" t.dat | awk 'NR % 2 == 0 { print NF }' >depths
	# The endless entry ends the walk. On arm64, frame records lead past it.
	[[ $(uname -m) == aarch64 ]] && last=8 || last=3
	assert_eq "$(xargs <depths)" "9 9 $last" frames
}

test_corrupt_tables() {
	local start size

	make_data
	read -r start size < <(readelf -lW "$PROGRAMS/relay-small.so" | awk '/GNU_EH_FRAME/ { print $2, $5 }')
	# .eh_frame follows its index.
	perl -e 'srand 1; local $/; $library = <STDIN>;
		for $number (1 .. 100) {
			$copy = $library;
			substr($copy, $ARGV[0] + rand $ARGV[1], 1) = chr rand 256 for 0 .. $number;
			open FILE, ">corrupt$number.so"; print FILE $copy; close FILE
		}' $((start)) $((size + 224)) <"$PROGRAMS/relay-small.so"
	trace odd_stacks data/file load ./corrupt*.so
	assert_eq "$(accesses | awk '$1' | grep -cv $UNKNOWN)" 100 'reads with a name'
}

test_a_library_that_is_replaced_keeps_its_names() {
	start_holding 0
	cp "$PROGRAMS/relay-small.so" new.so
	mv new.so held.so
	finish_holding
	[[ $(name_of_page 1) != "$UNKNOWN" ]] || fail 'no name'
	assert_eq "$(name_of_page 3)" "$(name_of_page 1)"
}

test_a_library_that_loses_its_tables_still_has_a_name() {
	start_holding 0
	truncate -s $(($(readelf -lW held.so | awk '/GNU_EH_FRAME/ { print $2 }') + 100)) held.so
	finish_holding
	assert_match '^[0-9a-f]{16}$' "$(name_of_page 3)"
	[[ $(name_of_page 3) != "$UNKNOWN" ]] || fail 'no name'
}
