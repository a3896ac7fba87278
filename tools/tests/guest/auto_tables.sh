# SPDX-License-Identifier: BSD-3-Clause
# Asked for stacks, auto reads a program's unwind tables from disk only if the program reads a good deal.
# vm: --disk ext4

# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

# search_cold SIZE: by a copy of rg whose tables are on the disk. Sets $loads.
search_cold() {
	local before

	cp "$(type -P rg)" searcher
	(($(</sys/block/vda/queue/read_ahead_kb) * 1024 < $(stat -c %s searcher))) ||
		skip "readahead brings in the tables with the program's first fault"
	head -c "$1" /dev/zero | tr '\0' '\n' >data
	sync
	./searcher --version >/dev/null
	amp evict searcher data >/dev/null
	printf '%s\n' 'amp-policy 1' 'names stacks' auto >$PROC
	before=$(grep -oP ' deferred=\K[0-9]+' $PROC)
	assert_status 1 ./searcher --no-mmap absent data
	loads=$(($(grep -oP ' deferred=\K[0-9]+' $PROC) - before))
}

test_a_light_reader_costs_no_tables() {
	search_cold 512K
	assert_eq "$loads" 0
}

test_a_heavy_reader_gets_its_name() {
	search_cold 32M
	assert_le 1 "$loads"
	assert_le $((24 * 256)) "$(partition_sum pages ' comm=searcher$')"
}
