# SPDX-License-Identifier: BSD-3-Clause
# The tools as people install them.

project_make() {
	make -s -C "$REPO" --no-print-directory "$@"
}

test_uninstall_removes_all_that_install_adds() {
	local file root="$PWD/a root"

	project_make install DESTDIR="$root" PREFIX=/opt/amp
	for file in bin/amp bin/amptrace share/man/man1/{amp,amptrace}.1 \
		share/bash-completion/completions/{amp,amptrace} share/doc/amp-tools/getting-started.md; do
		[[ -s $root/opt/amp/$file ]] || fail "$file is not installed"
	done
	assert_match '^ExecStart=/opt/amp/bin/amp load' "$(<"$root/opt/amp/lib/systemd/system/amp.service")"
	assert_match LRU "$("$root/opt/amp/bin/amp" sim -sizes 100 -lru "$root"/opt/amp/share/amp/*.dat | tr '[:lower:]' '[:upper:]')"

	project_make uninstall DESTDIR="$root" PREFIX=/opt/amp
	assert_eq "$(find "$root" ! -type d)" '' 'what is left'
}

# completions WORD...: what Tab offers for the last word.
completions() {
	COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
	_amp "$1" || true
	printf '%s\n' "${COMPREPLY[@]}"
}

test_completion_offers_commands_options_and_files() {
	# shellcheck source=../../dist/completion.bash
	. "$REPO/tools/dist/completion.bash"
	touch own.policy
	assert_eq "$(completions amp gen)" genbps
	assert_eq "$(completions amp help gen)" genbps
	assert_eq "$(completions amp status --prom)" --prometheus
	assert_eq "$(completions amp sim -s3)" -s3fifo
	assert_eq "$(completions amp load o | xargs)" 'own.policy off'
	assert_eq "$(completions amptrace --hel)" --help
	assert_eq "$(completions amp cold -- grep --)" ''
}

# Runs in the guest, where the checkout is hidden first.
use_installed_tools() {
	local program

	cd /scratch || exit
	mount -t tmpfs nothing "$REPO"
	PATH=/usr/sbin:/usr/bin:/sbin:/bin
	dpkg --no-triggers -i "$1"/amp-tools_*.deb >/dev/null
	head -c 1M /dev/zero >data
	for program in /usr/bin/amp "$1/prefix/bin/amp"; do
		"$program"trace 4 t -- sh -c 'for i in 1 2 3 4; do wc -l data; done' >/dev/null
		"$program" genbps t.dat >t.bps
		"$program" policy -o t.policy t.dat t.bps
		"$program" load t.policy >/dev/null
		grep -c '^partition .* pattern=loop' /proc/amp_partitions
		"$program" sim --csv -sizes 128 -lru -ampc t.dat t.bps | cut -d, -f1 | xargs
		rm t.*
	done
	# The unit's commands, as systemd would expand them.
	eval "export $(sed -n 's/^Environment=//p' /lib/systemd/system/amp.service)"
	for program in ExecStart ExecStop; do
		eval "$(sed -n "s/^$program=//p" /lib/systemd/system/amp.service)" >/dev/null
		head -n 1 /proc/amp_partitions
	done
}

test_tools_from_the_package_and_from_a_clone_work_in_the_guest() {
	local output

	command -v dpkg-shlibdeps >/dev/null || skip 'packages are for Debian'
	[[ -e $REPO/.git ]] || skip 'this is no git checkout'
	"$REPO/scripts/deb" "$PWD"
	git clone -q "file://$REPO" clone
	KERNEL_SRC=/nonexistent make -s -C clone install PREFIX="$PWD/prefix" CFLAGS=-O0
	rm -rf clone

	output=$("$REPO/scripts/vm" -- "set -e -o pipefail; $(declare -f use_installed_tools)
		use_installed_tools $(printf %q "$PWD")")
	assert_match '^([1-9][0-9]* policy lru ampc ){2}mode: auto mode: off$' "$(xargs <<<"$output")"
}
