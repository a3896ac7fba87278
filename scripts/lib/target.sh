# SPDX-License-Identifier: BSD-3-Clause
# Which Linux, and for which machine. Scripts pass both on through the environment.

# The first is the default, and the one that Debian's own suite has.
readonly LINUX_VERSIONS=(6.12 7.3)
# shellcheck disable=SC2034 # Where the others come from.
readonly BACKPORTS=trixie-backports

# choose_linux VERSION
choose_linux() {
	[[ " ${LINUX_VERSIONS[*]} " == *" $1 "* ]] ||
		usage_error "LINUX takes one of ${LINUX_VERSIONS[*]}, not '$1'"
	export LINUX=$1
}

is_default_linux() {
	[[ $LINUX == "${LINUX_VERSIONS[0]}" ]]
}

# choose_arch x86_64|arm64|arm64-64k: the last has pages of 64 KiB.
# shellcheck disable=SC2034 # For the scripts that build and boot.
choose_arch() {
	case $1 in
	x86_64) KERNEL_ARCH=x86 KERNEL_IMAGE=bzImage CROSS_PREFIX='' ;;
	arm64 | arm64-64k) KERNEL_ARCH=arm64 KERNEL_IMAGE=Image CROSS_PREFIX=aarch64-linux-gnu- ;;
	*) usage_error "the architectures are x86_64, arm64 and arm64-64k, not '$1'" ;;
	esac
	export AMP_ARCH=$1
}

choose_linux "${LINUX:-${LINUX_VERSIONS[0]}}"
choose_arch "${AMP_ARCH:-x86_64}"
