# SPDX-License-Identifier: BSD-3-Clause
# The formats of --files-from. Nothing is evicted here.

readonly SEEDS=$REPO/tools/tests/fuzz/file_list
readonly USED='one|sub/café|sub/two words'

make_files() {
	mkdir sub
	touch one unused 'sub/two words' sub/café
}

# listed LIST: the files in this folder that it names.
listed() {
	amp incore --json --files-from "$1" |
		jq -r --arg here "$PWD/" '[.files[].path | ltrimstr($here) | select(startswith("/") | not)
			| gsub("(?<start>^|/)\\./"; .start)] | sort | join("|")'
}

test_each_format_names_the_same_files() {
	local format

	make_files
	for format in plain nul strace opensnoop-bcc opensnoop-perf-tools; do
		assert_eq "$(listed "$SEEDS/$format")" "$USED" "$format"
		assert_eq "$(gzip <"$SEEDS/$format" | listed -)" "$USED" "$format, compressed"
		[[ $format != nul ]] || continue
		sed 's/$/\r/' "$SEEDS/$format" | iconv -f UTF-8 -t UTF-16 >windows
		assert_eq "$(listed windows)" "$USED" "$format, from Windows"
	done
}

test_a_list_of_version_1_still_opens() {
	make_files
	touch $'sub/new\nline\\\xff'
	amp cold -n 0 --files-from "$REPO/tools/tests/samples/files-v1.list" --save again -- true
	cmp again "$REPO/tools/tests/samples/files-v1.list"
}

test_a_typed_list_may_have_comments_blanks_and_quotes() {
	make_files
	touch '#real'
	printf '%s\n' '# unused' '' '  one ' '"sub/two words"' '#real' >list
	assert_eq "$(listed list)" '#real|one|sub/two words'
	amp cold -n 0 --files-from list --save saved -- true
	assert_eq "$(listed saved)" '#real|one|sub/two words'
}

test_opensnoop_without_its_header() {
	make_files
	printf '70   app   %s\n' "3   0 $PWD/one" "-1  13 $PWD/unused" >list
	assert_eq "$(listed list)" one
}

test_real_strace_output_in_its_many_forms() {
	local options

	make_files
	strace -o /dev/null true || skip "strace does not work here"
	printf '#!/bin/sh\n(cd sub; cat "two words" café); cat one\n' >script
	chmod +x script
	for options in '-o log' '-o log -tt -T -y' '-o log -xx -r -i' '-o log -ttt -yy -e trace=%file' ''; do
		# shellcheck disable=SC2086
		strace -f $options ./script 2>errors
		[[ -n $options ]] || mv errors log
		assert_eq "$(listed log)" 'one|script|sub/café|sub/two words' "strace $options"
	done
	assert_match '/ld-' "$(amp incore --files-from log)" "the loader, which the kernel opens"
}

test_what_is_no_list_is_refused() {
	echo '# amp file list, version 2' >newer
	assert_match 'line 1: .*version 1, not 2' "$(assert_fails amp incore -f newer 2>&1)"
	assert_match 'line 2: holds a NUL' "$(printf 'one\ntw\0o\n' | assert_fails amp incore -f - 2>&1)"
	assert_match 'binary data' "$(assert_fails amp incore -f "$(command -v amp)" 2>&1)"
	assert_match 'longer than' "$(head -c 2M /dev/zero | tr '\0' x | assert_fails amp incore -f - 2>&1)"
}

test_paths_may_be_longer_than_the_kernel_takes() {
	local name

	name=$(printf 'd%.0s' {1..200})
	(
		for _ in {1..30}; do
			mkdir "$name"
			cd "$name" || exit
		done
		echo data >file
	)
	find . -name file >list
	assert_eq "$(amp incore --json "$name" | jq .total.files)" 1
	assert_eq "$(amp warm --json --files-from list | jq .total.wanted_pages)" 1
}
