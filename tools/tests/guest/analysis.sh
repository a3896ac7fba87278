# SPDX-License-Identifier: BSD-3-Clause
# amp fds and amp spill on programs whose answers are known.
# vm: --memory 1024 --disk ext4 --disk xfs

readonly MIB=1048576

# about NAME: a jq filter for that file's entry.
about() {
	echo "(.paths // .files)[] | select(.path | endswith(\"/$1\"))"
}

# trace_writes DISK COMMAND...: leaves ./report, whose total must be the disk's own to 5%.
trace_writes() {
	local before written folder

	folder=$(mktemp -d)
	sync
	before=$(kib_written "$1")
	amp trace 16 "$folder/t" -- "${@:2}"
	written=$((($(kib_written "$1") - before) * 1024))
	amp spill --json "$folder/t" >report
	amp spill "$folder/t" >text
	echo "the disk wrote $written bytes; amp spill says:" && head -n 6 text
	assert_json report ".dropped == 0 and (.disk_bytes / $written | . > 0.95 and . < 1.05)"
}

check_known_writes() {
	trace_writes "$1" writes
	assert_json report \
		"$(about rewritten) | [.written_bytes, .absorbed_bytes, .disk_bytes] == [32 * $MIB, 24 * $MIB, 8 * $MIB]" \
		"$(about rewritten) | .written_ops == 512 and .absorbed_ops == 384 and .causes[0].cause == \"fsync\"" \
		"$(about patched) | [.written_bytes, .disk_bytes] == [2 * $MIB + 32, 2 * $MIB + 32 * 4096]" \
		"$(about temporary) | [.written_bytes, .deleted_bytes, .disk_bytes] == [4 * $MIB, 4 * $MIB, 0]" \
		"$(about log) | [.written_bytes, .written_ops, .absorbed_bytes, .disk_bytes] == [100000, 1000, 0, 102400]" \
		"$(about log) | .causes[0].cause == \"sync\" and .mean_delay_ns > 0" \
		"$(about mapped) | [.written_bytes, .disk_bytes] == [2 * $MIB, 2 * $MIB]" \
		".contexts[0] | (.stack | contains(\"rewrite\")) and .written_bytes == 32 * $MIB" \
		".contexts[] | select(.stack // \"\" | contains(\"store\")) | .written_bytes == 2 * $MIB" \
		".peak_dirty_bytes == 8 * $MIB and .enough_ram_bytes == 8 * $MIB" \
		'.overflow == null and .pending_bytes == 0'
	assert_match '^RAM past 8.0 MiB no longer helps' "$(<text)"
}

test_descriptors_are_counted_exactly() {
	amp trace 16 t -- descriptors
	amp fds --json --short 200ms t >report
	assert_json report '.dropped == 0' \
		"$(about churned) | [.opens, .closes, .never_closed] == [500, 500, 0]" \
		"$(about churned) | .recycled >= 499 and .short_lived >= 490" \
		"$(about held) | .short_lived == 0 and .mean_age_ns >= 3e8" \
		"$(about leaked) | [.opens, .closes, .never_closed] == [7, 0, 7]" \
		"$(about duplicated) | [.opens, .dups, .closes, .never_closed] == [1, 4, 5, 0]" \
		"$(about inherited) | [.opens, .closes, .never_closed] == [1, 1, 0]" \
		"$(about until-exec) | [.opens, .closes, .never_closed] == [1, 1, 0]" \
		"$(about contended) | [.opens, .closes] == [800, 800]" \
		'.closes_by_cause | .dup2 == 1 and .close_range == 3 and .exec >= 2' \
		'.types | map({(.type): [.opens, .closes]}) | add | .pipe == [20, 20] and .socket == [40, 40]' \
		'.left_at_exit == 7 and .still_open == 0 and .commands[0].command == "descriptors"' \
		'[.contexts[] | select(.stack // "" | contains("churn")) | .opens] | add >= 499' \
		'.shared_tables | length == 1 and .[0].threads == 5 and .[0].contended'
	assert_match ' 7 +[0-9a-f]{16} +descriptors: .*leak' "$(amp fds t | sed -n '/^Never closed/,$p')"
}

test_writes_are_followed_on_ext4() {
	check_known_writes vda
}

test_writes_are_followed_on_xfs() {
	cd /scratch2 || exit
	check_known_writes vdb
}

test_a_large_copy_overflows() {
	truncate -s 279M source
	echo $((128 * MIB)) >/proc/sys/vm/dirty_bytes
	trace_writes vda sh -c 'dd if=source of=copy bs=1M status=none; sync'
	assert_json report \
		"$(about copy) | [.written_bytes, .absorbed_bytes] == [279 * $MIB, 0]" \
		"$(about copy) | .disk_bytes >= 279 * $MIB and .disk_bytes < 281 * $MIB" \
		".overflow.written_bytes | . > 48 * $MIB and . <= 128 * $MIB" \
		".peak_dirty_bytes | . > 48 * $MIB and . <= 128 * $MIB" \
		".causes[] | select(.cause == \"background\") | .disk_bytes > 150 * $MIB" \
		".no_overflow_ram_bytes == 279 * $MIB and .enough_ram_bytes == 0" \
		".replay[] | select(.ram_bytes == 128 * $MIB) | .overflow_bytes == 151 * $MIB"
	assert_match '^overflow: started after' "$(<text)"
}
