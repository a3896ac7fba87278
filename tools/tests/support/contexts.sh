# SPDX-License-Identifier: BSD-3-Clause
# What the tests of program contexts share. Traces are named "t", and data lies in data/.

readonly PROGRAMS=$REPO/build/programs UNKNOWN=0000000000000000
# The parts of the file that call_paths reads, in its second round.
readonly CALL_PATHS=(scan lookup recursion mutual alloca thread signal map-scan map-lookup)
readonly PART_PAGES=64 SECOND_ROUND=1024

make_data() {
	mkdir -p data
	truncate -s 8M data/file
}

trace() {
	amp trace --quiet --events cache 16 t -- "$@"
}

# Prints "PAGE CONTEXT" for each access to the data.
accesses() {
	amp dump --csv t.dat | awk -F, '$5 != "fetch" && $8 ~ /\/data\// { print $11, $6 }'
}

# Prints "PATH CONTEXT" for each context that a path of call_paths got.
contexts_of_paths() {
	accesses | awk -v names="${CALL_PATHS[*]}" -v size=$PART_PAGES -v first=$SECOND_ROUND '
		BEGIN { split(names, name) }
		$1 >= first { print name[int(($1 - first) / size) + 1], $2 }' | sort -u
}

# assert_one_name_each FILE: its lines pair things with contexts, one to one.
assert_one_name_each() {
	local problem

	[[ -s $1 ]] || fail 'nothing has a context'
	problem=$(awk -v unknown=$UNKNOWN '
		$2 == unknown { print $1, "is unknown" }
		things[$1]++ { print $1, "has several contexts" }
		names[$2]++ { print $1, "shares its context" }' "$1")
	[[ -z $problem ]] || fail "$problem"
}

# assert_tells_paths_apart PROGRAM [PATH...]: two processes of a call_paths agree on a name
# for each path, or for those given.
assert_tells_paths_apart() {
	local paths=("${@:2}")

	(($# > 1)) || paths=("${CALL_PATHS[@]}")
	trace bash -c "$1 data/file && $1 data/file"
	contexts_of_paths | grep -f <(printf '^%s \n' "${paths[@]}") >names
	assert_one_name_each names
	assert_eq "$(wc -l <names)" ${#paths[@]} "paths of $1"
}

# status_value LINE KEY, from /proc/amp_partitions.
status_value() {
	sed -n "s/^$1.* $2=\([0-9]*\).*/\1/p" /proc/amp_partitions
}

# Naming has never passed the limits in Documentation/contexts.md.
assert_memory_bounded() {
	local ram_kib share rules lighter_users=$((64 << 10))

	ram_kib=$(awk '$1 == "MemTotal:" { print $2 }' /proc/meminfo)
	share=$((ram_kib * 1024 / 20000))
	rules=$(((1 << 20) + share))
	# How much of the extra quarter is used depends on how soon RCU frees evicted rules.
	assert_le "$(status_value 'memory unwind_rules' peak)" \
		$((rules + rules / 4 + lighter_users)) 'bytes for rules'
	assert_le "$(status_value 'memory walk_cache' peak)" $(((784 << 10) + share)) 'bytes for walks'
}

# start_holding USER: "odd_stacks hold" has read page 1 through held.so, and waits.
start_holding() {
	make_data
	cp "$PROGRAMS/odd_stacks" .
	cp "$PROGRAMS/relay-huge.so" held.so
	sync held.so
	mkfifo ready go
	amp trace --quiet --events cache --all 16 t -- setpriv --reuid "$1" \
		./odd_stacks data/file hold ./held.so >ready <go &
	holder=$!
	exec 4<ready 5>go
	read -r _ <&4
}

# It reads pages 2 and 3 by the same path.
finish_holding() {
	echo >&5
	wait "$holder"
	exec 4<&- 5>&-
	rm ready go
	accesses >pages
}

name_of_page() {
	sed -n "s/^$1 //p" pages | grep . || fail "page $1 was not read"
}
