# SPDX-License-Identifier: BSD-3-Clause
# amp load --give-back, on a machine with memory to spare.
# vm: --memory 1024
# vm: --memory 1024 --kernel stock
# vm: --memory 1024 --kernel stock --linux 7.3

# shellcheck source=../support/trials.sh
. "$REPO/tools/tests/support/trials.sh"

readonly HOT_MIB=40 BACKUP_MIB=200

# in_unit NAME COMMAND...
in_unit() (
	mkdir -p "$CGROUPS/$1"
	echo "$BASHPID" >"$CGROUPS/$1/cgroup.procs"
	exec "${@:2}" >/dev/null
)

# new_file NAME MIB: on the disk alone.
new_file() {
	dd if=/dev/zero of="$1" bs=1M count="$2" oflag=direct status=none
}

cached_mib() {
	patterns resident "$@" | awk '{ print int($1 / 256) }'
}

read_mib() {
	awk '{ print int($3 / 2048) }' /sys/block/vda/stat
}

# assert_gone_soon MIB FILE...: all but so much. A dirty page has to be written first.
assert_gone_soon() {
	for _ in {1..50}; do
		(($(cached_mib "${@:2}") > $1)) || break
		sleep 0.2
	done
	echo "$(cached_mib "${@:2}") MiB are cached"
	assert_le "$(cached_mib "${@:2}")" "$1" 'MiB cached'
}

serve() {
	in_unit service patterns loop 2 hot
}

# start_service LRU OPTION...
start_service() {
	set_lru "$1"
	rm -rf ./*
	new_file hot $HOT_MIB
	amp load "${@:2}" auto
	serve
}

assert_service_rereads_nothing() {
	local before

	before=$(read_mib)
	serve
	assert_le $(($(read_mib) - before)) 1 'MiB that the service rereads'
}

test_a_backup_leaves_little_cached_and_less_the_next_time() {
	local lru

	for lru in "${LRUS[@]}"; do
		start_service "$lru" --give-back
		new_file data $BACKUP_MIB
		in_unit backup cat data
		assert_gone_soon $((BACKUP_MIB / 4)) data
		assert_service_rereads_nothing
		in_unit backup cat data
		assert_gone_soon $((BACKUP_MIB / 20)) data
		assert_service_rereads_nothing
	done
	assert_le $((BACKUP_MIB * 1024)) $(($(status_of given_back_pages) * PAGE_KIB))
	assert_match 'has given back' "$(amp status)"
}

test_an_archive_is_written_behind_its_writer_and_is_whole() {
	local lru name

	for lru in "${LRUS[@]}"; do
		start_service "$lru" --give-back
		mkdir tree
		patterns fill $((BACKUP_MIB * 1024 / 100)) tree/{1..100}
		sync
		amp evict tree
		for name in first second; do
			in_unit backup tar -cf $name.tar tree
			assert_gone_soon $((BACKUP_MIB / 20)) $name.tar tree/*
		done
		assert_service_rereads_nothing
		tar -df second.tar
	done
}

test_a_writer_wakes_the_hooks() {
	local setting=/sys/module/amp/parameters/seconds_until_rest usual

	usual=$(<$setting)
	echo 2 >$setting
	start_service classic --give-back
	sleep 4
	in_unit backup dd if=/dev/zero of=stream bs=1M count=$BACKUP_MIB status=none
	echo "$usual" >$setting
	assert_gone_soon $((BACKUP_MIB / 4)) stream
}

test_nothing_is_given_back_by_default_when_observing_or_in_a_skipped_cgroup() {
	local options

	for options in '' '--give-back --observe' '--give-back --skip-cgroup /backup'; do
		# shellcheck disable=SC2086 # Several options, or none.
		start_service classic $options
		new_file data $BACKUP_MIB
		in_unit backup cat data
		sleep 1
		assert_le $((BACKUP_MIB - 1)) "$(cached_mib data)" "MiB cached with '$options'"
	done
}

test_a_deploy_rereads_nothing() {
	start_service classic --give-back
	in_unit deploy dd if=/dev/zero of=release bs=1M count=$((HOT_MIB * 2)) status=none
	sleep 1
	assert_le $((HOT_MIB * 2 * 9 / 10)) "$(cached_mib release)" 'MiB cached'
}

test_a_builds_outputs_wait_for_its_end() {
	local object

	start_service classic --give-back
	for object in {1..20}.o; do
		in_unit build dd if=/dev/zero of="$object" bs=1M count=10 status=none
	done
	sleep 1
	assert_le $((200 * 9 / 10)) "$(cached_mib ./*.o)" 'MiB cached'
}

test_lookups_that_are_warming_up_keep_their_pages() {
	start_service classic --give-back
	new_file data $((4 * BACKUP_MIB))
	in_unit store streams 1 uniform,data,$((BACKUP_MIB * 1024)),64
	assert_eq "$(status_of given_back_pages)" 0
}

test_it_stops_for_code_whose_pages_others_want() {
	local name

	start_service classic --give-back
	for name in first second; do
		new_file $name $BACKUP_MIB
		in_unit deploy cat $name
		[[ $name == second ]] || assert_gone_soon $((BACKUP_MIB / 4)) $name
		[[ $name == second ]] || in_unit service patterns loop 1 $name
	done
	sleep 1
	assert_le $((BACKUP_MIB * 9 / 10)) "$(cached_mib second)" 'MiB cached'
}

test_it_stops_for_a_loop() {
	local before

	start_service classic --give-back
	new_file data $BACKUP_MIB
	before=$(read_mib)
	in_unit search patterns other-loop 8 data
	assert_le $(($(read_mib) - before)) $((BACKUP_MIB * 7 / 2)) 'MiB read in 8 passes'
}
