# SPDX-License-Identifier: BSD-3-Clause
# amp incore, evict and warm on real disks, under kernels with and without AMP.
# vm: --disk ext4 --disk xfs
# vm: --disk ext4 --disk xfs --kernel plain

# shellcheck source=../support/cold.sh
. "$REPO/tools/tests/support/cold.sh"

test_counts_agree_with_fincore() {
	make_file dirty 5
	make_file part 300
	make_file none 7
	echo short >short
	: >empty
	amp evict --range 40K-400K part
	amp evict none
	assert_eq "$(resident dirty part none short empty)" '5 210 0 1 0'
	amp incore --json --ranges --map dirty part none short empty >report
	assert_json report '[.files[].resident_pages] == [5, 210, 0, 1, 0]' \
		'.total.resident_bytes == 216 * 4096' '.files[0].dirty_pages == 5' \
		'.files[1].ranges == [{first_page: 0, pages: 10}, {first_page: 100, pages: 200}]' \
		'.files[1].map | test("^##\\+\\.+\\+#+$")'
	assert_match '^ *840 KiB +210 +[0-9]+ +1.2 MiB +70.0% +part$' "$(amp incore part)"
}

test_nothing_changes_and_dirty_pages_are_written() {
	local before sum

	make_file file 200
	sum=$(cksum <file) before=$(stat -c '%y %z %x %s' file)
	assert_eq "$(amp evict --strict file)" 'Evicted 800 KiB (200 pages) from 1 file.'
	assert_eq "$(resident file)" 0
	assert_eq "$(amp warm file)" 'Loaded 800 KiB (200 pages) of 1 file.'
	assert_eq "$(resident file)" 200
	assert_eq "$(stat -c '%y %z %x %s' file)" "$before"
	assert_eq "$(cksum <file)" "$sum"
}

test_survivors_are_named_with_their_cause() {
	local said

	make_file mapped 16
	make_file /dev/shm/memory 4
	said=$(hold_mapped mapped amp evict mapped /dev/shm/memory)
	assert_match '^mapped: 64.0 KiB survived: mapped by hold_mapped \(pid [0-9]+\)$' "$said"
	assert_match '^/dev/shm/memory: 16.0 KiB survived: on tmpfs' "$said"
	assert_status 1 amp evict --strict /dev/shm/memory

	dd if=/dev/zero of=/scratch2/large bs=2M count=2 conv=fsync status=none
	assert_match 'survived: a large folio' "$(amp evict --range 4K-3076K /scratch2/large)"
	assert_eq "$(amp evict --json /scratch2/large | total survived_pages)" 0
}

test_a_file_that_may_not_be_inspected_is_unknown() {
	make_file foreign 8
	make_file secret 8
	make_file own 8
	chmod 600 secret
	chown 65534 own
	amp evict foreign
	amp_as_nobody incore --json foreign secret own >report
	assert_json report '[.files[].resident_pages] == [null, null, 8]' '.total.unknown_files == 2' \
		'.total.resident_pages == 8'
	assert_match '^ *unknown +- +- +32.0 KiB +- +foreign$' "$(amp_as_nobody incore foreign)"
	assert_match '1 file unchecked' "$(amp_as_nobody warm foreign)"
	assert_eq "$(resident foreign)" 8
	assert_match '^foreign: unknown' "$(amp_as_nobody evict foreign)"
	assert_eq "$(resident foreign)" 0
	assert_status 1 amp_as_nobody evict secret
}

test_odd_entries_skip_only_themselves() {
	mkdir -p tree/below
	make_file tree/below/file 10
	ln tree/below/file tree/link
	ln -s loop tree/loop
	ln -s .. tree/below/up
	ln -s nowhere tree/dangling
	mkfifo tree/fifo
	mknod tree/device c 1 5
	assert_eq "$(amp incore --json tree | total resident_pages)" 10
	assert_eq "$(amp incore --json --follow tree tree/link | total resident_pages)" 10
	assert_status 1 amp evict --json vanished tree/loop tree/fifo tree/device tree >report 2>log
	assert_match '^amp: vanished: No such file' "$(<log)"
	assert_eq "$(total evicted_pages report)" 10
	printf '%s\n' vanished tree/{loop,fifo,device,link,below/file} >list
	assert_eq "$(amp warm --json --files-from list | total loaded_pages)" 10
}

test_huge_files_and_limits_cost_little() {
	truncate -s 4T sparse
	echo data | dd of=sparse bs=1K seek=3000M conv=notrunc status=none
	echo 1073741816 >/proc/sys/fs/nr_open
	(
		ulimit -n 1073741816 -v 40000 -t 10
		assert_match '^ +pages 786432000-786432000 ' "$(amp incore --ranges --map sparse)"
		assert_eq "$(amp evict --json sparse | total evicted_pages)" 1
		assert_eq "$(amp warm --json sparse | total loaded_pages)" 1
		amp cold --files-from <(echo sparse) -- true
	)
}

test_overlayfs_gives_true_figures() {
	mkdir lower upper work merged
	make_file lower/old 40
	mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay merged
	make_file merged/new 24
	chmod 644 merged/new
	assert_eq "$(amp incore --json merged | total resident_pages)" 64
	assert_eq "$(amp_as_nobody incore --json merged | total resident_pages)" null
	assert_eq "$(amp evict --json merged | total evicted_pages)" 64
	assert_eq "$(resident lower/old upper/new)" '0 0'
	amp warm --range 8K+12K merged
	assert_eq "$(resident lower/old upper/new)" '3 3'
	assert_eq "$(amp incore --json merged | total resident_pages)" 6
	assert_match 'mapped by hold_mapped' "$(hold_mapped merged/old amp evict merged)"
	umount merged
}

test_odd_names_work_and_stay_text() {
	local name

	mkdir tree
	for name in 'two words' $'new\nline' $'byte\xff' $'\e[31mred' ' #"edge" '; do
		make_file "tree/$name" 2
	done
	amp incore tree >table
	assert_eq "$(wc -l <table)" 7
	assert_match 'tree/new\\x0aline$' "$(<table)"
	assert_match 'tree/\\x1b\[31mred$' "$(<table)"
	printf '%s\0' tree/* | amp cold -n 0 --files-from - --save list -- true
	amp evict --json --files-from list >report
	iconv -f UTF-8 -t UTF-8 table list report >/dev/null
	assert_json report '.total.evicted_pages == 10' 'any(.files[]; .path == "tree/new\nline")' \
		'any(.files[]; .path == "tree/byte\\xff")'
}

test_warm_follows_the_order_on_disk() {
	local number before

	mkdir tree
	for number in {1..64}; do
		printf '%4096s' '' >"tree/$number"
	done
	sync -f .
	amp evict tree
	before=$(kib_read vda)
	amp warm tree
	assert_eq $(($(kib_read vda) - before)) $((64 * 4)) "KiB read"
	amp evict tree
	strace -o calls -y -e trace=fadvise64 amp warm tree
	grep WILLNEED calls | grep -o '/[^>]*' | xargs /usr/sbin/filefrag -e |
		awk '$1 == "0:" { print $4 + 0 }' >blocks
	assert_eq "$(wc -l <blocks)" 64
	sort --check --numeric-sort blocks
}

test_warm_refuses_what_cannot_fit() {
	make_file file 300
	amp evict file
	echo 'MemAvailable: 1024 kB' >meminfo
	mount --bind meminfo /proc/meminfo
	trap 'umount /proc/meminfo' EXIT
	assert_match '1.2 MiB would not fit' "$(assert_fails amp warm file 2>&1)"
	assert_eq "$(resident file)" 0
	amp warm --force file
	assert_eq "$(resident file)" 300
}

test_what_was_cached_is_restored() {
	mkdir tree
	make_file tree/part 300
	make_file $'tree/whole\xff' 5
	make_file tree/none 7
	amp evict --range 40K-400K tree/part
	amp evict tree/none
	amp incore --cached --ranges --json tree >cached.json
	amp evict --strict tree
	assert_eq "$(cd / && amp warm --json -f "$OLDPWD/cached.json" | total loaded_pages)" 215
	assert_eq "$(resident tree/{none,part,whole*})" '0 210 5'
	assert_eq "$(amp incore --ranges tree/part | grep -o 'pages [0-9-]*' | xargs)" \
		'pages 0-9 pages 100-299'
}

# The XFS disk: mounted, so that its pages stay, and XFS itself makes no use of them.
test_a_named_block_device_is_like_a_file() {
	local before

	mkdir tree
	# shellcheck disable=SC2046 # two numbers
	mknod tree/node b $(tr : ' ' </sys/block/vdb/dev)
	amp evict --strict /dev/vdb
	before=$(kib_read vdb)
	assert_eq "$(amp warm --range 1M+2M /dev/vdb)" 'Loaded 2.0 MiB (512 pages) of 1 file.'
	assert_eq $(($(kib_read vdb) - before)) 2048 'KiB read'
	assert_match 'Resident Pages: 512/' "$(vmtouch /dev/vdb)"
	amp incore --json --ranges /dev/vdb tree/node >cached.json
	assert_json cached.json '[.files[].ranges] == [[{first_page: 256, pages: 512}]]' \
		".total.size_bytes == $(</sys/block/vdb/size) * 512"
	assert_eq "$(amp evict --json --strict /dev/vdb | total evicted_pages)" 512
	assert_match 'Resident Pages: 0/' "$(vmtouch /dev/vdb)"
	assert_eq "$(amp warm --json -f cached.json | total loaded_pages)" 512
	assert_eq "$(echo tree/node | amp evict --json -f - | total evicted_pages)" 512

	assert_eq "$(amp incore --json tree | total files)" 0 'within a tree'
	echo 'open("/dev/vdb", O_RDONLY) = 3' | assert_status 1 amp warm -f -
	assert_match 'vdb: Permission denied' "$(assert_fails amp_as_nobody evict --strict /dev/vdb 2>&1)"
}
