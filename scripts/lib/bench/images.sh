# SPDX-License-Identifier: BSD-3-Clause
# The workloads' data, made once on the host and kept as disk images.
# shellcheck disable=SC2154 # scripts/bench sets this[] and the options.

# Room for what the workloads write.
readonly SPARE_MIB=512

pieces_of_image() {
	local name

	for name in "${WORKLOADS[@]}"; do
		describe "$name"
		[[ ${this[image]} != "$1" ]] || tr ' ' '\n' <<<"${this[data]}"
	done | sort -u
}

# write_image FILE FILE_SYSTEM PIECE...
write_image() {
	local image=$1 file_system=$2 root=$WORK/root folder=$WORK/root size

	[[ $file_system != overlay ]] || folder+=/lower
	mkdir -p "$folder"
	# PostgreSQL makes its data as another user.
	chmod 755 "$WORK"
	(cd "$folder" && make_data "${@:3}") >&2
	size=$(du -sm "$root" | cut -f1)
	rm -f "$image"
	truncate -s $((size * 5 / 4 + SPARE_MIB))M "$image"
	if [[ $file_system == xfs ]]; then
		mkfs.xfs -q "$image"
		"$REPO/scripts/vm" --kernel "$kernel" --timeout 1800 --disk "image=$image,keep" \
			--disk "ext4,from=$root" -- \
			'mount /dev/vda /mnt && cp -a /scratch2/. /mnt && umount /mnt' </dev/null >&2
	else
		mkfs.ext4 -q -b 4096 -d "$root" "$image"
	fi
	rm -rf "$root"
}

# cached_image NAME FILE_SYSTEM: prints the image's path.
cached_image() {
	local pieces image

	mapfile -t pieces < <(pieces_of_image "$1")
	image=$AMP_CACHE/workloads/$1-$2-$SCALE-$(declare -f "${pieces[@]/#/make_}" | digest).img
	mkdir -p "${image%/*}"
	exec 8>"${image%-*}.lock"
	flock 8
	if [[ ! -f $image ]]; then
		say "making the data '$1'"
		write_image "$image.new" "$2" "${pieces[@]}"
		mv "$image.new" "$image"
	fi
	echo "$image"
}
