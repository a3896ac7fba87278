# SPDX-License-Identifier: BSD-3-Clause
# The published layouts of block traces, each in its own units.

# shellcheck source=../support/sim.sh
. "$REPO/tools/tests/support/sim.sh"

test_scsi_opcodes_read_and_write() {
	printf '%s\n' op,size,lbn 28,4096,8 2a,4096,16 >short.csv
	assert_eq "$(accesses short.csv)" '0:1 0:2w'
	printf '%s,512,0\n' op 8 08 A8 0x88 a 0a AA 8a 2e | sed '1s/,.*/,size,lbn/' >all.csv
	assert_eq "$(accesses all.csv)" '0:0 0:0 0:0 0:0 0:0w 0:0w 0:0w 0:0w 0:0w'
	echo 35,0,0 >>short.csv
	warns 'skipped 1 request that neither' 'csv 2 2' short.csv
	echo 40,512,0 >>short.csv
	refuses "line 5: the op '40' is not .*op=none" short.csv

	printf '%s\n' 1,5000,28,1024,7 1,5002,2a,512,16 >bare
	assert_eq "$(accesses -format cloudphysics bare)" '0:0 0:1 0:2w'
	assert_eq "$(last_time -format cloudphysics bare)" 2000000000
}

test_any_role_can_be_switched_off() {
	printf '%s\n' type,size,lbn,disk,id x,8192,8,a,k y,8192,8,b,k >odd.csv
	refuses "the op 'x'" --columns key=none odd.csv
	assert_eq "$(accesses --columns op=none,key=none odd.csv)" '0:1 0:2 1:1 1:2'
	assert_eq "$(accesses --columns op=NONE,volume=none,size=none,ignore=id odd.csv)" '0:1 0:1'
	assert_eq "$(accesses --columns op=none,sector=none odd.csv)" '0:0 1:0'
	refuses 'no column is headed' --columns sector=none,key=none odd.csv
	refuses 'names the op twice' --columns op=none,op=1 odd.csv

	printf '%s\n' 1,a,0,Read,0,1,0 1,a,1,Seek,0,1,0 >msr
	assert_eq "$(accesses --columns op=none msr)" '0:0 1:0'
	assert_eq "$(shape -format msr --columns op=none,volume=none msr)" 'msr 2 1'
	refuses 'no column for where a request starts' --columns offset=none msr
	refuses 'is for the csv format' -format msr --columns op=2 msr
}

test_tencent() {
	echo 1538323200,800,64,0,7 >one
	assert_eq "$(shape -format tencent one)" 'tencent 8 8'
	printf '%s\n' 1538323200,800,16,0,7 1538323203,800,8,1.0,9 >two
	assert_eq "$(accesses -format tencent two)" '0:100 0:101 1:100w'
	assert_eq "$(last_time -format tencent two)" 3000000000
	printf '%s\n' Timestamp,Offset,Size,IOType,VolumeID 5,800,16,1,7 >headed
	assert_eq "$(accesses headed)" '0:100w 0:101w'
	refuses 'cannot tell the format.*give -format \(it may be tencent' two
	refuses "line 1: the op '2'" -format tencent <(echo 5,800,16,2,7)
}

test_sizes_in_sectors() {
	echo 5,800,64,1,7 >bare
	assert_eq "$(accesses --columns sector=2,sectors=3 bare)" "$(echo 0:{100..107})"
	warns '64 bytes are no whole sectors.*sectors=3' 'csv 1 1' --columns sector=2,size=3 bare
	refuses 'line 3: 64 bytes are no whole sectors.*sector=1,sectors=2' <(printf '%s\n' lba,len 0,512 8,64)
	assert_eq "$(accesses <(printf '%s\n' sector,nr_sectors 7,2 99,0))" '0:0 0:1'
	assert_eq "$(accesses <(printf '%s\n' lba,blocks 7,2))" '0:0 0:1'
	assert_eq "$(accesses <(printf '%s\n' offset,size 7,2))" 0:0 'small reads of a file'
	refuses 'sector=1,sectors=2' --columns read=0 <(printf '%s\n' offset,size,op 800,64,0)
	refuses 'just one of size and sectors' --columns sector=2,size=3,sectors=3 bare
	refuses 'beyond 2\^64 bytes' --columns sector=1,sectors=2 <(echo 0,36028797018963968)
}

test_fiu() {
	printf '%s\n' '1000 20 gzip 800 16 R 6 0 ab12' '4000 21 pdflush 800 8 W 6 1 cd34' >fiu
	assert_eq "$(shape fiu)" 'fiu 3 3'
	assert_eq "$(accesses -format fiu fiu)" '0:100 0:101 1:100w'
	assert_eq "$(last_time fiu)" 3000
}

test_alibaba() {
	printf '%s\n' 3,R,8192,8192,1577808000000100 4,W,8192,512,1577808000000350 >dated
	refuses 'cannot tell the format.*it may be alibaba' dated
	assert_eq "$(accesses -format alibaba dated)" '0:2 0:3 1:2w'
	assert_eq "$(last_time -format alibaba dated)" 250000
	assert_eq "$(echo 3.0,R,8192,1,200 | cat dated - | shape -format alibaba -)" 'alibaba 4 3'
	refuses "line 1: the volume 'n/a'" -format alibaba <(echo n/a,R,0,512,100)
}

test_blkparse_counts_each_request_once() {
	local stages=$samples/stages.blkparse all filter

	assert_eq "$(shape <(echo '  8,0  0  1  0.000000000  900  D  R 800 + 64 [prog]'))" 'blkparse 8 8'
	all="$(echo 0:{100..108} 0:{200..203}w) 0:100"
	assert_eq "$(accesses "$stages")" "$all"
	for filter in Q '[DR]' C '[DRC]' '[QC]' '[QDR]'; do
		assert_eq "$(awk "\$6 ~ /^$filter\$/" "$stages" | accesses -)" "$all" "only $filter"
	done
	assert_eq "$(seq -f 'Input file sda.blktrace.%.0f added' 64 | cat - "$stages" | accesses -)" "$all"
}

# events "DEVICE ACTION..."...
events() {
	printf '%s\n' "$@" | sed 's/ / 0 1 0.5 900 /; s/$/ [prog]/'
}

test_blkparse_with_stages_missing_or_repeated() {
	assert_eq "$(events '8,0 Q R 0 + 8' '8,0 D R 80 + 8' '8,0 D R 0 + 8' '8,0 C R 80 + 8' \
		'8,16 C R 0 + 8' | accesses -)" '0:0 0:10 1:0'
	assert_eq "$(events '8,0 Q W 0 + 16' '8,0 X W 0 / 8' '8,0 Q W 8 + 8' '8,0 D W 0 + 8' \
		'8,0 D W 8 + 8' '8,0 Q W 8 + 8' | accesses -)" '0:0w 0:1w 0:1w'
	assert_eq "$(events '8,0 D R 0 + 8' '8,0 D R 0 + 8' | accesses -)" '0:0 0:0'
}

test_blkparse_damage_is_named() {
	refuses "line 2: the sector '8x'" <(events '8,0 Q R 0 + 8' '8,0 Q R 8x + 8')
	refuses "line 2: the sectors '\['" <(events '8,0 Q R 0 + 8' '8,0 Q R 8 +')
	refuses 'line 2: 8 fields' <(events '8,0 Q R 0 + 8' && echo '8,0 0 2 0.6 900 Q R 80')
	refuses 'line 2: 4 fields' <(events '8,0 Q R 0 + 8' && echo '8,0 0 2 0.6')
	refuses 'is empty' <(events '8,0 P N')
	{ printf '\7tae%24s\1\0\1\0%4s\0\0\200\0' '' '' && head -c 8 /dev/zero; } | tr ' ' '\0' >raw
	refuses 'pipe it through blkparse' raw
}

test_arc_blocks_have_512_bytes() {
	printf '%s\n' '0 4096 0 0' '0 4096 0 1' >arc
	assert_match '8192 accesses to 4096 pages \(2.0 MiB\)' "$(amp sim -lru arc)"
	assert_match '^ *2048 +1.0 MiB ' "$(amp sim -lru -sizes 2048 arc)"
	amp sim -lru -sizes 1K,2M,7 --json arc >out.json
	assert_json out.json '.page_size == 512' '[.results[].cache_pages] == [2, 4096, 7]' \
		'[.results[].misses] == [8192, 4096, 8192]'
	amp convert arc out.bin
	assert_eq "$(od -An -j12 -N4 -td4 out.bin | xargs)" 512 'the size of an object'
	assert_match '>2(\.0)? MiB<' "$(amp sim -lru -sizes 1M,2M --plot - arc)"
}

test_objects_of_size_0_are_no_accesses() {
	local file=$samples/objects.oracleGeneral

	# More of them in a row than are read at a time.
	{ cat "$file" && head -c $((24 * 5000)) /dev/zero && cat "$file"; } >holed
	assert_eq "$(shape holed)" 'oracleGeneral 48 7'
	refuses 'is empty' -format oracleGeneral <(head -c 48 /dev/zero)
}

# little BYTES VALUE...: each value in so many bytes, little-endian.
little() {
	local value byte

	for value in "${@:2}"; do
		for ((byte = 0; byte < $1; byte++)); do
			printf '%b' "\\x$(printf %x $((value >> 8 * byte & 255)))"
		done
	done
}

test_vscsi() {
	local file=$samples/disk.vscsi opcode

	assert_eq "$(accesses "$file")" '0:0 0:1 0:2w 0:1'
	assert_eq "$(last_time "$file")" 7000000000
	for opcode in 0x28 0x35 0x2a; do
		little 2 $opcode 0x200 && little 4 1 4096 1 && little 8 16 5 90
	done >second
	warns 'skipped 1 request' 'vscsi 2 1' second
	refuses 'record 3 has 31 of its 32' <(head -c -1 "$file")
	refuses 'record 7 is damaged' <(cat "$file" "$file" && head -c 32 /dev/zero)
	refuses 'does not start as' -format vscsi "$samples/objects.oracleGeneral"
}

test_lcs() {
	local op

	header() {
		little 8 0x123456789abcdef0 "$1" && head -c 8168 /dev/zero && little 8 0x123456789abcdef0
	}
	assert_eq "$(header 1 | cat - "$samples/objects.oracleGeneral" | shape -)" 'lcs 24 7'
	header 2 >second
	header 4 >fourth
	for op in 1 3 12 13; do
		{ little 4 1 && little 8 $op && little 4 100 $op && little 8 -1; } >>second
		{ little 4 1 && little 8 $op $((1 << 32)) && little 4 $op 60 && little 8 -1 && little 4 7; } >>fourth
	done
	assert_eq "$(accesses second)" '0:1 0:3w 0:12 0:13w'
	assert_eq "$(accesses fourth)" '0:1 0:3w 0:12 0:13w'
	refuses 'not of version 1 to 8' <(header 9)
	refuses 'truncated within its header' <(head -c 100 second)
}
