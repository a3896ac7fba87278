# SPDX-License-Identifier: BSD-3-Clause
# The programs of an arm64 guest: Debian's, unpacked into the cache, and ours, built against them.

readonly ARM64_PACKAGES=$REPO/scripts/config/arm64.packages
readonly ARM64_BUILD=build/arm64

# What installing the packages would have done, as far as the guest needs it.
finish_root() {
	local folder link

	for folder in bin sbin lib; do
		cp -al "$1/$folder/." "$1/usr/$folder"
		rm -r "${1:?}/$folder"
		ln -s "usr/$folder" "$1/$folder"
	done
	ln -s mawk "$1/usr/bin/awk"
	ln -s which.debianutils "$1/usr/bin/which"
	ln -s blas/libblas.so.3 lapack/liblapack.so.3 "$1/usr/lib/aarch64-linux-gnu"
	# The linker would follow these to the host's files.
	while read -r link; do
		ln -sfnr "$1$(readlink "$link")" "$link"
	done < <(find "$1/usr/lib/aarch64-linux-gnu" -maxdepth 1 -type l -lname '/*')
}

unpack_arm64_root() {
	local packages

	say "unpacking Debian's arm64 programs into $1"
	# shellcheck source=/dev/null
	use_suite "$(. /etc/os-release && echo "$VERSION_CODENAME")" arm64
	mapfile -t packages < <(sed 's/#.*//' "$ARM64_PACKAGES" | xargs -n 1)
	mapfile -t packages < <(with_dependencies "${packages[@]}")
	rm -rf "$1.new"
	unpack_packages "$1.new" "${packages[@]}"
	finish_root "$1.new/root"
	mv "$1.new/root" "$1"
	rm -r "$1.new"
}

# Sets ARM64_ROOT, and builds the tools and test programs in $ARM64_BUILD.
need_arm64_programs() {
	command -v "${CROSS_PREFIX}gcc" >/dev/null || die "there is no arm64 compiler; run scripts/setup optional/arm64"
	ARM64_ROOT=$AMP_CACHE/arm64-$(digest <"$ARM64_PACKAGES")
	mkdir -p "$AMP_CACHE"
	(
		flock 7
		[[ -d $ARM64_ROOT ]] || unpack_arm64_root "$ARM64_ROOT"
		PKG_CONFIG_SYSROOT_DIR=$ARM64_ROOT \
			PKG_CONFIG_LIBDIR=$ARM64_ROOT/usr/lib/aarch64-linux-gnu/pkgconfig \
			project_make -j"$(nproc)" BUILD=$ARM64_BUILD AR="${CROSS_PREFIX}ar" \
			CC="${CROSS_PREFIX}gcc --sysroot=$ARM64_ROOT" tools programs >&2 ||
			die "the tools do not build for arm64"
	) 7>"$AMP_CACHE/arm64.lock"
}
