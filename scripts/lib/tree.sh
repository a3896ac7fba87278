# SPDX-License-Identifier: BSD-3-Clause
# The kernel tree that all checkouts share. For each source, the cache holds:
#
#   linux-KEY/src/              the tree, with objects in src/obj-*/
#   linux-KEY/pristine/         the original of every file that a series ever changed
#   linux-KEY/added             the names of the files that a series ever added
#   linux-KEY/images/           built kernels, each under a hash of what went into it
#   linux-KEY/lock              held by whoever changes or builds the tree
#
# For another Linux than the default, the folder is linuxVERSION-KEY.

fetch_backported_source() {
	local folder=$AMP_CACHE/source-$LINUX

	SOURCE=$folder/root/usr/src/linux-source-$LINUX.tar.xz
	mkdir -p "$AMP_CACHE"
	(
		flock 7
		[[ ! -d $folder ]] || exit 0
		say "fetching Linux $LINUX from Debian's $BACKPORTS into $folder"
		use_suite "$BACKPORTS" amd64
		rm -rf "$folder.new"
		unpack_packages "$folder.new" "linux-source-$LINUX"
		rm -r "$folder.new/debs"
		mv "$folder.new" "$folder"
	) 7>"$folder.lock"
}

# Sets SOURCE and TREE.
find_tree() {
	local key

	SOURCE=${KERNEL_SRC:-/usr/src/linux-source-$LINUX.tar.xz}
	[[ -n ${KERNEL_SRC-} || -f $SOURCE ]] || is_default_linux || fetch_backported_source
	if [[ -d $SOURCE ]]; then
		[[ -f $SOURCE/Kbuild ]] || die "$SOURCE is not a Linux source tree"
		key=$(find -H "$SOURCE" -name .git -prune -o -type f -printf '%P %s %T@\n' | sort | digest)
	elif [[ -f $SOURCE ]]; then
		key=$(stat -L -c '%s %Y' "$SOURCE" | digest)
	else
		die "no kernel source at $SOURCE; run scripts/setup, or set KERNEL_SRC"
	fi
	is_default_linux && TREE=$AMP_CACHE/linux-$key || TREE=$AMP_CACHE/linux$LINUX-$key
}

unpack_tree() {
	local new=$TREE/src.new version

	say "unpacking $SOURCE into $TREE"
	rm -rf "$new"
	mkdir -p "$new"
	if [[ -d $SOURCE ]]; then
		tar -C "$SOURCE" --exclude=./.git -cf - . | tar -C "$new" --no-same-owner -xf -
	else
		tar -C "$new" --strip-components=1 --no-same-owner -xf "$SOURCE" ||
			die "cannot unpack $SOURCE"
	fi
	chmod -R u+w "$new"
	version=$(make -s -C "$new" kernelversion 2>/dev/null) || true
	if [[ $version != "$LINUX".* ]]; then
		rm -rf "$new"
		die "$SOURCE is not Linux $LINUX.y${version:+ but $version}; LINUX= chooses the version"
	fi
	[[ ! -e $new/.config && ! -e $new/include/config ]] || make -s -C "$new" mrproper
	mv "$new" "$TREE/src"
}

# Holds the lock until the script ends.
lock_tree() {
	mkdir -p "$TREE/pristine"
	exec 9>"$TREE/lock"
	if ! flock -n 9; then
		say "waiting for another build in $TREE"
		flock 9
	fi
	touch "$TREE/added"
	[[ -d $TREE/src ]] || unpack_tree
}

# For those who only read files that no patch changes.
need_tree() {
	find_tree
	[[ -d $TREE/src ]] || (lock_tree)
}

# changed_paths PATCH...
changed_paths() {
	sed -n 's|^diff --git a/[^ ]* b/||p' "$@" /dev/null | sort -u
}

# copy_original PATH TARGET: Linux's own version of PATH, if it has one.
copy_original() {
	if [[ -f $TREE/pristine/$1 ]]; then
		install -D -m 644 "$TREE/pristine/$1" "$2"
	elif [[ -f $TREE/src/$1 ]] && ! grep -qxF "$1" "$TREE/added"; then
		install -D -m 644 "$TREE/src/$1" "$2"
	fi
}

remember_original() {
	if [[ -f $TREE/pristine/$1 ]] || grep -qxF "$1" "$TREE/added"; then
		return
	elif [[ -f $TREE/src/$1 ]]; then
		install -D -m 644 "$TREE/src/$1" "$TREE/pristine.new"
		mkdir -p "$(dirname "$TREE/pristine/$1")"
		mv "$TREE/pristine.new" "$TREE/pristine/$1"
	else
		echo "$1" >>"$TREE/added"
	fi
}

# apply_series PATCH...: makes the tree the source plus these patches. They are
# applied in $WORK/stage, so that only files whose content changes get a new
# time, and a patch that does not apply leaves the tree alone.
apply_series() {
	local stage=$WORK/stage patch path

	while read -r path; do
		remember_original "$path"
	done < <(changed_paths "$@")

	rm -rf "$stage"
	cp -r "$TREE/pristine" "$stage"
	for patch; do
		(cd "$stage" && plain_git apply --whitespace=nowarn "$patch") ||
			die "${patch##*/} does not apply to $SOURCE"
	done

	rsync --recursive --checksum "$stage/" "$TREE/src/"
	while read -r path; do
		[[ -e $stage/$path ]] || rm -f "$TREE/src/$path"
	done <"$TREE/added"
}

# kernel_make OBJECT_FOLDER ARGUMENT...
# Objects lie directly inside the tree, where Kbuild uses relative paths.
# ccache, if installed, saves the time of checkouts that take turns.
# shellcheck disable=SC2153 # target.sh sets KERNEL_ARCH.
kernel_make() {
	env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u CFLAGS -u LDFLAGS -u DESTDIR \
		PATH="/usr/lib/ccache:$PATH" CCACHE_DIR="$AMP_CACHE/ccache" CCACHE_DEPEND=1 \
		KBUILD_BUILD_USER=amp KBUILD_BUILD_HOST=amp \
		make -s -C "$TREE/src" -j"$(nproc)" O="$1" ARCH="$KERNEL_ARCH" \
		CROSS_COMPILE="$CROSS_PREFIX" "${@:2}" 9>&- >&2
}

# seed_objects OBJECT_FOLDER [SEED]: a new folder starts as a copy of the default kernel's,
# of which Kbuild keeps what the new configuration does not change.
seed_objects() {
	local seed=$TREE/src/${2-obj-default}

	[[ ! -d $TREE/src/$1 ]] || return 0
	rm -rf "$TREE/src/obj-seed"
	if [[ -d $seed ]]; then
		cp -a "$seed" "$TREE/src/obj-seed"
	else
		mkdir "$TREE/src/obj-seed"
	fi
	mv "$TREE/src/obj-seed" "$TREE/src/$1"
}

# read_configuration FILE, which may be compressed.
read_configuration() {
	case $1 in
	*.xz) xz -dc <"$1" ;;
	*) gzip -dcf <"$1" ;;
	esac | sed 's/^\xef\xbb\xbf//; s/\r$//'
}

# read_fragments NAME...: of scripts/config, each with its NAME-VERSION and NAME-ARCHITECTURE.
read_fragments() {
	local name file

	for name; do
		for file in "$REPO/scripts/config/$name"{,"-$LINUX","-${AMP_ARCH%-*}","-${AMP_ARCH#arm64-}"}.config; do
			[[ ! -f $file ]] || echo "$file"
		done
	done | uniq | xargs -d '\n' grep -hE '^(# )?CONFIG_'
}

# drop_distribution_keys CONFIG: it names files that only the distribution has.
drop_distribution_keys() {
	sed -i -E '/^CONFIG_(SYSTEM_TRUSTED_KEYS|SYSTEM_REVOCATION_KEYS|MODULE_SIG_KEY)=/d' "$1"
}

# set_options OBJECT_FOLDER <FRAGMENT; later lines override earlier ones.
set_options() {
	grep -E '^(# )?CONFIG_' >>"$TREE/src/$1/.config"
	kernel_make "$1" olddefconfig 2>"$WORK/log" || die "cannot configure the kernel: $(<"$WORK/log")"
}

# with_progress OBJECT_FOLDER ARGUMENT...: kernel_make, with a sign of life each minute.
with_progress() {
	kernel_make "$@" | {
		while read -r -t 60 || (($? > 128)); do
			say "still building: $(find "$TREE/src/$1" -name '*.o' 2>/dev/null | wc -l) objects"
		done
	}
}
