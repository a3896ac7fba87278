# SPDX-License-Identifier: BSD-3-Clause
# amp cold, evict, incore and warm, where another cache lies below a file's own.
# vm: --kernel stock --module absent

# shellcheck source=../support/cold.sh
. "$REPO/tools/tests/support/cold.sh"

# load_drivers NAME...: from Debian's package, if the guest lacks them.
load_drivers() {
	local name ext4

	ext4=$(realpath "$(modinfo -n ext4)")
	for name; do
		[[ -e /sys/module/$name ]] || modprobe -q "$name" ||
			insmod "$(find "${ext4%/drivers/lib/*}"/root/lib/modules/*/kernel/{drivers/block,fs} \
				-maxdepth 2 -name "$name.ko*")"
	done
}

# Mounts ./image on ./top, with the 1024 pages of top/data cached in both.
mount_squashfs() {
	load_drivers loop squashfs
	mkdir source top
	make_file source/data 1024
	mksquashfs source image -quiet -no-progress -noD -mem 16M
	mount -t squashfs -o loop,ro image top
	cat top/data >/dev/null
}

test_all_four_follow_a_loop_device() {
	local before

	mount_squashfs
	assert_match "^ *4.0 MiB .* $PWD/image \(image\)\$" "$(amp incore top)"
	assert_eq "$(amp incore --json . | total files)" 3 'files, with the image among them'

	amp evict --strict --range 0-2M top/data >report
	assert_match 'image \(image\): 4.0 MiB evicted' "$(<report)"
	assert_eq "$(resident top/data image)" '512 0'

	amp evict top >/dev/null
	amp warm --json top >report
	assert_le 1024 "$(total image_loaded_pages report)"

	echo top/data >list
	before=$(kib_read vda)
	amp cold --json --files-from list --save saved -- cat top/data >report 2>/dev/null
	assert_le 4096 $(($(kib_read vda) - before)) 'KiB from the disk'
	assert_json report '.files[] | select(.image) | .evicted_pages >= 1024 and .loaded_pages >= 1024'
	assert_eq "$(tail -n +2 saved)" top/data
}

test_dirty_pages_leave_every_layer() {
	local level

	load_drivers loop
	mkdir outer inner merged work
	for level in outer.img:48M outer/inner.img:16M; do
		truncate -s "${level#*:}" "${level%:*}"
		mkfs.ext4 -q -b 4096 -O ^has_journal -E lazy_itable_init=0 "${level%:*}"
		mount -o loop,noatime "${level%:*}" "$(basename "$level" ".${level#*.}")"
	done
	make_file inner/data 256
	amp evict --strict outer.img inner/data >/dev/null
	assert_eq "$(resident inner/data outer/inner.img outer.img)" '0 0 0'

	mount -t overlay -o "lowerdir=$PWD/inner:$PWD/work" overlay merged
	cat merged/data >/dev/null
	amp evict --strict merged/data >/dev/null
	assert_eq "$(resident inner/data outer/inner.img outer.img)" '0 0 0' 'through an overlay'
}

test_a_partition_leads_to_its_disks_image() {
	local disk

	load_drivers loop
	mkdir top
	truncate -s 20M image
	disk=$(losetup --find --show --partscan image)
	addpart "$disk" 1 2048 32768
	mkfs.ext4 -q -b 4096 -O ^has_journal -E lazy_itable_init=0 "${disk}p1"
	mount -o noatime "${disk}p1" top
	make_file top/data 16
	amp evict --strict top/data >/dev/null
	assert_eq "$(resident top/data image)" '0 0'
}

test_an_image_out_of_reach_fails_strict() {
	mount_squashfs
	chmod 600 image
	assert_match "out of reach.* $PWD/image\$" "$(amp_as_nobody evict top/data 2>&1)"
	mkdir moved
	touch moved/image
	mount --bind moved/image image
	assert_match 'out of reach' "$(assert_fails amp evict --strict top/data 2>&1)" 'another file'
	umount image
	rm image
	assert_match 'out of reach.*deleted' "$(assert_fails amp evict --strict top/data 2>&1)"
}

test_fuse_hides_its_cache() {
	load_drivers fuse
	mkdir source top
	make_file source/data 16
	mksquashfs source image -quiet -no-progress -noD -mem 16M
	squashfuse image top
	amp evict --json top >report 2>said
	assert_match 'top/data: a lower cache is out of reach, behind FUSE' "$(<said)"
	assert_eq "$(total hidden_caches report)" 1
	assert_status 1 amp evict --strict top &>/dev/null
	assert_match 'behind FUSE' "$(amp incore top 2>&1)"
	assert_match 'behind FUSE' "$(amp warm top 2>&1)"
	assert_match 'behind FUSE' "$(echo top/data | amp cold --cold-only -f - -- true 2>&1)"
	umount top
}
