# SPDX-License-Identifier: BSD-3-Clause
# For the tests of amp cold, evict, incore and warm.

# make_file NAME PAGES: the pages are cached and dirty.
make_file() {
	head -c $(($2 * 4096)) /dev/urandom >"$1"
}

# resident FILE...: the pages of each, on one line, in util-linux's opinion.
resident() {
	local counts

	mapfile -t counts < <(fincore --raw --noheadings --output PAGES -- "$@")
	echo "${counts[*]}"
}

# total KEY [FILE]: that member of "total" in amp's JSON. Far quicker than jq in a guest.
total() {
	local json pattern="\"total\": *\\{[^}]*\"$1\": *([0-9a-z]+)"

	json=$(<"${2:-/dev/stdin}")
	[[ $json =~ $pattern ]] || fail "no total of $1 in: $json"
	echo "${BASH_REMATCH[1]}"
}

# Makes ./app, a program with its own loader and libraries on this disk. It reads ./data/input.
install_program() {
	local library

	mkdir lib data
	cp "$(command -v wc)" .
	for library in $(ldd ./wc | grep -o '/[^ ]*'); do
		cp "$library" lib
	done
	printf '#!/bin/sh\ncd data && (../lib/ld-* --library-path ../lib ../wc -l input)\n' >app
	chmod +x app
	make_file data/input 256
}

# check_discovery METHOD [OPTION...]: a whole study, with a bystander busy beside it.
check_discovery() {
	local bystander

	install_program
	make_file data/idle 64
	make_file data/busy 64
	sync data/idle data/busy
	while sleep 0.2; do head -c 1 data/busy; done >/dev/null &
	bystander=$!
	amp cold --json --save list "${@:2}" -- ./app >report 2>log
	kill "$bystander"

	assert_match 'will run 3 times' "$(<log)"
	assert_eq "$(grep -c ' input$' log)" 3 "runs"
	assert_eq "$(grep "^$PWD/" list | sed "s|^$PWD/||; s/ld-.*/ld/" | sort | xargs)" \
		'app data/input lib/ld lib/libc.so.6 wc' "the saved list"
	assert_eq "$(resident data/idle data/busy)" '64 64' "the bystander's pages"
	assert_json report ".discovery == \"$1\"" \
		'.files[] | select(.path | endswith("/input")) | [.evicted_pages, .loaded_pages] == [256, 256]' \
		".files[] | select(.path == \"$PWD/lib/libc.so.6\") | .survived_pages == 0 and .loaded_pages > 0" \
		'any(.files[]; .cause == "mapped" and (.path | test("^(/usr)?/lib.*/libc.so")))' \
		'[.files[].loaded_pages] | . == (sort | reverse)' \
		'.cold.read_bytes > 1500000 and .cold.major_faults > 0' \
		'.warm.read_bytes < .cold.read_bytes / 10' '.cold.time_ns > 0 and .warm.time_ns > 0'
}
