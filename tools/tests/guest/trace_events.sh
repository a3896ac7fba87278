# SPDX-License-Identifier: BSD-3-Clause
# What a trace holds, for work whose answers are known.
# vm: --disk ext4 --disk xfs --output build/shared

# shellcheck source=../support/tracing.sh
. "$REPO/tools/tests/support/tracing.sh"

readonly MIB=1048576

check_accesses() {
	local file

	for file in scanned picked sent loaded copied stored patched; do
		cold_file "$1/$file" 1024
	done
	amp trace -q -e cache t -- bash -ec "cd $1
		known_io scanned scan 131072 2; known_io picked pick; known_io sent send_all
		known_io loaded load_mapped; known_io copied store_mapped 0
		known_io stored store_mapped 1; known_io patched patch 5000 20000"

	assert_eq "$(tally t scanned read)" "16 $((2 * MIB)) 256" 'two passes miss once'
	assert_eq "$(tally t picked read)" "128 $((MIB / 2)) 128"
	assert_match " $MIB 256$" "$(tally t sent splice)"
	assert_match " $MIB 256$" "$(tally t loaded fault)"
	assert_eq "$(tally t copied fault)" "256 $MIB 256" 'private stores'
	assert_eq "$(tally t stored fault)" "256 $MIB 256" 'shared stores'
	assert_eq "$(tally t patched write)" '1 20000 2' 'only the ends of a write are read'
	for file in scanned:$MIB picked:$((MIB / 2)) sent:$MIB loaded:$MIB patched:8192; do
		assert_eq "$(bytes_of t "${file%:*}" fetch)" "${file#*:}" "fetched of $file"
	done
}

test_accesses_on_ext4() {
	check_accesses .
	assert_eq "$(query t 'name == "scanned" { print c["command"], c["context"] }' | sort -u)" \
		"known_io $(context_of t scan)"
	assert_eq "$(query t 'name == "loaded" { print c["context"] }' | sort -u)" \
		"$(context_of t load_mapped)"
	assert_eq "$(stat -c %a t.dat t.bt t.files | sort -u)" 600
	assert_fails grep -E '(0x|\b)(7f|55|56|ffff)[0-9a-f]{10}\b' t.bt t.files
}

test_accesses_on_xfs() {
	check_accesses /scratch2
}

test_writes_through_netfs() {
	local file=/output/written.$RANDOM

	umount /output
	mount -t 9p -o trans=virtio,version=9p2000.L,cache=loose output /output
	amp trace -q -e cache t -- bash -ec "dd if=/dev/zero of=$file bs=64K count=16 status=none
		cat $file >/dev/null; rm $file"
	assert_eq "$(tally t "${file##*/}" write)" "16 $MIB 0"
	assert_match " $MIB 0$" "$(tally t "${file##*/}" read)"
}

test_overlay_paths_odd_names_and_tmpfs() {
	local odd=$'=a, "b"\n\e[31m'

	mkdir lower upper work merged
	cold_file lower/file 64
	cold_file "$odd" 4
	echo text >/dev/shm/memory
	mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay merged
	amp trace -q -e cache t -- cat merged/file "$odd" /dev/shm/memory >/dev/null
	umount merged
	assert_eq "$(tally t file read)" '1 65536 16'
	assert_match " $PWD/merged/file$" "$(<t.files)"
	assert_match '/=a, "b"\\x0a\\x1b\[31m$' "$(amp dump t)"
	assert_fails grep memory t.files
}

test_fetches_agree_with_the_disk_and_survive_compaction() {
	local before

	cold_file /scratch2/ahead 4096
	before=$(kib_read vdb)
	amp trace -q -e cache t -- bash -ec 'known_io /scratch2/ahead prefetch 262144
		echo 1 >/proc/sys/vm/compact_memory; known_io /scratch2/ahead scan 1000 1'
	assert_eq "$(bytes_of t ahead fetch)" $((($(kib_read vdb) - before) * 1024))
	assert_eq "$(tally t ahead read)" "4195 $((4 * MIB)) 1024"
	assert_le "$(stat -c %s t.dat)" $((32 * 4195)) 'bytes in the file'
	assert_le "$(tracer_status bytes_recorded)" $((32 * 4195)) 'bytes in the buffer'
}

test_dirty_pages_end_on_disk_or_are_discarded() {
	local before

	cold_file mapped 64
	sync
	before=$(kib_written vda)
	amp trace -q -e writeback /tmp/t -- bash -ec '
		write() { dd if=/dev/zero bs=1M status=none "$@"; }
		write of=deleted count=2; rm deleted
		write of=fsynced count=4 conv=fsync
		write of=twice count=4; write of=twice count=4 conv=notrunc
		known_io mapped store_mapped 1; sync'
	assert_eq "$(bytes_of /tmp/t deleted discard dirty) $(bytes_of /tmp/t deleted writeback)" \
		"$((2 * MIB)) 0"
	assert_eq "$(bytes_of /tmp/t fsynced writeback fsync)" $((4 * MIB))
	assert_eq "$(bytes_of /tmp/t twice write) $(bytes_of /tmp/t twice dirty)" \
		"$((8 * MIB)) $((4 * MIB))"
	assert_eq "$(bytes_of /tmp/t twice writeback sync)" $((4 * MIB))
	assert_eq "$(bytes_of /tmp/t mapped dirty) $(bytes_of /tmp/t mapped writeback)" '65536 65536'
	assert_le $(($(kib_written vda) - before)) $(((8192 + 64) * 105 / 100)) 'KiB on the disk'
}

test_every_way_to_gain_and_lose_a_descriptor() {
	: >file
	amp trace -q -e fds t -- known_io file descriptors
	assert_eq "$(query t 'c["fd"] >= 20 { print c["command"], c["op"], c["fd"], c["cause"], c["table"] }')" \
		"$(printf 'known_io %s\n' 'dup 20  1' 'close 20 dup2 1' 'dup 20  1' 'dup 21  1' \
			'dup 22  1' 'close 22 close_range 1' 'close 21 exec 2'
		echo 'true close 20 exit 2'
		printf 'known_io %s\n' 'close 20 close 1' 'close 21 exit 1')"
	assert_eq "$(query t 'c["op"] == "open" && c["path"] == "" { print c["type"] }' | xargs)" \
		'pipe pipe socket socket'
	assert_eq "$(query t 'c["fd"] == "" { print c["op"] }' | xargs)" \
		'exec table-copy fork exec exit exit'
}

test_filters() {
	local group=/sys/fs/cgroup/traced waiting

	cold_file inside 4
	cold_file outside 4
	mkfifo go
	mkdir -p $group/below
	amp trace -q --cgroup traced t -- bash -ec "known_io outside scan 4096
		echo \$\$ >$group/below/cgroup.procs; known_io inside scan 4096"
	rmdir $group/below $group
	assert_eq "$(tally t inside read), $(tally t outside read)" '1 4096 1, 0 0 0'

	# The reader is born during the trace, to a child that was there before it.
	( (read -r <go && known_io inside scan 4096 2 && echo >go) && true) &
	waiting=$!
	amp trace -q --pid $waiting u -- bash -ec 'echo >go; read -r <go; known_io outside scan 4096'
	assert_eq "$(tally u inside read), $(tally u outside read)" '2 8192 0, 0 0 0'
}
