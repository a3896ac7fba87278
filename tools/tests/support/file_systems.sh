# SPDX-License-Identifier: BSD-3-Clause
# Trials on further file systems, and through readers in the kernel. They need the fs kernel.

# shellcheck source=trials.sh
. "$REPO/tools/tests/support/trials.sh"

readonly BELOW=/run/layers NFSD=/proc/fs/nfsd RPC=/proc/net/rpc FOREVER=2147483647

# format btrfs|ocfs2|fuse|loop|nfs: makes that the file system of the trials, on the second disk.
format() {
	local disk=/dev/vdb

	case $1 in
	btrfs) mkfs.btrfs -q -f -K $disk ;;
	ocfs2) mkfs.ocfs2 -q -F -M local -N 1 -b 4096 -J size=8M $disk <<<y ;;
	*) mkfs.ext4 -q -F -b 4096 -O ^has_journal $disk ;;
	esac >/dev/null
	if [[ $1 == loop ]]; then
		mkdir -p $BELOW
		mount $disk $BELOW
		truncate -s 400M $BELOW/image
		mkfs.ext4 -q -b 4096 -O ^has_journal $BELOW/image
		umount $BELOW
	fi
	# shellcheck disable=SC2034 # For begin_trials.
	FILE_SYSTEM=$1
	trap unmount_data EXIT
}

mount_btrfs() { mount -o noatime "$DISK" "$DATA"; }
mount_ocfs2() { mount -i -t ocfs2 -o noatime,heartbeat=none "$DISK" "$DATA"; }

# The daemon has no room to cache the disk, so each miss reaches that.
mount_fuse() (
	mkdir -p "$CGROUPS/daemon"
	set_limit "$CGROUPS/daemon" 6144
	echo "$BASHPID" >"$CGROUPS/daemon/cgroup.procs"
	fuse2fs -o kernel_cache,noatime "$DISK" "$DATA" >/dev/null
	mountpoint -q "$DATA"
)

# It writes the last blocks after the unmount.
unmount_fuse() {
	! mountpoint -q "$DATA" || umount "$DATA"
	pidwait -x fuse2fs || true
}

mount_loop() {
	mount -o noatime,noinit_itable "$DISK" $BELOW
	mount -o loop,noatime,noinit_itable $BELOW/image "$DATA"
}

# The lines are what rpc.mountd would answer: this host may write, as root, to the root of NFSv4.
mount_nfs() {
	local flags=$((0x2000 | 0x400 | 0x10 | 0x2)) channel

	mount -o noatime,noinit_itable "$DISK" $BELOW
	[[ -e $NFSD/threads ]] || mount -t nfsd nfsd $NFSD
	tee $NFSD/nfsv4{grace,lease}time <<<10 >/dev/null
	echo '-3 +4' >$NFSD/versions
	echo 'tcp 2049' >$NFSD/portlist
	echo 4 >$NFSD/threads
	for channel in "auth.unix.ip:nfsd 127.0.0.1 $FOREVER local" \
		"nfsd.export:local $BELOW $FOREVER $flags 0 0 0" \
		"nfsd.fh:local 1 \\x00000000 $FOREVER $BELOW"; do
		echo "${channel#*:}" >"$RPC/${channel%%:*}/channel"
	done
	mount -i -t nfs4 -o vers=4.1,addr=127.0.0.1,clientaddr=127.0.0.1 127.0.0.1:/ "$DATA"
}

# The server holds its export until it stops.
unmount_nfs() {
	! mountpoint -q "$DATA" || umount "$DATA"
	[[ ! -e $NFSD/threads ]] || echo 0 >$NFSD/threads
}
