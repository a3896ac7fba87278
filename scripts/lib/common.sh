# SPDX-License-Identifier: BSD-3-Clause
# What every script starts with.

set -eu -o pipefail
shopt -s nullglob inherit_errexit

REPO=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd -P)
AMP_CACHE=${AMP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/amp}
export REPO AMP_CACHE LC_ALL=C PATH=$PATH:/usr/sbin:/sbin

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit "${FAILURE_STATUS:-1}"
}

usage_error() {
	say "$* (see --help)"
	exit 2
}

# A script's help is its opening comment.
show_help() {
	sed -n '3,/^[^#]\|^$/s/^# \?//p' "$0"
	exit 0
}

# need_value "$@": the option in $1 must be followed by its value.
need_value() {
	(($# >= 2)) || usage_error "$1 needs a value"
}

need_number() {
	[[ ${2-} =~ ^(0|[1-9][0-9]{0,9})$ ]] || usage_error "$1 needs a whole number, not '${2-}'"
}

need_programs() {
	local program

	for program; do
		command -v "$program" >/dev/null || die "$program is missing; run scripts/setup"
	done
}

project_make() {
	make -s -C "$REPO" --no-print-directory "$@"
}

# A short name for standard input's content.
digest() {
	sha256sum | cut -c1-16
}

# Makes $WORK, a folder that goes away with the script.
make_work_folder() {
	WORK=$(mktemp -d "${TMPDIR:-/tmp}/amp-${0##*/}.XXXXXX")
	trap 'rm -rf "$WORK"' EXIT
}

# git, for files that belong to no repository, whatever the user's settings are.
plain_git() {
	GIT_DIR=/nonexistent GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 git "$@"
}

# attempt FUNCTION ARGUMENT...: calls it in a subshell, and sets $succeeded.
# Never use it as a condition, which would turn set -e off inside the function.
# shellcheck disable=SC2034
attempt() {
	set +e
	(
		set -e
		"$@"
	)
	succeeded=$(($? == 0))
	set -e
}

# shellcheck source=target.sh
. "$REPO/scripts/lib/target.sh"
# shellcheck source=apt.sh
. "$REPO/scripts/lib/apt.sh"
