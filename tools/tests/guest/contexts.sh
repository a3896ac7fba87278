# SPDX-License-Identifier: BSD-3-Clause
# Program contexts of ordinary programs.
# With --vm '--env STACKS=1048576', the flood of stacks has a million.

# shellcheck source=../support/contexts.sh
. "$REPO/tools/tests/support/contexts.sh"

# agrees_with_libdw COMMAND...: each read of data/ has the frames that libdw finds.
agrees_with_libdw() {
	trace libdw_stacks "$PWD/data/" theirs -- "$@" >/dev/null
	libdw_stacks "$PWD/data/" t.dat >ours
	echo "$1: $(wc -l <ours) reads, $(sort -u ours | wc -l) stacks"
	assert_match '^([0-9a-f]{16,}\+[0-9a-f]+ ){4,16}$' "$(<theirs)" "libdw's stacks of $1"
	diff theirs ours || fail "the stacks of $1 differ from libdw's"
}

make_tree() {
	local folder=data

	for _ in {1..12}; do
		mkdir -p $folder
		echo 'int needle(void) { return 0; }' >$folder/code.c
		folder+=/below
	done
}

make_database() {
	mkdir -p data
	sqlite3 data/db 'pragma page_size = 4096; create table small(k integer primary key, v);
		create table large(k integer primary key, v);
		insert into small select value, zeroblob(900) from generate_series(1, 200);
		insert into large select value, zeroblob(900) from generate_series(1, 200)'
}

test_frames_agree_with_libdw() {
	make_tree
	make_database
	cscope -R -b -k -s data -f data/index
	# An unwinder's tables that are still on disk would leave the first read unknown.
	cat /usr/bin/{rg,grep,tar,sqlite3,cscope,python3} /usr/lib/"$(uname -m)"-linux-gnu/lib{c.so.6,sqlite3.so.0} >/dev/null

	agrees_with_libdw rg -j1 needle data
	agrees_with_libdw grep -r needle data
	agrees_with_libdw tar -cf archive data
	agrees_with_libdw cscope -d -f data/index -L0 needle
	agrees_with_libdw sqlite3 data/db 'select length(v) from small where k = 77; select sum(length(v)) from large'
	agrees_with_libdw /usr/bin/python3 -S -I -c 'f = open("data/db", "rb"); f.read(9); f.readlines()'
}

test_each_call_path_has_one_name_in_every_process() {
	assert_eq "$(</proc/sys/kernel/randomize_va_space)" 2 'address randomization'
	make_data
	assert_tells_paths_apart call_paths
}

test_a_copy_elsewhere_has_the_same_names() {
	make_data
	cp "$(command -v call_paths)" copy
	trace bash -c 'call_paths data/file && ./copy data/file'
	contexts_of_paths >names
	assert_one_name_each names
}

test_a_copy_of_a_go_program_has_the_same_names() {
	local program

	make_data
	for program in call_paths-go call_paths-old-go; do
		cp "$PROGRAMS/$program" copy
		trace bash -c "$program data/file && ./copy data/file"
		contexts_of_paths >names
		assert_one_name_each names
	done
}

test_signed_return_addresses_are_followed() {
	[[ $(uname -m) == aarch64 ]] || skip 'only arm64 signs them'
	make_data
	assert_tells_paths_apart call_paths-signed
}

test_static_programs_and_those_without_a_build_id() {
	make_data
	assert_tells_paths_apart call_paths-static
	assert_tells_paths_apart call_paths-anonymous
}

# Without tables nothing says where a function ends, so a recursion's top level stays apart.
test_frame_pointers_stand_in_for_tables() {
	make_data
	trace bash -c 'call_paths-pointers data/file && call_paths-pointers data/file'
	contexts_of_paths >all
	assert_eq "$(grep -cE '^(recursion|mutual) ' all)" 4 'contexts of two recursions'
	sort -u -k1,1 all >names
	assert_eq "$(wc -l <all)" $((${#CALL_PATHS[@]} + 2)) contexts
	assert_one_name_each names
}

test_a_recursive_directory_walk_is_one_context() {
	make_tree
	trace bash -c 'tar -cf archive data; tar -cf archive data'
	accesses | tail -n 12 | sort -u >names
	assert_one_name_each names
}

test_sqlite_scans_and_lookups_are_apart() {
	local first_large

	make_database
	first_large=$(sqlite3 data/db "select min(pageno) - 1 from dbstat where name = 'large' and pagetype = 'leaf'")
	trace sqlite3 data/db "select sum(length((select v from small where k = value * 37 % 200)))
		from generate_series(1, 200); select sum(length(v)) from large" >/dev/null
	# The most common context of each table's pages.
	accesses | awk -v first="$first_large" '{ print $1 < first ? "lookup" : "scan", $2 }' |
		sort | uniq -c | awk '$1 >= 45 { print $2, $3 }' >names
	assert_eq "$(wc -l <names)" 2 'busy contexts'
	assert_one_name_each names
}

test_many_stacks_have_as_many_names() {
	local stacks=1024

	make_data
	trace bash -c "odd_stacks data/file many 4 1; odd_stacks data/file many $stacks 1" >/dev/null
	assert_eq "$(accesses | tail -n "$stacks" | sort -u | grep -cv $UNKNOWN)" "$stacks" names
}

test_a_flood_of_stacks_takes_no_memory() {
	local stacks=${STACKS:-30000} walks

	make_data
	echo auto >/proc/amp_partitions
	walks=$(status_value contexts walks)
	# Waiting for a context that never comes walks every stack and records none.
	amp trace --quiet --context 1 16 t -- odd_stacks data/file many "$stacks" 1
	walks=$(($(status_value contexts walks) - walks))
	echo off >/proc/amp_partitions
	assert_le "$stacks" "$walks" walks
	assert_le "$(status_value 'memory unwind_rules' peak)" $((256 << 10)) 'bytes for rules'
}

# flood_by USER, while user 1001 holds a library. Its tables then leave the page cache,
# so the next read through it is unknown if the flood has pushed its rules out.
flood_by() {
	start_holding 1001
	env -C "$libraries" setpriv --reuid "$1" --regid "$1" --clear-groups \
		"$PWD/odd_stacks" 1.so load ./{1..600}.so
	dd if=held.so iflag=nocache count=0 status=none
	finish_holding
}

test_one_user_cannot_push_out_the_rules_of_another() {
	# A long path makes each library take 4 KiB of the cache.
	libraries=$(printf '%0200d/' {1..12})
	mkdir -p "$libraries"
	env -C "$libraries" tee {1..600}.so <"$PROGRAMS/relay-small.so" >/dev/null

	flood_by 1001
	assert_eq "$(name_of_page 2)" $UNKNOWN "after the user's own flood"
	assert_eq "$(name_of_page 3)" "$(name_of_page 1)" 'once the rules are back'
	flood_by 1002
	assert_eq "$(name_of_page 2)" "$(name_of_page 1)" "after another user's flood"
	assert_memory_bounded
}

test_naming_gives_its_memory_back() {
	make_data
	trace call_paths data/file
	assert_le 1 "$(status_value 'memory unwind_rules' peak)"
	assert_eq "$(status_value 'memory unwind_rules' current)" 0
	assert_eq "$(status_value 'memory walk_cache' current)" 0
}
